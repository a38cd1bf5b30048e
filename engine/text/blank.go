package text

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Blank returns white space that takes as much room on a terminal as s does.
func Blank(s string) string {
	var out strings.Builder
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case r == '\t':
			out.WriteByte('\t')
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			out.WriteString("  ")
		case !unicode.In(r, unicode.Mn, unicode.Cf):
			out.WriteByte(' ')
		}
	}
	return out.String()
}
