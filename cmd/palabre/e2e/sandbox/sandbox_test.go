//go:build e2e

package sandbox

import (
	"strings"
	"testing"

	"palabre/cmd/palabre/e2e/modelserver"
)

func TestEachCLIReachesTheModel(t *testing.T) {
	for name, args := range map[string][]string{
		"claude": {"-p"}, "codex": {"exec", "--skip-git-repo-check"}, "opencode": {"run", "--title=t"}, "gemini": {"--skip-trust", "-p"},
	} {
		t.Run(name, func(t *testing.T) {
			s := New(t, modelserver.Say("Scripted hello."), name)
			result := s.Run(name, append(args, "greetings")...)
			requests := s.Model.Requests()
			if result.ExitCode != 0 || strings.TrimSpace(result.Stdout) != "Scripted hello." || len(requests) != 1 {
				t.Fatalf("got %+v after %d requests", result, len(requests))
			}
			if r := requests[0]; string(r.Protocol) != name || !strings.Contains(r.Prompt, "greetings") {
				t.Errorf("the model got %q from %s", r.Prompt, r.Protocol)
			}
		})
	}
}
