//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/cmd/palabre/e2e/sandbox"
)

// withStandIns gives palabre agents that are shell commands.
func withStandIns(s *sandbox.Sandbox) {
	s.Write(filepath.Join(s.Home, ".palabre", "palabre.config.json"), `{
  "defaults": {"agentA": "yes", "agentB": "yes"},
  "agents": {
    "yes": {"type": "cli", "role": "critic", "command": "sh", "args": ["-c", "echo \"Scripted at depth $PALABRE_DEPTH.\"; echo '{\"agree\": true}'"]},
    "down": {"type": "cli", "role": "critic", "command": "sh", "args": ["-c", "echo scripted failure >&2; exit 3"]}
  }
}`)
}

// claudeCalls has Claude Code, set up as the docs say, call a tool. It returns what the model was told.
func claudeCalls(t *testing.T, arguments input, env ...string) string {
	t.Helper()
	s := sandbox.New(t, modelserver.Use("mcp__palabre__debate", arguments), "claude")
	withStandIns(s)
	if added := s.Run("claude", "mcp", "add", "palabre", "--", sandbox.Palabre(t), "mcp"); added.ExitCode != 0 {
		t.Fatalf("%+v", added)
	}
	s.Env = append(s.Env, env...)
	ran := s.Run("claude", "-p", "Ask for a debate.", "--allowedTools", "mcp__palabre")
	// Claude Code names the tools in its prompt, and keeps their schemas until the model asks for one.
	if first := string(s.Model.Requests()[0].Body); !strings.Contains(first, "mcp__palabre__review") || strings.Contains(first, "mcp__palabre__chat") {
		t.Error("the model was not offered the modes that need no person")
	}
	if left := processesIn(s); left != nil {
		t.Errorf("left running: %q", left)
	}
	return ran.Stdout + ran.Stderr
}

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in: %s", part, got)
		}
	}
}

func TestClaudeCodeCallsATool(t *testing.T) {
	wantAll(t, claudeCalls(t, input{"subject": "Add a cache?", "turns": 2}), `"outcome":"agreed"`, "Scripted at depth 1.")
}

func TestClaudeCodeLearnsHowToResume(t *testing.T) {
	wantAll(t, claudeCalls(t, input{"subject": "Add a cache?", "seats": input{"b": "down"}}), "scripted failure", "palabre resume ", "Scripted at depth 1.")
}

func TestClaudeCodePassesTheDepthOn(t *testing.T) {
	wantAll(t, claudeCalls(t, input{"subject": "Add a cache?"}, "PALABRE_DEPTH=2"), "nested 3 deep")
}

// Each server here notes the depth that it was started with, and then is palabre.
func TestWhichClientsPassTheDepthOn(t *testing.T) {
	codex := func(more string) func(*sandbox.Sandbox) {
		return func(s *sandbox.Sandbox) {
			path := filepath.Join(s.Home, ".codex", "config.toml")
			config, _ := os.ReadFile(path)
			s.Write(path, fmt.Sprintf("%s[mcp_servers.palabre]\ncommand = \"sh\"\nargs = [\"server.sh\"]\nrequired = true\n%s", config, more))
		}
	}
	for _, c := range []struct {
		name    string
		command []string
		install func(s *sandbox.Sandbox)
		want    string
	}{
		{"codex", []string{"codex", "exec", "--skip-git-repo-check", "Hello."}, codex(""), "[]"},
		{"codex with env_vars", []string{"codex", "exec", "--skip-git-repo-check", "Hello."}, codex(`env_vars = ["PALABRE_DEPTH"]`), "[2]"},
		{"opencode", []string{"opencode", "run", "Hello."}, func(s *sandbox.Sandbox) {
			s.Write("opencode.json", `{"mcp": {"palabre": {"type": "local", "command": ["sh", "server.sh"]}}}`)
		}, "[2]"},
		{"gemini", []string{"gemini", "-p", "Hello."}, func(s *sandbox.Sandbox) {
			s.Write(filepath.Join(s.Home, ".gemini/trustedFolders.json"), fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, s.Project))
			s.ConfigureGemini(`"mcpServers": {"palabre": {"command": "sh", "args": ["server.sh"]}},`)
		}, "[2]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := sandbox.New(t, modelserver.Say("Scripted."), c.command[0])
			withStandIns(s)
			s.Write("server.sh", `echo "[$PALABRE_DEPTH]" > depth; exec `+sandbox.Palabre(t)+" mcp")
			c.install(s)
			s.Env = append(s.Env, "PALABRE_DEPTH=2")
			ran := s.Run(c.command[0], c.command[1:]...)
			if depth, _ := os.ReadFile(filepath.Join(s.Project, "depth")); strings.TrimSpace(string(depth)) != c.want {
				t.Errorf("the server saw the depth %q, want %s\n%+v", depth, c.want, ran)
			}
			if !slices.ContainsFunc(s.Model.Requests(), func(r modelserver.Request) bool { return strings.Contains(string(r.Body), "palabre") }) {
				t.Errorf("the model never heard of the server\n%+v", ran)
			}
		})
	}
}
