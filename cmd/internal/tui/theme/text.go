package theme

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"

	"palabre/engine/text"
)

// Inline makes outside text safe to show within one line.
func Inline(s string) string { return strings.Join(strings.Fields(text.Clean(s)), " ") }

// Facts joins the facts that are not empty into one safe line.
func (t *Theme) Facts(facts ...string) string {
	var kept []string
	for _, fact := range facts {
		fact = Inline(fact)
		if fact != "" {
			kept = append(kept, fact)
		}
	}
	return strings.Join(kept, " "+t.Dot+" ")
}

// Fit cuts the end off a styled line that is too wide.
func (t *Theme) Fit(line string, width int) string {
	return ansi.Truncate(line, max(width, 0), t.Ellipsis)
}

// FitEnd cuts the beginning off a styled line that is too wide.
func (t *Theme) FitEnd(line string, width int) string {
	excess := ansi.StringWidth(line) - width
	if excess <= 0 {
		return line
	}
	// One more, since a wide character on the cut is kept whole.
	return ansi.TruncateLeft(line, excess+ansi.StringWidth(t.Ellipsis)+1, t.Ellipsis)
}

// Pad widens a styled line with spaces.
func Pad(line string, width int) string {
	return line + strings.Repeat(" ", max(width-ansi.StringWidth(line), 0))
}

// Hang puts first before the first line, and as many spaces before the others.
// It changes lines in place, since a long reply has millions.
func Hang(first string, lines []string) []string {
	prefix, indent := first, strings.Repeat(" ", ansi.StringWidth(first))
	for i, line := range lines {
		lines[i], prefix = strings.TrimRight(prefix+line, " "), indent
	}
	return lines
}

// Columns sets blocks of lines side by side, each in that width.
func (t *Theme) Columns(width int, blocks ...[]string) []string {
	var rows []string
	for row := range len(slices.MaxFunc(blocks, func(a, b []string) int { return len(a) - len(b) })) {
		cells := make([]string, len(blocks))
		for i, block := range blocks {
			if row < len(block) {
				cells[i] = t.Fit(block[row], width)
			}
			cells[i] = Pad(cells[i], width)
		}
		rows = append(rows, strings.TrimRight(strings.Join(cells, " "+t.Dim.Render(t.Column)+" "), " "))
	}
	return rows
}

// Note wraps outside text after a mark.
func (t *Theme) Note(style lipgloss.Style, mark, s string, width int) []string {
	return Hang(style.Render(mark)+" ", Wrap(width-ansi.StringWidth(mark)-1, Span{s, style}))
}

// A Span is outside text in one style.
type Span struct {
	Text  string
	Style lipgloss.Style
}

// A cell is one character as a reader sees it.
type cell struct {
	text        string
	width, span int
}

// Wrap cleans spans and breaks them into lines: at a space, after a wide character, or else where
// the line is full. Each line closes its own styles, so that it can be indented or cut.
func Wrap(width int, spans ...Span) []string {
	var lines []string
	var line []cell
	used, breakAt := 0, 0
	flush := func(n int) {
		lines = append(lines, paint(line[:n], spans))
		line, used, breakAt = slices.Delete(line, 0, n), 0, 0
		for _, c := range line {
			used += c.width
		}
	}
	for i, span := range spans {
		for rest, state := strings.ReplaceAll(text.Clean(span.Text), "\t", "    "), -1; rest != ""; {
			c := cell{span: i}
			c.text, rest, c.width, state = uniseg.FirstGraphemeClusterInString(rest, state)
			if c.text == "\n" {
				flush(len(line))
				continue
			}
			// Spaces may overhang, since paint drops those that end a line.
			for c.text != " " && used+c.width > width && len(line) > 0 {
				if breakAt == 0 {
					breakAt = len(line)
				}
				flush(breakAt)
			}
			indent := c.text == " " && breakAt == 0 && (len(line) == 0 || line[len(line)-1].text == " ")
			line = append(line, c)
			used += c.width
			if c.text == " " && !indent || c.width > 1 {
				breakAt = len(line)
			}
		}
	}
	if len(line) > 0 {
		flush(len(line))
	}
	return lines
}

func paint(cells []cell, spans []Span) string {
	for len(cells) > 0 && cells[len(cells)-1].text == " " {
		cells = cells[:len(cells)-1]
	}
	var line, run strings.Builder
	for i, c := range cells {
		run.WriteString(c.text)
		if i == len(cells)-1 || cells[i+1].span != c.span {
			line.WriteString(spans[c.span].Style.Render(run.String()))
			run.Reset()
		}
	}
	return line.String()
}
