package cli

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"palabre/cmd/internal/config"
	"palabre/engine"
	"palabre/engine/relay"
)

func TestAMissingConversationIsFoundBeforeTheRun(t *testing.T) {
	a := &app{dir: t.TempDir(), home: t.TempDir(), flags: &globalFlags{}}
	t.Setenv("CLAUDE_CONFIG_DIR", a.home)
	t.Setenv("CODEX_HOME", a.home)
	t.Setenv("PATH", a.home)
	file := config.File{Path: filepath.Join(a.dir, config.FileName), Data: []byte(`{"agents": {"claude": {"type": "claude"}}}`)}
	for _, name := range []string{"claude", "claude.exe"} {
		if err := os.WriteFile(filepath.Join(a.home, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.WriteFile(file.Path, file.Data, 0o600), a.trustStore().Trust(file.Path, file.Data)); err != nil {
		t.Fatal(err)
	}
	mode, diagnostics := engine.Loader{}.Mode("../../../examples/plan-review.yaml")
	if mode == nil {
		t.Fatal(diagnostics)
	}
	plan, err := mode.Plan(engine.Options{
		Inputs: map[string]any{"subject": "a plan", "author": "claude:11111111-1111-4111-8111-111111111111"},
		Seats:  map[string][]engine.Pick{"a": {{Agent: "claude"}}, "b": {{Agent: "claude"}}},
		Agents: []engine.Agent{{Name: "claude", Role: "critic"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	err = a.checkRelays(&job{plan: plan, cfg: &config.Config{File: file}})
	if refusal, _ := errors.AsType[*relay.Error](err); refusal == nil || refusal.Kind != relay.SessionNotFound {
		t.Errorf("got %v", err)
	}
}
