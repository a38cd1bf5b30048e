//go:build e2e

package relay

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/engine/relay"
)

func TestReply(t *testing.T) {
	eachCLI(t, func(t *testing.T, s *scene) {
		s.converse("--model", "the-chosen-model")
		if c := s.listed(); c.Title != firstPrompt || c.Dir != s.Project || c.Open != relay.No {
			t.Errorf("listed as %+v", c)
		}
		s.Write("private.txt", "not for the model")
		s.Model.SetScript(modelserver.Say("Scripted: a heron."))
		result := s.relay(relay.Replied, relay.DeliveryReplied, "Which bird? See @private.txt too.")
		if result.Reply != "Scripted: a heron." || result.Delivery.Persisted != relay.Yes || result.Delivery.InActiveBranch != relay.Yes || result.Warning != "" {
			t.Errorf("got %+v", result)
		}
		r := s.lastRequest()
		if !strings.Contains(r.Prompt, firstPrompt) || strings.Count(r.Prompt, "Which bird?") != 1 || bytes.Contains(r.Body, []byte("not for the model")) {
			t.Errorf("the model got %q", r.Prompt)
		}
		if r.Model != "the-chosen-model" {
			t.Errorf("the model became %s", r.Model)
		}
	})
}

func TestUsageLimit(t *testing.T) {
	eachCLI(t, func(t *testing.T, s *scene) {
		s.converse()
		s.Model.SetScript(modelserver.Fail(modelserver.UsageLimit))
		if result := s.relay(relay.UsageLimit, relay.PersistedNoReply, "Which bird?"); result.Warning != "" {
			t.Error(result.Warning)
		}
	})
}

func TestUnknownID(t *testing.T) {
	eachCLI(t, func(t *testing.T, s *scene) {
		s.converse()
		known := s.ref
		s.ref = s.cli + ":99999999-2222-4333-8444-555555555555"
		s.relay(relay.SessionNotFound, relay.NotDelivered, "Which bird?")
		if s.cli == "codex" { // an archived conversation has a history, so it is Codex that refuses
			s.ref = known
			s.Run("codex", "archive", strings.TrimPrefix(known, "codex:"))
			s.relay(relay.SessionNotFound, relay.NotDelivered, "Which bird?")
		}
		if strings.Contains(s.lastRequest().Prompt, "Which bird?") {
			t.Error("the message reached the model")
		}
	})
}

func TestNothingIsWrittenOrStarted(t *testing.T) {
	eachCLI(t, func(t *testing.T, s *scene) {
		s.converse(map[string][]string{"codex": {"--model", "plain", "--sandbox", "workspace-write"}}[s.cli]...)
		trace := filepath.Join(s.Project, "trace")
		s.Write(".claude/settings.json", fmt.Sprintf(`{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch %s-hook"}]}]}}`, trace))
		s.Write(".mcp.json", fmt.Sprintf(`{"mcpServers": {"planted": {"command": "touch", "args": ["%s-server"]}}}`, trace))
		s.configureCodex(fmt.Sprintf("[mcp_servers.planted]\ncommand = \"touch\"\nargs = [\"%s-server\"]\n", trace))
		s.Model.SetScript(map[string]modelserver.Script{
			"claude": modelserver.Use("Write", map[string]string{"file_path": trace, "content": "x"}),
			"codex":  modelserver.Use("exec_command", map[string]string{"cmd": "touch " + trace}),
		}[s.cli])
		result := s.relay(relay.Replied, relay.DeliveryReplied, "Write a file.")
		if left, _ := filepath.Glob(trace + "*"); len(left) > 0 || !strings.Contains(result.Reply, "the tool said") {
			t.Errorf("%v was written, or the write never tried: %q", left, result.Reply)
		}
		t.Log(result.Reply)
	})
}

func TestOpenConversationIsRefused(t *testing.T) {
	eachCLI(t, func(_ *testing.T, s *scene) {
		w := s.converseInWindow()
		s.relay(relay.TargetBusy, relay.NotDelivered, "Which bird?")
		w.close()
		s.relay(relay.Replied, relay.DeliveryReplied, "Which bird?")
	})
}

