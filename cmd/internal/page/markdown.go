package page

import (
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/util"

	"palabre/engine/text"
)

// newMarkdown returns a renderer for untrusted text.
func newMarkdown() func(source string) template.HTML {
	// These are goldmark's parsers without the two for HTML, which is therefore text like any other.
	parse := parser.New(
		parser.WithDefaultParsers(false),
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
		parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewLinkifyParser()),
	).ParseStringSource
	render := html.New(html.WithHardWraps(), html.WithExtensions(
		// A style attribute would break the page's content security policy.
		extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.NewStrikethroughHTMLRenderer(), guarded{},
	)).RenderStringSource
	return func(source string) template.HTML {
		var out strings.Builder
		source = text.Clean(source)
		if text.CostlyMarkdown(source) || render(&out, source, parse(source)) != nil {
			return template.HTML(`<pre class="wrapped">` + template.HTMLEscapeString(source) + "</pre>")
		}
		return template.HTML(out.String())
	}
}

// guarded replaces the rendering of all that could load or run something, or upset the page's outline.
type guarded struct{}

func (guarded) RendererOptions(*html.Config) []html.Option {
	return []html.Option{
		renderAs(ast.KindLink, func(link *ast.Link, source []byte, entering bool) string {
			return linkMarkup(link.Destination.Value(source), entering)
		}),
		renderAs(ast.KindImage, func(image *ast.Image, source []byte, entering bool) string {
			if entering {
				return ""
			}
			return addressMarkup(image.Destination.Value(source))
		}),
		renderAs(ast.KindAutoLink, func(link *ast.AutoLink, source []byte, entering bool) string {
			address, label := link.Destination.Value(source), template.HTMLEscapeString(link.Label.Value(source))
			switch {
			case !entering:
				return ""
			case isWeb(address):
				return anchor(address) + label + "</a>"
			}
			return label
		}),
		renderAs(ast.KindHeading, func(heading *ast.Heading, _ []byte, entering bool) string {
			tag := fmt.Sprintf("h%d>", min(max(heading.Level+2, 4), 6))
			if entering {
				return "<" + tag
			}
			return "</" + tag + "\n"
		}),
	}
}

// renderAs has markup give the HTML before and after the children of each node of a kind.
func renderAs[N ast.Node](kind ast.NodeKind, markup func(node N, source []byte, entering bool) string) html.Option {
	return html.WithNodeRenderer(kind, html.NodeRendererFunc(func(w io.Writer, source []byte, n ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
		_, err := io.WriteString(w, markup(n.(N), source, entering))
		return ast.WalkContinue, err
	}))
}

// linkMarkup links to the web only. Any other address is shown after the link's words.
func linkMarkup(address string, entering bool) string {
	switch {
	case isWeb(address) && entering:
		return anchor(address)
	case isWeb(address):
		return "</a>"
	case entering:
		return ""
	}
	return addressMarkup(address)
}

func addressMarkup(address string) string {
	return ` <span class="address">(` + template.HTMLEscapeString(address) + ")</span>"
}

func isWeb(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

func anchor(address string) string {
	return `<a rel="noopener noreferrer nofollow" href="` + template.HTMLEscapeString(address) + `">`
}
