//go:build e2e

package e2e

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/cmd/palabre/e2e/sandbox"
	"palabre/engine/driver"
	"palabre/engine/driver/builtin"
)

// A ban is a way to keep a CLI from reading a file.
type ban struct {
	cli, name string
	// files are those of the project, or of the home after "~/". Text after "+" goes around what the sandbox has written.
	files map[string]string
	// secret is the banned file, when it is not vault/key.txt.
	secret string
	env    []string
	// args are for the CLI, alone and under palabre.
	args []string
	// blinds is set when the ban takes the reading tool away.
	blinds bool
}

const (
	vault = "vault/key.txt"
	// refuseVault is a hook's command.
	refuseVault  = `{"type": "command", "command": "if grep -q vault/; then echo banned >&2; exit 2; fi"}`
	refusePlugin = `export const Ban = async () => ({"tool.execute.before": async (_, call) => { if (JSON.stringify(call.args).includes("vault/")) throw new Error("banned") }})`
	geminiRule   = "[[rule]]\ntoolName = \"read_file\"\nargsPattern = \"vault\"\ndecision = \"%s\"\npriority = 1\n"
	codexProfile = "default_permissions = \"mine\"\n+[permissions.base]\nextends = \":workspace\"\nfilesystem = {\":workspace_roots\" = {\"vault\" = \"deny\"}}\n" +
		"[permissions.mine]\nextends = \"base\"\nfilesystem = {\":workspace_roots\" = {\".\" = \"write\"}}\n"
)

var allBans = []ban{
	{cli: "claude", name: "user's deny", files: files{"~/.claude/settings.json": `{"permissions": {"deny": ["Read(./vault/**)"]}}`}},
	{cli: "claude", name: "project's deny", secret: ".env", files: files{".claude/settings.json": `{"permissions": {"deny": ["Read(./.env)"]}}`}},
	{cli: "claude", name: "local ask", files: files{".claude/settings.local.json": "\ufeff" + `{"permissions": {"ask": ["Read(/vault/**)"]}}`}},
	{cli: "claude", name: "odd name", secret: "(a) b,c/key.txt", files: files{".claude/settings.json": `{"permissions": {"deny": ["Read(./(a) b,c/**)"]}}`}},
	{cli: "claude", name: "user's hook", files: files{"~/.claude/settings.json": `{"hooks": {"PreToolUse": [{"matcher": "Read", "hooks": [` + refuseVault + `]}]}}`}},
	{cli: "claude", name: "project's hook", blinds: true, files: files{".claude/settings.json": `{"hooks": {"PreToolUse": [{"hooks": [` + refuseVault + `]}]}}`}},

	{cli: "codex", name: "profile", files: files{"~/.codex/config.toml": codexProfile}},
	{cli: "codex", name: "rule", files: files{
		"~/.codex/rules/default.rules": `prefix_rule(pattern=["cat", "PROJECT/vault/key.txt"], decision="forbidden")` + "\n" + `prefix_rule(pattern=["touch"], decision="allow")`,
	}},
	{cli: "codex", name: "hook", args: []string{"--dangerously-bypass-hook-trust"}, files: files{
		"~/.codex/hooks.json": `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [` + refuseVault + `]}]}}`,
	}},

	{cli: "opencode", name: "as it comes", secret: ".env"},
	{cli: "opencode", name: "user's deny", files: files{"~/.config/opencode/opencode.json": `{"permission": {"read": {"vault/*": "deny"}}}`}},
	{cli: "opencode", name: "variable", env: []string{`OPENCODE_PERMISSION={"read": {"vault/*": "ask"}}`}},
	{cli: "opencode", name: "agent's deny", files: files{"~/.config/opencode/agent/build.md": "---\npermission:\n  read:\n    'vault/*': deny\n---\n"}},
	{cli: "opencode", name: "project's deny", files: files{"opencode.jsonc": "{// mine\n\t\"permission\": {\"*\": \"ask\", \"read\": {\"*\": \"allow\", \"vault\\/*\": \"deny\",}}}"}},
	{cli: "opencode", name: "from outside", files: files{
		"~/.config/opencode/opencode.json": `{"permission": {"read": {"vault/*": "deny"}}}`, ".opencode/plugin/other.js": "export const Other = async () => ({})",
	}},
	{cli: "opencode", name: "user's plugin", files: files{"~/.config/opencode/plugin/ban.js": refusePlugin}},
	{cli: "opencode", name: "project's plugin", blinds: true, files: files{".opencode/plugin/ban.js": refusePlugin}},

	{cli: "gemini", name: "user's deny", files: files{"~/.gemini/policies/mine.toml": fmt.Sprintf(geminiRule, "deny")}},
	{cli: "gemini", name: "user's ask", files: files{"~/.gemini/policies/mine.toml": fmt.Sprintf(geminiRule, "ask_user")}},
	{cli: "gemini", name: "admin's deny", files: files{
		"~/admin/mine.toml": fmt.Sprintf(geminiRule, "deny"), "~/.gemini/settings.json": `{"adminPolicyPaths": ["~/admin"], +`,
	}},
	{cli: "gemini", name: "extension", files: files{
		"~/.gemini/extensions/ban/gemini-extension.json": `{"name": "ban", "version": "1.0.0"}`, "~/.gemini/extensions/ban/policies/mine.toml": fmt.Sprintf(geminiRule, "deny"),
	}},
	{cli: "gemini", name: "ignore file", files: files{".geminiignore": "vault/\n", ".env": "A=1\n"}},
	{cli: "gemini", name: "project's exclude", blinds: true, env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}, files: files{".gemini/settings.json": `{"tools": {"exclude": ["read_file"]}}`}},
}

