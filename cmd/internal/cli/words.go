package cli

import (
	"strings"

	"github.com/alecthomas/kong"
)

// words is a flag that takes every following argument up to the next flag, as in `--files a b`.
// Repeats append, no value at all is accepted, and commas are not separators.
type words []string

// Decode implements kong.MapperValue.
func (w *words) Decode(ctx *kong.DecodeContext) error {
	if *w == nil {
		*w = words{}
	}
	for {
		next := ctx.Scan.Peek()
		if next.Type != kong.FlagValueToken && (next.IsEOL() || strings.HasPrefix(next.String(), "-")) {
			return nil
		}
		*w = append(*w, ctx.Scan.Pop().String())
	}
}
