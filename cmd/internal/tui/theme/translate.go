package theme

import "palabre/cmd/internal/french"

// Translate makes a description or a name from a mode file safe to print, and gives it in French when the built-in modes have a translation.
func (t *Theme) Translate(english string) string {
	english = Inline(english)
	if !t.French {
		return english
	}
	return french.Of(english)
}
