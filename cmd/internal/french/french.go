// Package french translates the names and descriptions of the built-in modes, for the screens, the terminal and the report.
package french

import (
	"cmp"
	"strings"
	"sync"
	"unicode"

	"gopkg.in/yaml.v3"

	"palabre/modes"
)

// Of returns the French for a description, or for a name such as outOfTurns. Without one, it returns english.
func Of(english string) string {
	return cmp.Or(translations()[english], translations()[words(english)], english)
}

func words(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			b.WriteByte(' ')
			r = unicode.ToLower(r)
		}
		b.WriteRune(r)
	}
	return b.String()
}

var translations = sync.OnceValue(func() (byEnglish map[string]string) {
	// The file is in the binary, and a test reads it.
	data, _ := modes.FS.ReadFile("_fr.yaml")
	_ = yaml.Unmarshal(data, &byEnglish)
	return byEnglish
})
