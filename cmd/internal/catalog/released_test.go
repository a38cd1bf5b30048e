package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

func TestLaterNamesGiveWayToAUsersOwn(t *testing.T) {
	// council stands for a built-in mode that came after the first release, and apply and eval for commands.
	defer func(released []string) { releasedModes = released }(releasedModes)
	releasedModes = slices.DeleteFunc(slices.Clone(releasedModes), func(name string) bool { return name == "council" })
	c := Catalog{Dir: t.TempDir()}
	files := fstest.MapFS{}
	for _, name := range []string{"modes/apply", "presets/eval", "presets/council", "modes/validate", "modes/mission", "presets/debate"} {
		files[".palabre/"+name+".yaml"] = &fstest.MapFile{}
	}
	if err := os.CopyFS(c.Dir, files); err != nil {
		t.Fatal(err)
	}
	for _, word := range []struct {
		typed     string
		isCommand bool
		want      Kind
	}{
		{"apply", true, Mode}, {"eval", true, Preset}, {"council", false, Preset}, {"rerun", true, Command},
		{"builtin:apply", true, Command}, {"builtin:council", false, Mode}, {"builtin:apply", false, Nothing},
		{"validate", true, Command}, {"mission", true, Command}, {"debate", false, Mode},
	} {
		if got := c.KindOf(word.typed, word.isCommand); got != word.want {
			t.Errorf("%s is of kind %d, want %d", word.typed, got, word.want)
		}
	}
	for file, needsApproval := range map[string]bool{"modes/council": false, "modes/debate": true, "presets/codex-claude": true, "presets/gemini-claude": false} {
		if got := c.ReplacesBuiltin(filepath.Join(c.Dir, ".palabre", file+".yaml")); got != needsApproval {
			t.Errorf("%s replaces a built-in: %t", file, got)
		}
	}
}
