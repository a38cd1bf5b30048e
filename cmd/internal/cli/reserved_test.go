package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/alecthomas/kong"

	"palabre/engine"
	"palabre/modes"
)

// A name that the command line takes and the checker allows would give a mode that validates and cannot be run as it says.
func TestTheCheckerReservesEveryCommandAndRunFlag(t *testing.T) {
	model := kong.Must(&grammar{}).Model
	for _, command := range model.Children {
		for _, name := range append([]string{command.Name}, command.Aliases...) {
			if engine.CheckName(name) == nil && !slices.Contains(modes.Names(), name) {
				t.Errorf("a mode may take the name of the command %q", name)
			}
		}
	}
	path := filepath.Join(t.TempDir(), "mode.yaml")
	for _, flag := range slices.Concat(model.Flags, findCommand(model, "run").Flags) {
		mode := fmt.Sprintf("{version: 1, name: m, inputs: {x: {flags: %s}}, start: a, phases: {a: {end: success}}}", flag.Name)
		if err := os.WriteFile(path, []byte(mode), 0o600); err != nil {
			t.Fatal(err)
		}
		_, findings := engine.Loader{}.Mode(path)
		// The reserved flags are frozen. A later one gives way to a mode's, as a story shows.
		if reserved := len(findings) == 1 && findings[0].Rule == "reserved-name"; reserved == (flag.Name == "timeout") {
			t.Errorf("an input with the flag --%s gives: %s", flag.Name, findings)
		}
	}
}
