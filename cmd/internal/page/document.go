package page

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"palabre/engine/text"
)

var (
	//go:embed head.html
	headSkeleton string
	//go:embed page.css
	styleSheet string
)

// A head is what every page starts with.
type head struct {
	Language, Title, StyleHash string
	Style                      template.CSS
}

func newHead(language, title, style string) head {
	// Browsers hash the style with its line ends as LF, whatever the checkout had.
	style = strings.ReplaceAll(style, "\r", "")
	hash := sha256.Sum256([]byte(style))
	return head{Language: language, Title: title, Style: template.CSS(style), StyleHash: base64.StdEncoding.EncodeToString(hash[:])}
}

// writeDocument fills in a skeleton, which comes after the head. data embeds a head.
func writeDocument(w io.Writer, skeleton string, funcs template.FuncMap, data any) error {
	t, err := template.New("page").Funcs(template.FuncMap{"markdown": newMarkdown(), "clean": text.Clean}).Funcs(funcs).Parse(headSkeleton + skeleton)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(w)
	// The page may be printed on a terminal. Unlike text.Clean, this cannot take markup away with an unfinished sequence.
	out := transform.NewWriter(buffered, runes.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}))
	return cmp.Or(t.Execute(out, data), out.Close(), buffered.Flush())
}