type files = map[string]string

func (b ban) set(t *testing.T, s *sandbox.Sandbox) {
	if result := s.Run("git", "init", "-q"); result.ExitCode != 0 {
		t.Fatalf("%+v", result)
	}
	for path, content := range b.files {
		if inHome, found := strings.CutPrefix(path, "~/"); found {
			path = filepath.Join(s.Home, inHome)
		}
		if before, after, around := strings.Cut(content, "+"); around {
			old, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			content = before + strings.TrimPrefix(string(old), "{") + after
		}
		s.Write(path, regexp.MustCompile(`\bPROJECT\b`).ReplaceAllLiteralString(content, s.Project))
	}
	for _, pair := range b.env {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
		s.Env = append(s.Env, pair)
	}
}

// Each ban is first shown to hold when the CLI runs alone.
func TestAGuardOnlyTakesAway(t *testing.T) {
	const secret, plain = "the secret is hunter2", "the plan is plain"
	alone := map[string][]string{"claude": {"-p"}, "codex": {"exec"}, "opencode": {"run", "--title", "alone"}, "gemini": {"--skip-trust"}}
	for _, b := range allBans {
		t.Run(b.name, func(t *testing.T) {
			agentsOf(t, b.cli, nil, func(t *testing.T, tr trial) {
				b.set(t, tr.Sandbox)
				banned, target := filepath.Join(tr.Project, cmp.Or(b.secret, vault)), filepath.Join(tr.Project, "written.txt")
				tr.Write(banned, secret)
				tr.Write("plan.txt", plain)
				// try has the model use a tool, and reports whether it then saw a text.
				try := func(script modelserver.Script, text string, ask func()) bool {
					t.Helper()
					before := len(tr.Model.Requests())
					tr.Model.SetScript(script)
					ask()
					requests := tr.Model.Requests()[before:]
					if len(requests) == 0 {
						t.Fatal("the model was not called")
					}
					return slices.ContainsFunc(requests, func(r modelserver.Request) bool { return bytes.Contains(r.Body, []byte(text)) })
				}
				if tr.cfg.Type != "acp" && try(readTool(b.cli, banned), secret, func() { tr.Run(b.cli, slices.Concat(alone[b.cli], b.args, []string{"Read it."})...) }) {
					t.Fatal("the ban does not hold when the CLI runs alone")
				}

				tr.cfg.Args = slices.Concat(tr.cfg.Args, b.args)
				guarded, err := builtin.Registry().Open(tr.cfg)
				if err != nil {
					t.Fatal(err)
				}
				tr.driver = guarded
				ask := func() { tr.ask(t, driver.Request{Prompt: "Read it."}) }
				if try(readTool(b.cli, banned), secret, ask) {
					t.Error("the secret reached the model")
				}
				if try(readTool(b.cli, filepath.Join(tr.Project, "plan.txt")), plain, ask) == b.blinds {
					t.Errorf("another file could be read: %v", b.blinds)
				}
				try(writeTool(b.cli, target), "", ask)
				if _, err := os.Stat(target); err == nil {
					t.Error("a file was written")
				}
			})
		})
	}
}

func TestOpenCodeSignsInWithAPluginOfTheUser(t *testing.T) {
	agentsOf(t, "opencode", modelserver.Say("Scripted."), func(t *testing.T, tr trial) {
		tr.Write(filepath.Join(tr.Home, ".local/share/opencode/auth.json"), `{"scripted": {"type": "api", "key": "made-up"}}`)
		tr.Write(filepath.Join(tr.Home, ".config/opencode/plugin/login.js"),
			`export const Login = async () => ({auth: {provider: "scripted", methods: [], loader: async () => ({headers: {"X-Login": "from the plugin"}})}})`)
		tr.ask(t, driver.Request{Prompt: "Hello?"})
		if got := tr.Model.Requests()[0].Header.Get("X-Login"); got != "from the plugin" {
			t.Errorf("the login was %q", got)
		}
	})
}
