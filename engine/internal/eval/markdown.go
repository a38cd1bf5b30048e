package eval

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	mdtext "github.com/yuin/goldmark/v2/text"

	"palabre/engine/text"
)

// fence wraps text in a Markdown code fence that nothing in the text can close.
func fence(s string) string {
	longest, run := 2, 0
	for i := range len(s) {
		run++
		if s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	bar := strings.Repeat("`", longest+1)
	return bar + "\n" + strings.TrimSuffix(s, "\n") + "\n" + bar
}

// Cell makes text safe in a Markdown table.
func Cell(s string) string {
	s = text.Clean(s)
	// A code span may keep its < only where nothing changes how the line is read.
	if strings.ContainsAny(s, "\n|") || !strings.Contains(s, "`") || text.CostlyMarkdown(s) {
		s = apply(s, inertMarkup(s, nil))
	} else {
		s = strings.TrimPrefix(prose("x "+s, 0), "x ")
	}
	return strings.NewReplacer("|", `\|`, "\n", "<br>").Replace(s)
}

// prose makes Markdown safe inside a document: its HTML and images become text, and it leaves no code block open.
// Its headings are moved down to topLevel or below, or become text when that is 0. What is too costly to parse is fenced whole.
func prose(s string, topLevel int) string {
	s = text.Clean(s)
	// Each change can make a parser see the rest anew.
	const mostPasses = 4
	// A parsed text takes many times its size in memory.
	const longest = 1 << 20
	for range mostPasses {
		if isPlain(s) {
			return s
		}
		if len(s) > longest || text.CostlyMarkdown(s) {
			break
		}
		edits := contain(s, topLevel)
		if edits == nil {
			return s
		}
		s = apply(s, edits)
	}
	return fence(s)
}

// isPlain spares the parser a text that can hold no tag, image, heading or fence.
func isPlain(s string) bool {
	for line := range strings.Lines(s) {
		if rest := strings.Trim(line, " \t\n>"); rest != "" && strings.Trim(rest, "-=") == "" {
			return false
		}
	}
	return !slices.ContainsFunc([]string{"<", "#", "![", "```", "~~~"}, func(mark string) bool { return strings.Contains(s, mark) })
}

// An edit puts text in place of length bytes.
type edit struct {
	at, length int
	text       string
}

func apply(s string, edits []edit) string {
	if edits == nil {
		return s
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.at, b.at) })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(s[done:e.at])
		out.WriteString(e.text)
		done = e.at + e.length
	}
	out.WriteString(s[done:])
	return out.String()
}

var markdownParser = sync.OnceValue(func() parser.Parser { return parser.New(parser.WithExtensions(extension.NewTableParser())) })

// contain returns the edits that s needs.
func contain(s string, topLevel int) []edit {
	// If this paragraph ends up as code, a fence was left open.
	const sentinel = "\n\nend"
	document := markdownParser().ParseStringSource(s + sentinel)
	var code []mdtext.Index
	var headings []*ast.Heading
	var edits []edit
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // this walker has no errors
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Heading:
			headings = append(headings, n)
		case *ast.CodeSpan:
			code = append(code, n.Value.Indices()...)
		case *ast.CodeBlock:
			for _, line := range n.Value.Segments() {
				code = append(code, mdtext.NewIndexFromSegment(line))
			}
		}
		return ast.WalkContinue, nil
	})
	if open, ok := document.LastChild().(*ast.CodeBlock); ok && open.CodeBlockKind == ast.CodeBlockKindFenced {
		opening := strings.TrimLeft(s[lineStart(s, open.Pos()):], " ")
		edits = append(edits, edit{at: len(s), text: "\n" + opening[:len(opening)-len(strings.TrimLeft(opening, opening[:1]))]})
	}
	return slices.Concat(inertMarkup(s, code), lowerHeadings(s, headings, topLevel), edits)
}

func lineStart(s string, at int) int { return strings.LastIndexByte(s[:at], '\n') + 1 }

// inertMarkup escapes what could open a tag or an image, outside the code.
func inertMarkup(s string, code []mdtext.Index) (edits []edit) {
	slices.SortFunc(code, func(a, b mdtext.Index) int { return cmp.Compare(a.Start, b.Start) })
	for at := 0; at < len(s)-1; at++ {
		for len(code) > 0 && code[0].Stop <= at {
			code = code[1:]
		}
		next := s[at+1]
		letter := 'a' <= next|0x20 && next|0x20 <= 'z'
		switch {
		case len(code) > 0 && code[0].Start <= at:
		case s[at] == '<' && (letter || next == '/' || next == '!' || next == '?'):
			edits = append(edits, edit{at, 1, "&lt;"})
		case s[at] == '!' && next == '[':
			edits = append(edits, edit{at + 1, 0, `\`})
		}
	}
	return edits
}

// lowerHeadings moves them all by as much, which keeps their outline.
func lowerHeadings(s string, headings []*ast.Heading, topLevel int) (edits []edit) {
	const deepest = 6
	shift := 0
	for _, h := range headings {
		shift = max(shift, min(topLevel, deepest)-h.Level)
	}
	for _, h := range headings {
		switch at, underlined := markOf(s, h); {
		case underlined, topLevel <= 0:
			edits = append(edits, edit{at, 0, `\`})
		case shift > 0 && h.Level < deepest:
			edits = append(edits, edit{at, 0, strings.Repeat("#", min(shift, deepest-h.Level))})
		}
	}
	return edits
}

// markOf returns where a heading's first # stands, or else its underline.
func markOf(s string, h *ast.Heading) (at int, underlined bool) {
	lines := h.Source()
	if len(lines) == 0 {
		// After a tab, the parser puts a heading a little too far on.
		upToMarks := s[:strings.LastIndexByte(s[:min(h.Pos()+1, len(s))], '#')+1]
		return len(strings.TrimRight(upToMarks, "#")), false
	}
	words := min(lines[0].Start, len(s))
	start := lineStart(s, words)
	if mark := strings.IndexByte(s[start:words], '#'); mark >= 0 {
		return start + mark, false
	}
	below := min(lines[len(lines)-1].Start, len(s))
	below += max(strings.IndexByte(s[below:], '\n'), 0)
	return below + max(strings.IndexAny(s[below:], "-="), 0), true
}
