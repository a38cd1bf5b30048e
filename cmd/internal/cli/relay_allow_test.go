//go:build unix

package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/creack/pty"

	"palabre/cmd/internal/config"
)

func TestAllowRepoTakesTheTypedName(t *testing.T) {
	keyboard, terminal, err := pty.Open()
	if err != nil {
		t.Skip("no pseudo-terminal:", err)
	}
	defer keyboard.Close()
	defer terminal.Close()
	go io.Copy(io.Discard, keyboard) //nolint:errcheck // ends when the terminal closes
	a := &app{}
	a.In, a.Out, a.Err = terminal, terminal, io.Discard
	a.Dir, a.Home = t.TempDir(), t.TempDir()
	path := filepath.Join(a.Dir, config.FileName)
	data := []byte(`{"agents": {"a": {"type": "cli", "command": "a"}}, "relay": {"reviewRepositories": ["old/one"]}}`)
	if err := errors.Join(os.WriteFile(path, data, 0o600), a.Trust().Trust(path, data)); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		typed        string
		err          error
		tasks, repos []string
	}{
		{"yes", exitCode(8), nil, []string{"old/one"}},
		{"acme/*", nil, []string{"review"}, []string{"old/one", "acme/*"}},
		{"acme/*", nil, []string{"review"}, []string{"old/one", "acme/*"}},
	} {
		if _, err := keyboard.WriteString(step.typed + "\n"); err != nil {
			t.Fatal(err)
		}
		if err := (relayAllowCmd{Repositories: []string{"acme/*"}}).Run(t.Context(), a); !errors.Is(err, step.err) {
			t.Fatalf("typing %q: %v", step.typed, err)
		}
		cfg, err := a.StrictConfig("")
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(cfg.Relay.AllowedTasks, step.tasks) || !slices.Equal(cfg.Relay.ReviewRepositories, step.repos) {
			t.Errorf("after typing %q: %+v", step.typed, cfg.Relay)
		}
	}
}
