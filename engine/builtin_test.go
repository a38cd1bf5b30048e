package engine_test

import (
	"testing"

	"palabre/engine"
	"palabre/modes"
	"palabre/presets"
)

func TestBuiltinFilesHaveNoFindings(t *testing.T) {
	for _, name := range modes.Names() {
		if mode, diagnostics := (engine.Loader{}).Mode(engine.BuiltinPrefix + name + ".yaml"); diagnostics != nil {
			t.Errorf("\n%s", diagnostics)
		} else if mode.Name() != name {
			t.Errorf("%s.yaml declares the name %q", name, mode.Name())
		}
	}
	for _, name := range presets.Names() {
		if preset, diagnostics := (engine.Loader{}).Preset(engine.BuiltinPrefix + name + ".yaml"); diagnostics != nil {
			t.Errorf("\n%s", diagnostics)
		} else if preset.Name() != name {
			t.Errorf("%s.yaml declares the name %q", name, preset.Name())
		}
	}
}
