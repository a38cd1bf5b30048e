package eval

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"

	"palabre/engine/text"
)

var proseCases = map[string]string{
	"Plain *words*, a < b, and [a link](x).": "Plain *words*, a < b, and [a link](x).",
	"<img src=x> and ![a](http://x)":         `&lt;img src=x> and !\[a](http://x)`,
	"<!-- hides the rest":                    "&lt;!-- hides the rest",
	"`<T>` and\n```go\n# <b>\n```":           "`<T>` and\n```go\n# <b>\n```",
	"1. So:\n   ```\n   <b>\n   ```":         "1. So:\n   ```\n   <b>\n   ```",
	"<div>\n## Inside":                       "&lt;div>\n#### Inside",
	"# One\n\n## Two\n> ##### Five":          "#### One\n\n##### Two\n> ###### Five",
	"##### Low enough":                       "##### Low enough",
	"Disputed #1\n---\nNone.":                "Disputed #1\n\\---\nNone.",
	"Short\n - ":                             "Short\n \\- ",
	"*\n\t#":                                 "*\n\t####",
	"Above\n\n---\n\nBelow":                  "Above\n\n---\n\nBelow",
	"Cut:\n~~~~go\nfunc":                     "Cut:\n~~~~go\nfunc\n~~~~",
	"a\x1b]0;x\a\rb":                         "a\nb",
}

func TestProse(t *testing.T) {
	for given, want := range proseCases {
		if got := prose(given, 4); got != want {
			t.Errorf("%q: got %q, want %q", given, got, want)
		}
	}
	if got, want := prose("Fine.\n\n## Disputed\n\n- # Listed", 0), "Fine.\n\n\\## Disputed\n\n- \\# Listed"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCell(t *testing.T) {
	for given, want := range map[string]string{
		"a|b\r\nc": `a\|b<br>c`, "# `Vec<T>` <img>": "# `Vec<T>` &lt;img>", "`\n`<img>`": "`<br>`&lt;img>`", "a\x1b]0;never closed": "a",
	} {
		if got := Cell(given); got != want {
			t.Errorf("%q: got %q, want %q", given, got, want)
		}
	}
}

// Whatever the text, the document around it keeps its outline and loads nothing.
func FuzzProse(f *testing.F) {
	for given := range proseCases {
		f.Add(given)
	}
	f.Fuzz(func(t *testing.T, given string) {
		if !utf8.ValidString(given) || text.CostlyMarkdown(given) {
			t.Skip()
		}
		page := "## Before\n\n" + prose(given, 4) + "\n\n## After\n"
		var outline []string
		_ = ast.Walk(markdownParser().ParseStringSource(page), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			heading, _ := n.(*ast.Heading)
			if entering && (heading != nil && heading.Level < 4 || n.Kind() == ast.KindRawHTML || n.Kind() == ast.KindHTMLBlock || n.Kind() == ast.KindImage) {
				outline = append(outline, n.Kind().String())
			}
			return ast.WalkContinue, nil
		})
		if got := strings.Join(outline, " "); got != "Heading Heading" {
			t.Fatalf("%q has: %s", page, got)
		}
	})
}
