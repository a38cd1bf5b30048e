package markdown

import (
	"bytes"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/yuin/goldmark/v2/ast"
	extast "github.com/yuin/goldmark/v2/extension/ast"

	"palabre/cmd/internal/tui/theme"
)

// inlines flattens the content of parent. An entity such as &#27; can put a control character
// in a span, which theme.Wrap then removes.
func (r renderer) inlines(parent ast.Node, style lipgloss.Style) (spans []theme.Span) {
	add := func(s string, style lipgloss.Style) { spans = append(spans, theme.Span{Text: s, Style: style}) }
	// marked keeps the Markdown marks when there are no styles, since the text would change its meaning without them.
	marked := func(mark string, inner ...theme.Span) {
		if r.Styled {
			mark = ""
		}
		add(mark, style)
		spans = append(spans, inner...)
		add(mark, style)
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			add(node.Value.Value(r.source), style)
			if node.SoftLineBreak() && r.wrappedAt(node.Value.Index().Stop) {
				add(" ", style)
			} else if node.SoftLineBreak() || node.HardLineBreak() {
				add("\n", style)
			}
		case *ast.CodeSpan:
			marked("`", theme.Span{Text: node.Value.Value(r.source), Style: r.Code.Inherit(style)})
		case *extast.Strikethrough:
			marked("~~", r.inlines(node, style.Strikethrough(true))...)
		case *ast.Emphasis:
			marked("*", r.inlines(node, style.Italic(true))...)
		case *ast.Strong:
			spans = append(spans, r.inlines(node, style.Bold(true))...)
		case *ast.Link:
			spans = append(spans, r.link(node, node.Destination.Value(r.source), style)...)
		case *ast.Image:
			spans = append(spans, r.link(node, node.Destination.Value(r.source), style)...)
		case *ast.AutoLink:
			add(node.Label.Value(r.source), r.Code)
		case *ast.RawHTML:
			tag := node.Value.Value(r.source)
			if parent.Kind() == extast.KindTableCell && strings.Trim(tag, "</ >") == "br" {
				tag = "\n"
			}
			add(tag, style)
		}
	}
	return spans
}

// wrappedAt reports whether the line that ends at end was broken only for its length, within a sentence.
// Markdown would join all lines, but agents mean most of their breaks.
func (r renderer) wrappedAt(end int) bool {
	const long = 60
	line := r.source[bytes.LastIndexByte(r.source[:end], '\n')+1 : end]
	return len(line) >= long && !strings.ContainsRune(".:!?", rune(line[len(line)-1]))
}

// link always shows where it leads, so that a label cannot hide it.
func (r renderer) link(node ast.Node, destination string, style lipgloss.Style) []theme.Span {
	label := r.inlines(node, style)
	if len(label) == 1 && label[0].Text == destination {
		return label
	}
	return append(label, theme.Span{Text: " (" + destination + ")", Style: r.Dim})
}
