package markdown

import (
	"bufio"
	"bytes"
	"html"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	mdhtml "github.com/yuin/goldmark/renderer/html"

	"palabre/cmd/internal/tui/theme"
)

// inlines flattens the content of parent. An entity such as &#27; can put a control character
// in a span, which theme.Wrap then removes.
func (r renderer) inlines(parent ast.Node, style lipgloss.Style) (spans []theme.Span) {
	add := func(s string, style lipgloss.Style) { spans = append(spans, theme.Span{Text: s, Style: style}) }
	// marked keeps the Markdown marks when there are no styles, since the text would change its meaning without them.
	marked := func(node ast.Node, mark string, inner lipgloss.Style) {
		if r.Styled {
			mark = ""
		}
		add(mark, style)
		spans = append(spans, r.inlines(node, inner)...)
		add(mark, style)
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			add(r.literal(node), style)
			if node.SoftLineBreak() && r.wrappedAt(node.Segment.Stop) {
				add(" ", style)
			} else if node.SoftLineBreak() || node.HardLineBreak() {
				add("\n", style)
			}
		case *ast.CodeSpan:
			marked(node, "`", r.Code.Inherit(style))
		case *extast.Strikethrough:
			marked(node, "~~", style.Strikethrough(true))
		case *ast.Emphasis:
			if node.Level == 1 {
				marked(node, "*", style.Italic(true))
			} else {
				spans = append(spans, r.inlines(node, style.Bold(true))...)
			}
		case *ast.Link:
			spans = append(spans, r.link(node, node.Destination, style)...)
		case *ast.Image:
			spans = append(spans, r.link(node, node.Destination, style)...)
		case *ast.AutoLink:
			add(string(node.Label(r.source)), r.Code)
		case *ast.RawHTML:
			tag := string(node.Segments.Value(r.source))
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

// literal resolves escapes and entities, each once. Only goldmark's HTML writer does that.
func (r renderer) literal(node *ast.Text) string {
	value := node.Value(r.source)
	if node.IsRaw() || !bytes.ContainsAny(value, `&\`) {
		return string(value)
	}
	var escaped strings.Builder
	w := bufio.NewWriterSize(&escaped, len(value))
	mdhtml.DefaultWriter.Write(w, value)
	_ = w.Flush() // a Builder takes everything
	return html.UnescapeString(escaped.String())
}

// link always shows where it leads, so that a label cannot hide it.
func (r renderer) link(node ast.Node, destination []byte, style lipgloss.Style) []theme.Span {
	label := r.inlines(node, style)
	if len(label) == 1 && label[0].Text == string(destination) {
		return label
	}
	return append(label, theme.Span{Text: " (" + string(destination) + ")", Style: r.Dim})
}
