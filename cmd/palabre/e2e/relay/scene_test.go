//go:build e2e

// Package relay tests Relay and Mission with the real Claude Code and Codex, against a scripted model.
package relay

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/cmd/palabre/e2e/sandbox"
	"palabre/engine/relay"
)

const (
	sender      = "planner:33333333-3333-4333-8333-333333333333"
	firstPrompt = "Remember the heron."
	firstReply  = "Scripted: noted."
)

// A scene is a user who trusts their project, lets their CLI write, and has one conversation with it.
type scene struct {
	*sandbox.Sandbox
	t        *testing.T
	cli, ref string
}

func eachCLI(t *testing.T, test func(*testing.T, *scene)) {
	for _, cli := range []string{"claude", "codex"} {
		t.Run(cli, func(t *testing.T) { test(t, newScene(t, cli)) })
	}
}

func newScene(t *testing.T, cli string) *scene {
	s := &scene{Sandbox: sandbox.New(t, modelserver.Say(firstReply), cli), t: t, cli: cli}
	s.Write("palabre.config.json", fmt.Sprintf(`{"agents": {%q: {"type": "cli", "command": %[1]q, "role": "reviewer"}}}`, cli))
	s.Write(s.inHome(".claude/settings.json"), `{"permissions": {"allow": ["Write", "Bash"], "defaultMode": "acceptEdits"}}`)
	s.Write(s.inHome(".claude/.claude.json"), fmt.Sprintf(`{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": [%q]},
		"projects": {%q: {"hasTrustDialogAccepted": true}}}`, sandbox.Key[len(sandbox.Key)-20:], s.Project))
	s.Write(s.inHome(".codex/rules/default.rules"), `prefix_rule(pattern=["touch"], decision="allow")`)
	s.configureCodex(fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", s.Project))
	return s
}

func (s *scene) inHome(path string) string { return filepath.Join(s.Home, path) }

func (s *scene) read(path string) string {
	s.t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

func (s *scene) configureCodex(more string) {
	path := s.inHome(".codex/config.toml")
	s.Write(path, s.read(path)+more)
}

// converse starts the conversation in a batch call, which leaves it closed.
func (s *scene) converse(flags ...string) {
	s.t.Helper()
	args := map[string][]string{"claude": {"-p"}, "codex": {"exec", "--skip-git-repo-check"}}[s.cli]
	if result := s.Run(s.cli, append(append(args, flags...), firstPrompt)...); result.ExitCode != 0 {
		s.t.Fatalf("%+v", result)
	}
	s.ref = s.listed().Ref
}

// listed returns the newest conversation of `relay list`, if there is one.
func (s *scene) listed() (newest relay.Conversation) {
	s.t.Helper()
	var list struct{ Conversations []relay.Conversation }
	s.palabre(&list, "relay", "list")
	if len(list.Conversations) > 0 {
		newest = list.Conversations[0]
	}
	return newest
}

func (s *scene) palabre(into any, args ...string) {
	s.t.Helper()
	result := s.Run("palabre", append(args, "--json")...)
	if err := json.Unmarshal([]byte(result.Stdout), into); err != nil {
		s.t.Fatalf("%v: %+v", err, result)
	}
}

// relay sends a message, and fails the test unless that is how it ends.
func (s *scene) relay(status relay.Status, delivery relay.DeliveryStatus, args ...string) (result relay.Result) {
	s.t.Helper()
	s.palabre(&result, append([]string{"relay", "--trust-config", "--from", sender, "--to", s.ref}, args...)...)
	if result.Status != status || result.Delivery.Status != delivery {
		s.t.Fatalf("got %s and %s (%v), want %s and %s", result.Status, result.Delivery.Status, result.Error, status, delivery)
	}
	return result
}

func (s *scene) lastRequest() modelserver.Request {
	requests := s.Model.Requests()
	return requests[len(requests)-1]
}

func (s *scene) await(what string, done func() bool) {
	s.t.Helper()
	for began := time.Now(); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			s.t.Fatal("gave up waiting for", what)
		}
	}
}

// A window is the CLI's own interface, in a tmux server that only this test uses.
type window struct {
	*scene
	tmuxPath string
}

func (s *scene) openWindow(args ...string) window {
	path, err := exec.LookPath("tmux")
	if err != nil {
		s.t.Skip("tmux is not installed")
	}
	w := window{s, path}
	w.tmux(append([]string{"new-session", "-d", "-x", "160", "-y", "50", "env", s.cli}, args...)...)
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.t.Log(w.tmux("capture-pane", "-p"))
		}
		w.tmux("kill-server")
	})
	return w
}

func (w window) tmux(args ...string) string {
	cmd := exec.Command(w.tmuxPath, append([]string{"-S", w.inHome("tmux"), "-f", os.DevNull}, args...)...)
	cmd.Dir, cmd.Env = w.Project, w.Env
	output, _ := cmd.CombinedOutput() // a failure shows as a screen that never comes
	return string(output)
}

func (w window) shows(text string) {
	w.t.Helper()
	w.await(text, func() bool { return strings.Contains(w.tmux("capture-pane", "-p"), text) })
}

func (w window) close() {
	w.t.Helper()
	w.tmux("kill-server")
	w.await("the conversation to close", func() bool { return w.listed().Open == relay.No })
}

// converseInWindow starts the conversation as a person does, and leaves it open.
func (s *scene) converseInWindow() window {
	s.t.Helper()
	w := s.openWindow(firstPrompt)
	w.shows(firstReply)
	s.await("the conversation to be listed as open", func() bool { return s.listed().Open == relay.Yes })
	s.ref = s.listed().Ref
	return w
}
