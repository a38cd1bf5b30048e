package text

import (
	"strings"
	"sync"
)

var globEscapes = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
})

// EscapeGlob returns a pattern for a name, which serves Go's globs and git's ignore files. A line break matches any character.
func EscapeGlob(name string) string { return globEscapes().Replace(name) }
