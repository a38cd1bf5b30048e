package theme

import (
	"cmp"
	"sync"

	"gopkg.in/yaml.v3"

	"palabre/modes"
)

// Translate makes a description or a name from a mode file safe to print, and gives it in French when the built-in modes have a translation.
func (t *Theme) Translate(english string) string {
	english = Inline(english)
	if !t.French {
		return english
	}
	return cmp.Or(french()[english], english)
}

var french = sync.OnceValue(func() (translations map[string]string) {
	// The file is in the binary, and a test reads it.
	data, _ := modes.FS.ReadFile("_fr.yaml")
	_ = yaml.Unmarshal(data, &translations)
	return translations
})
