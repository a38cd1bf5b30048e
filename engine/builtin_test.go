package engine_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/modes"
	"palabre/presets"
)

func TestBuiltinFilesHaveNoFindings(t *testing.T) {
	for _, name := range modes.Names() {
		// By its path on disk, since the loader checks no built-in mode. With this Find, it cannot depend on a user's mode.
		alone := engine.Loader{Find: func(string) (string, error) { return "", errors.New("a built-in mode stands alone") }}
		if mode, diagnostics := alone.Mode("../modes/" + name + ".yaml"); diagnostics != nil {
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

// Providers cache the beginning of a prompt, so what changes must come last.
func TestAnAgentsPromptIsAlmostAllAPrefixOfItsNext(t *testing.T) {
	files := []engine.File{{Path: "big.txt", Size: 50_000, Content: strings.Repeat("0123456789", 5000)}}
	for _, c := range []struct {
		mode   string
		inputs map[string]any
	}{{"debate", map[string]any{"turns": 8}}, {"debate", map[string]any{"blind": true}}, {"ask", map[string]any{}}} {
		c.inputs["subject"] = "Should we add a cache?"
		plan := planned(t, modeAt(t, engine.BuiltinPrefix+c.mode+".yaml"), engine.Options{Inputs: c.inputs, Files: files})
		previous, compared := map[string]string{}, 0
		played(t.Context(), t, plan, nil, engine.Host{Serial: true, Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
			if earlier := previous[call.Agent.Name]; earlier != "" {
				compared++
				if !strings.HasPrefix(call.Request.Prompt, earlier[:len(earlier)*97/100]) {
					t.Errorf("%s: less than 97%% of %s's prompt starts its next one, at %+v", c.mode, call.Agent.Name, call.Key)
				}
			}
			previous[call.Agent.Name] = call.Request.Prompt
			return driver.Reply{Text: strings.Repeat("A scripted argument. ", 150)}, nil
		}})
		if compared == 0 {
			t.Errorf("%s asked no agent twice", c.mode)
		}
	}
}
