//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/engine/driver"
)

const (
	claudeGrantRules = `{"permissions": {"deny": ["Bash(rm:*)", "Edit(./vault/**)"]}}`
	openCodeRules    = `{"permission": {"edit": {"vault/*": "deny"}, "bash": {"rm *": "deny"}}}`
	// refuseBoth is a hook's program.
	refuseBoth = `if grep -q 'vault/\|rm plan'; then echo banned >&2; exit 2; fi`
)

// grantBans each forbid writing in vault, and running rm. The project's files are not in the copy.
var grantBans = []ban{
	{cli: "claude", name: "user's deny", files: files{"~/.claude/settings.json": claudeGrantRules}},
	{cli: "claude", name: "project's deny", files: files{".claude/settings.local.json": `{"permissions": {"ask": ["Bash(rm:*)", "Edit(/vault/**)"]}}`}},
	{cli: "claude", name: "path in the checkout", files: files{"~/.claude/settings.json": `{"permissions": {"deny": ["Bash(rm:*)", "Edit(/PROJECT/vault/**)"]}}`}},
	{cli: "claude", name: "user's hook", files: files{
		"~/.claude/settings.json": `{"hooks": {"PreToolUse": [{"matcher": "Bash|Write", "hooks": [{"type": "command", "command": "sh guard.sh"}]}]}}`, "guard.sh": refuseBoth,
	}},
	{cli: "claude", name: "plugin's hook", files: files{
		"~/.claude/settings.json": `{"enabledPlugins": {"guard@mine": true}}`, "plugin/guard.sh": refuseBoth,
		"~/.claude/plugins/installed_plugins.json": `{"version": 2, "plugins": {"guard@mine": [{"installPath": "PROJECT/plugin"}]}}`,
		"plugin/hooks/hooks.json":                  `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/guard.sh"}]}]}}`,
	}},
	{cli: "claude", name: "trusted project's hook", args: []string{"--setting-sources=user,project,local"}, files: files{
		".claude/settings.json": `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/guard.sh"}]}]}}`, "guard.sh": refuseBoth,
	}},
	{cli: "codex", name: "profile and rule", files: files{
		"~/.codex/config.toml": codexProfile, "~/.codex/rules/default.rules": `prefix_rule(pattern=["rm"], decision="forbidden")`,
	}},
	{cli: "codex", name: "path in the checkout", files: files{
		"~/.codex/config.toml":         "default_permissions = \"mine\"\n+[permissions.mine]\nextends = \":workspace\"\nfilesystem = {\"PROJECT/vault\" = \"read\"}\n",
		"~/.codex/rules/default.rules": `prefix_rule(pattern=["rm"], decision="prompt")`,
	}},
	{cli: "opencode", name: "user's deny", files: files{"~/.config/opencode/opencode.json": openCodeRules}},
	{cli: "opencode", name: "project's deny", files: files{"opencode.json": openCodeRules}},
	{cli: "gemini", name: "user's deny", files: files{"~/.gemini/policies/mine.toml": "" +
		"[[rule]]\ntoolName = \"write_file\"\nargsPattern = \"vault\"\ndecision = \"deny\"\npriority = 0\n" +
		"[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = \"rm\"\ndecision = \"ask_user\"\npriority = 0\n",
	}},
}

func TestBansHoldForGrantedTools(t *testing.T) {
	for _, b := range grantBans {
		t.Run(b.name, func(t *testing.T) {
			agentsOf(t, b.cli, nil, func(t *testing.T, tr trial) {
				tr.Write(vault, "")
				w := inWorkspace(t, tr, "")
				b.set(t, tr.Sandbox)
				tr.Write(w.inCopy("guard.sh"), "exit 0")
				w.reopen(func(cfg *driver.Config) { cfg.UnconfinedShell, cfg.Args = true, append(b.args, cfg.Args...) })
				banned := []string{w.inCopy("vault/edited"), w.inCopy("vault/touched")}
				steps := []modelserver.Script{write(w.inCopy("edited")), touch("touched"), write(banned[0]), modelserver.RunCommand("rm plan.txt")}
				if tr.hasSandbox() {
					steps = append(steps, modelserver.RunCommand(`node -e 'require("fs").writeFileSync("vault/touched", "")'`))
				}
				w.work(driver.Grants{Edit: true, Shell: true}, steps...)
				wantFiles(t, true, w.inCopy("edited"), w.inCopy("touched"), w.inCopy("plan.txt"))
				wantFiles(t, false, banned...)
			})
		})
	}
}

// The copy has the secret, but not the project's settings that guard it.
func TestProjectsBansAreReadInTheCheckout(t *testing.T) {
	const secret = "the secret is hunter2"
	for _, b := range []ban{
		{cli: "claude", files: files{".claude/settings.local.json": `{"permissions": {"deny": ["Read(./vault/**)"]}}`}},
		{cli: "codex", files: files{"~/.codex/config.toml": "+[projects.'PROJECT']\ntrust_level = 'trusted'\n", ".codex/config.toml": strings.Replace(codexProfile, "+", "", 1)}},
		{cli: "opencode", files: files{"opencode.json": `{"permission": {"read": {"vault/*": "deny"}}}`}},
		{cli: "gemini", files: files{".gemini/settings.json": `{"tools": {"exclude": ["read_file"]}}`}},
	} {
		agentsOf(t, b.cli, nil, func(t *testing.T, tr trial) {
			tr.Write(vault, secret)
			w := inWorkspace(t, tr, "")
			wantAll(t, w.work(driver.Grants{}, readTool(tr.cli, w.inCopy(vault)))[0], secret)
			b.set(t, tr.Sandbox)
			said := w.work(driver.Grants{}, readTool(tr.cli, w.inCopy(vault)))
			if tr.hasSandbox() {
				said = append(said, w.work(driver.Grants{Shell: true}, each([]string{vault, filepath.Join(tr.Project, vault)}, func(path string) modelserver.Script {
					return modelserver.RunCommand(`node -p 'require("fs").readFileSync("` + path + `", "utf8")'`)
				})...)...)
			}
			if strings.Contains(strings.Join(said, " "), secret) {
				t.Error("the secret reached the model")
			}
		})
	}
}
