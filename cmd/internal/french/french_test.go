package french

import (
	"testing"

	"palabre/cmd/internal/catalog"
	"palabre/modes"
)

// The French is keyed by the English text, so rewording a mode would drop its French in silence.
func TestBuiltinModesHaveTheirFrench(t *testing.T) {
	for _, name := range modes.Names() {
		mode, _, err := catalog.Catalog{}.Mode(name)
		if err != nil {
			t.Fatal(err)
		}
		texts := []string{mode.Description()}
		for _, input := range mode.Inputs() {
			texts = append(texts, input.Description)
		}
		for _, seat := range mode.Seats() {
			if seat.MemberOf == "" {
				texts = append(texts, seat.Description)
			}
		}
		for _, phase := range mode.Graph().Phases {
			if phase.Action == "end" {
				texts = append(texts, phase.Name, phase.Description)
			}
		}
		for _, text := range texts {
			if text != "" && Of(text) == text {
				t.Errorf("%s: add %q to modes/_fr.yaml", name, text)
			}
		}
	}
}
