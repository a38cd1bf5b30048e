package runner

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/project"
	"palabre/engine"
	"palabre/engine/relay"
)

func TestAMissingConversationIsFoundBeforeTheRun(t *testing.T) {
	r := Runner{Project: project.Project{Dir: t.TempDir(), Home: t.TempDir()}}
	t.Setenv("CLAUDE_CONFIG_DIR", r.Home)
	t.Setenv("CODEX_HOME", r.Home)
	t.Setenv("PATH", r.Home)
	file := config.File{Path: filepath.Join(r.Dir, config.FileName), Data: []byte(`{"agents": {"claude": {"type": "claude"}}}`)}
	for _, name := range []string{"claude", "claude.exe"} {
		if err := os.WriteFile(filepath.Join(r.Home, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.WriteFile(file.Path, file.Data, 0o600), r.Trust().Trust(file.Path, file.Data)); err != nil {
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
	err = r.checkRelays(&Run{Plan: plan, Config: &config.Config{File: file}})
	if refusal, _ := errors.AsType[*relay.Error](err); refusal == nil || refusal.Kind != relay.SessionNotFound {
		t.Errorf("got %v", err)
	}
}
