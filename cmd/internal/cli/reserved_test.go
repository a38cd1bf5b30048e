package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"palabre/cmd/internal/cmdline"
	"palabre/cmd/internal/terminal"
	"palabre/engine"
)

// Otherwise a mode that validates would lose its flag, or a new flag would refuse a released mode.
func TestEachRunFlagIsReservedOrGivesWay(t *testing.T) {
	parser, err := newParser(&grammar{}, cmdline.Args{}, terminal.Terminal{})
	if err != nil {
		t.Fatal(err)
	}
	model := parser.Model
	path := filepath.Join(t.TempDir(), "mode.yaml")
	for _, flag := range slices.Concat(model.Flags, model.Children[0].Flags) {
		mode := fmt.Sprintf("{version: 1, name: m, inputs: {x: {flags: %s}}, start: a, phases: {a: {end: success}}}", flag.Name)
		if err := os.WriteFile(path, []byte(mode), 0o600); err != nil {
			t.Fatal(err)
		}
		_, findings := engine.Loader{}.Mode(path)
		reserved := len(findings) == 1 && findings[0].Rule == "reserved-name"
		if later := flag.Tag.Has(cmdline.TagLater); reserved == later {
			t.Errorf("--%s has the tag later: %t, and an input with that flag gives: %s", flag.Name, later, findings)
		}
	}
}