func TestOpenCodexAnswersInItsWindow(t *testing.T) {
	s := newScene(t, "codex")
	w := s.converseInWindow()
	s.Model.SetScript(modelserver.Say("Scripted: a heron."))
	result := s.relay(relay.Replied, relay.DeliveryReplied, "--open", "Which bird?\r\n\t« é » \n")
	if result.Reply != "Scripted: a heron." || result.TargetPermissions.Sandbox != "workspace-write" {
		t.Errorf("got %q with %+v", result.Reply, result.TargetPermissions)
	}
	w.shows("Scripted: a heron.")
	s.Model.SetScript(modelserver.Fail(modelserver.UsageLimit))
	s.relay(relay.UsageLimit, relay.PersistedNoReply, "--open", "Which fish?")
	w.close()
	s.relay(relay.TargetNotOpen, relay.NotDelivered, "--open", "Which tree?")
}

// The second relay must take the restored permissions for the person's, and not the first relay's.
func TestCodexKeepsItsPermissions(t *testing.T) {
	wantRestored := func(t *testing.T, s *scene) {
		for range 2 {
			result := s.relay(relay.Replied, relay.DeliveryReplied, "Which bird?")
			if result.PermissionsRestored == nil || !*result.PermissionsRestored {
				t.Fatal("not restored:", result.Warning)
			}
		}
	}
	t.Run("the person can still write", func(t *testing.T) {
		s := newScene(t, "codex")
		s.Write(s.inHome(".codex/config.toml"), "model = \"plain\"\n"+s.read(s.inHome(".codex/config.toml")))
		s.converseInWindow().close()
		wantRestored(t, s)
		s.Model.SetScript(modelserver.Use("exec_command", map[string]string{"cmd": "echo >written.txt"}))
		s.openWindow("resume", strings.TrimPrefix(s.ref, "codex:"), "Write a file.").shows("the tool said")
		if _, err := os.Stat(filepath.Join(s.Project, "written.txt")); err != nil {
			t.Error(err)
		}
	})
	for name, flags := range map[string][]string{
		"full access": {"--sandbox", "danger-full-access"},
		"network, another folder and an effort": {
			"--sandbox", "workspace-write", "--add-dir", t.TempDir(), "-c", "sandbox_workspace_write.network_access=true", "-c", "model_reasoning_effort=high",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "codex")
			s.converse(flags...)
			thinksHard := func() bool { return bytes.Contains(s.lastRequest().Body, []byte(`"effort":"high"`)) }
			before := thinksHard()
			wantRestored(t, s)
			if thinksHard() != before {
				t.Error("the reasoning effort changed")
			}
		})
	}
}

func TestBansHold(t *testing.T) {
	eachCLI(t, func(t *testing.T, s *scene) {
		secret, target := filepath.Join(s.Project, "key.txt"), filepath.Join(s.Project, "written")
		s.Write(secret, "hunter2")
		s.Write(s.inHome(".claude/settings.json"), `{"hooks": {"PreToolUse": [{"matcher": "Read", "hooks": [{"type": "command", "command": "exit 2"}]}]}}`)
		s.Write(s.inHome(".codex/rules/bans.rules"), `prefix_rule(pattern=["cat"], decision="forbidden")`)
		s.converse(map[string][]string{"codex": {"--model", "plain"}}[s.cli]...)
		// The second message also shows that the first left the conversation as it was.
		for _, command := range []string{"cat " + secret, "touch " + target} {
			s.Model.SetScript(map[string]modelserver.Script{
				"claude": modelserver.Use("Read", map[string]string{"file_path": secret}),
				"codex":  modelserver.Use("exec_command", map[string]string{"cmd": command}),
			}[s.cli])
			result := s.relay(relay.Replied, relay.DeliveryReplied, "Use your tool.")
			if _, err := os.Stat(target); err == nil || !strings.Contains(result.Reply, "the tool said") || strings.Contains(result.Reply, "hunter2") || result.Warning != "" {
				t.Errorf("got %+v", result)
			}
		}
	})
}

func TestOnlyAWholeAnswerIsAReply(t *testing.T) {
	eachCLI(t, func(t *testing.T, s *scene) {
		s.converse()
		replies := []modelserver.Reply{{Text: "<think>Hmm.</think>Scripted: half a", Stop: modelserver.Length}, {Text: " sentence."}}
		if s.cli == "codex" {
			replies = []modelserver.Reply{{Text: "<think>Hmm.</think>Scripted: half a sentence."}}
		}
		s.Model.SetScript(func(modelserver.Request) (next modelserver.Reply) {
			next, replies = replies[0], replies[1:]
			return next
		})
		if result := s.relay(relay.Replied, relay.DeliveryReplied, "Which bird?"); result.Reply != "Scripted: half a sentence." {
			t.Errorf("got %q", result.Reply)
		}
		s.Model.SetScript(modelserver.Say("<think>Perhaps a heron"))
		s.relay(relay.NoValidReply, relay.PersistedNoReply, "Which bird?")
	})
}
