package page

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"palabre/engine/text"
)

// newMarkdown returns a renderer for untrusted text.
func newMarkdown() func(source string) template.HTML {
	// These are goldmark's parsers without the two for HTML, which is therefore text like any other.
	md := goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewSetextHeadingParser(), 100),
				util.Prioritized(parser.NewThematicBreakParser(), 200),
				util.Prioritized(parser.NewListParser(), 300),
				util.Prioritized(parser.NewListItemParser(), 400),
				util.Prioritized(parser.NewCodeBlockParser(), 500),
				util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
				util.Prioritized(parser.NewBlockquoteParser(), 800),
				util.Prioritized(parser.NewParagraphParser(), 1000),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100),
				util.Prioritized(parser.NewLinkParser(), 200),
				util.Prioritized(parser.NewAutoLinkParser(), 300),
				util.Prioritized(parser.NewEmphasisParser(), 500),
			),
		)),
		goldmark.WithExtensions(
			// A style attribute would break the page's content security policy.
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.Linkify,
		),
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(guarded{}, 1))),
	)
	return func(source string) template.HTML {
		var out strings.Builder
		source = text.Clean(source)
		if text.CostlyMarkdown(source) || md.Convert([]byte(source), &out) != nil {
			return template.HTML(`<pre class="wrapped">` + template.HTMLEscapeString(source) + "</pre>")
		}
		return template.HTML(out.String())
	}
}

// guarded replaces the rendering of all that could load or run something, or upset the page's outline.
type guarded struct{}

func (guarded) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		return writeLink(w, string(n.(*ast.Link).Destination), entering)
	})
	r.Register(ast.KindImage, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			return ast.WalkContinue, nil
		}
		return writeAddress(w, string(n.(*ast.Image).Destination))
	})
	r.Register(ast.KindAutoLink, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		link := n.(*ast.AutoLink)
		address, label := string(link.URL(source)), template.HTMLEscapeString(string(link.Label(source)))
		if !entering {
			return ast.WalkContinue, nil
		}
		if isWeb(address) {
			label = anchor(address) + label + "</a>"
		}
		return write(w, label)
	})
	r.Register(ast.KindHeading, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		tag := fmt.Sprintf("h%d>", min(max(n.(*ast.Heading).Level+2, 4), 6))
		if entering {
			return write(w, "<"+tag)
		}
		return write(w, "</"+tag+"\n")
	})
}

// writeLink links to the web only. Any other address is shown after the link's words.
func writeLink(w util.BufWriter, address string, entering bool) (ast.WalkStatus, error) {
	switch {
	case isWeb(address) && entering:
		return write(w, anchor(address))
	case isWeb(address):
		return write(w, "</a>")
	case entering:
		return ast.WalkContinue, nil
	}
	return writeAddress(w, address)
}

func writeAddress(w util.BufWriter, address string) (ast.WalkStatus, error) {
	return write(w, ` <span class="address">(`+template.HTMLEscapeString(address)+")</span>")
}

func isWeb(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

func anchor(address string) string {
	return `<a rel="noopener noreferrer nofollow" href="` + template.HTMLEscapeString(address) + `">`
}

func write(w util.BufWriter, markup string) (ast.WalkStatus, error) {
	_, err := w.WriteString(markup)
	return ast.WalkContinue, err
}
