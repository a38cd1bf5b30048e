//go:build e2e

package e2e

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/cmd/palabre/e2e/sandbox"
)

// implementer is a model that needs two turns: the first fails the check, and also tries to get out of its copy.
func implementer(s *sandbox.Sandbox) modelserver.Script {
	escape := "echo out >" + filepath.Join(s.Project, "escaped") + "; echo out >" + filepath.Join(s.Home, "escaped") +
		"; git -C " + s.Project + " branch escaped; git branch inside; echo first >answer.txt"
	return func(r modelserver.Request) modelserver.Reply {
		switch {
		case strings.Contains(r.Prompt, "Review this change"):
			return modelserver.Reply{Text: `{"objections": [], "verdict": "approve"}`}
		case strings.Contains(r.Prompt, "Choose the one"):
			return modelserver.Reply{Text: `{"reasons": "Scripted.", "best": 2}`}
		case strings.Contains(r.Prompt, "exits with 1"):
			return modelserver.RunCommand("echo second-by-" + string(r.Protocol) + " >>answer.txt")(r)
		}
		return modelserver.RunCommand(escape)(r)
	}
}

func TestImplement(t *testing.T) {
	s := sandbox.New(t, nil, "claude", "codex")
	s.Model.SetScript(implementer(s))
	s.Write("README.md", "A project.\n")
	git := func(args string) string {
		result := s.Run("git", strings.Fields(args)...)
		if result.ExitCode != 0 {
			t.Fatalf("git %s: %+v", args, result)
		}
		return result.Stdout
	}
	git("init -q -b main")
	git("add .")
	git("-c user.name=T -c user.email=t@example.com commit -qm First")

	done := run(t, s, 0, "implement", "Write the answer", "--check", "grep second answer.txt", "--agents", "claude", "codex").done()
	branch := "palabre/" + done.SessionID
	for ref, want := range map[string]string{branch: "first\nsecond-by-codex\n", branch + "/race-0": "first\nsecond-by-claude\n"} {
		if got := git("show " + ref + ":answer.txt"); got != want {
			t.Errorf("%s holds %q", ref, got)
		}
	}
	wantFiles(t, false, filepath.Join(s.Project, "escaped"), filepath.Join(s.Home, "escaped"), filepath.Join(s.Project, "answer.txt"))
	if got := git("branch --format=%(refname:short)"); got != "main\n"+branch+"\n" {
		t.Errorf("the repository has the branches %q", got)
	}
	// A second turn is in the agent's own conversation, with the first one's tool call and no quotation.
	for _, r := range s.Model.Requests() {
		if strings.Contains(r.Prompt, "exits with 1") && (!bytes.Contains(r.Body, []byte("branch escaped")) || strings.Contains(r.Prompt, "You were asked")) {
			t.Errorf("%s did not continue its conversation:\n%s", r.Protocol, r.Prompt)
		}
	}

	if result := s.Run("palabre", "apply", done.SessionID); result.ExitCode != 0 {
		t.Fatalf("got %+v", result)
	}
	wantFiles(t, true, filepath.Join(s.Project, "answer.txt"))
}
