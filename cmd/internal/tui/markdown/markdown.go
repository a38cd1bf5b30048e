// Package markdown renders Markdown from outside as wrapped, styled lines that are safe on a terminal.
package markdown

import (
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"palabre/cmd/internal/tui/theme"
	"palabre/engine/text"
)

// minWidth is the width below which nesting stops indenting.
const minWidth = 12

var sharedParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser()))
})

type renderer struct {
	*theme.Theme
	source []byte
}

// Render returns the lines of source, none wider than width. HTML stays text.
func Render(t *theme.Theme, source string, width int) []string {
	source = text.Clean(source)
	if text.CostlyMarkdown(source) {
		return theme.Wrap(width, theme.Span{Text: source, Style: t.Plain})
	}
	r := renderer{t, []byte(source)}
	return r.blocks(sharedParser().Parse(r.source), width, true)
}

func (r renderer) blocks(parent ast.Node, width int, spaced bool) (lines []string) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		block := r.block(node, width)
		if spaced && len(lines) > 0 && len(block) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}

func (r renderer) block(node ast.Node, width int) []string {
	switch node := node.(type) {
	case *ast.Heading:
		spans := r.inlines(node, r.Accent.Bold(true))
		if !r.Styled {
			spans = append([]theme.Span{{Text: strings.Repeat("#", node.Level) + " ", Style: r.Plain}}, spans...)
		}
		return theme.Wrap(width, spans...)
	case *ast.CodeBlock:
		return theme.Hang("  ", theme.Wrap(width-2, theme.Span{Text: node.Value.Str(r.source), Style: r.Code}))
	case *ast.HTMLBlock:
		return theme.Wrap(width, theme.Span{Text: node.Value.Str(r.source), Style: r.Plain})
	case *ast.ThematicBreak:
		return []string{r.Dim.Render(strings.Repeat(r.Rule, max(width, 0)))}
	case *ast.Blockquote:
		return r.quote(node, width)
	case *ast.List:
		return r.list(node, width)
	case *extast.Table:
		return r.table(node, width)
	}
	return theme.Wrap(width, r.inlines(node, r.Plain)...)
}

func (r renderer) quote(node ast.Node, width int) []string {
	if width < minWidth {
		return r.blocks(node, width, true)
	}
	lines := r.blocks(node, width-2, true)
	for i, line := range lines {
		lines[i] = strings.TrimRight(r.Dim.Render(r.Column)+" "+line, " ")
	}
	return lines
}

func (r renderer) list(list *ast.List, width int) (lines []string) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item, number = item.NextSibling(), number+1 {
		marker := r.Bullet
		if list.IsOrdered() {
			marker = strconv.Itoa(number) + "."
		}
		if !list.IsTight && len(lines) > 0 {
			lines = append(lines, "")
		}
		marker = r.Accent.Render(marker) + " "
		if width-ansi.StringWidth(marker) < minWidth {
			marker = ""
		}
		body := r.blocks(item, width-ansi.StringWidth(marker), !list.IsTight)
		if len(body) == 0 {
			body = []string{""} // "42." is an empty item, and may be the whole answer
		}
		lines = append(lines, theme.Hang(marker, body)...)
	}
	return lines
}
