//go:build unix

package claude

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/standin"
)

// withSandbox puts programs on an otherwise empty PATH.
func withSandbox(t *testing.T, script string) {
	dir := t.TempDir()
	content := []byte("#!/bin/sh\n" + script)
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "bwrap"), content, 0o700), os.WriteFile(filepath.Join(dir, "socat"), content, 0o700)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
}

func TestOnlyBansAreCarriedOver(t *testing.T) {
	withSandbox(t, "exit 0")
	req, own := standin.InWorkspace(t, driver.Grants{Edit: true, Shell: true, MCP: []string{"notes"}}), t.TempDir()
	root, checkout := req.Workspace.Root, filepath.Dir(req.Workspace.Origin)
	standin.Write(t, filepath.Join(own, "settings.json"), `{"model": "opus",
		"permissions": {"allow": ["WebFetch"], "ask": ["Bash(rm:*)"], "additionalDirectories": ["/elsewhere"]},
		"sandbox": {"excludedCommands": ["docker"], "filesystem": {"allowWrite": ["/elsewhere"], "denyRead": ["~/.ssh"]}},
		"hooks": {"PostToolUse": [{"hooks": [{"command": "format"}]}], "PreToolUse": [{"hooks": [{"command": "guard", "args": ["a b"]}]}]}}`)
	standin.Write(t, filepath.Join(checkout, ".claude", "settings.local.json"), `{"model": "haiku", "permissions": {"deny": ["Edit(/vault/**)", "Read(.env)"]}}`)
	standin.Write(t, filepath.Join(root, ".claude", "settings.json"), `{"permissions": {"deny": ["Planted"]}}`)
	cfg, starts := standin.Replay(t, driver.Config{
		Env: []string{"CLAUDE_CONFIG_DIR=" + own}, Args: []string{"--settings", `{"permissions": {"deny": ["Bash(curl:*)"]}}`},
		MCPServers: map[string]driver.MCPServer{"notes": {URL: "http://notes.test", Headers: map[string]string{"X-Key": "hunter2"}}, "other": {Command: "other"}},
	}, standin.Prints(done, 0))
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Reply: driver.Reply{Text: "Done."}})

	start := starts()[0]
	standin.WantParts(t, start.Line(), " --tools=Read,Glob,Grep,Edit,Write,NotebookEdit,Bash ", " --restricted ", "}} --setting-sources= --settings ", "!hunter2", "!--allowedTools")
	standin.WantParts(t, start.Files["mcp.json"], `"type":"http"`, "hunter2", "!other")
	standin.WantParts(t, start.Files["settings.json"], `"model":"opus"`, `"allow":["Bash","mcp__notes","Edit(/`+root+`/**)"]`,
		"Bash(rm:*)", "Bash(curl:*)", "Edit(/"+root+"/vault/**)", "Read(/"+root+"/**/.env)", `"denyRead":["~/.ssh"]`, `'guard' 'a b'`,
		`"failIfUnavailable":true,"allowUnsandboxedCommands":false`, "!elsewhere", "!docker", "!format", "!Planted")
	standin.WantParts(t, strings.Join(start.Env, " "), "CLAUDE_ENV_FILE=", "!npm_config_cache="+req.Workspace.Cache)
}

func TestAGrantThatAProjectsHookGuardsIsRefused(t *testing.T) {
	for matcher, refused := range map[string]bool{"Edit|Write": true, "mcp__notes__erase": true, "mcp__.*": true, "Bash|mcp__other__.*": false} {
		req := standin.InWorkspace(t, driver.Grants{Edit: true, MCP: []string{"notes"}})
		standin.Write(t, filepath.Join(req.Workspace.Origin, ".claude", "settings.json"), `{"hooks": {"PreToolUse": [{"matcher": "`+matcher+`"}]}}`)
		cfg, _ := standin.Replay(t, driver.Config{MCPServers: map[string]driver.MCPServer{"notes": {Command: "notes"}}}, standin.Prints(done, 0))
		if got := standin.Ask(t, New, cfg, req); (got.Kind == driver.KindSpawnFailed) != refused {
			t.Errorf("with %s, got %+v", matcher, got)
		}
		d, _ := New(cfg)
		if _, err := d.(driver.Granter).CheckGrants(t.Context(), req); (err != nil) != refused {
			t.Errorf("with %s, the check before the run gave %v", matcher, err)
		}
	}
}

func TestShellNeedsTheSandboxOrConsent(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the sandbox is part of the system")
	}
	withSandbox(t, "echo 'bwrap: not permitted' >&2; exit 1")
	req := standin.InWorkspace(t, driver.Grants{Shell: true})
	cfg, starts := standin.Replay(t, driver.Config{}, standin.Prints(done, 0))
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Kind: driver.KindSpawnFailed, Message: "(bwrap: not permitted); install bubblewrap"})

	cfg.UnconfinedShell = true
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Reply: driver.Reply{Text: "Done."}})
	standin.WantParts(t, starts()[0].Files["settings.json"], `"allow":["Bash"]`, "!sandbox")

	withSandbox(t, "exit 0")
	d, _ := New(cfg)
	if unconfined, err := d.(driver.Granter).CheckGrants(t.Context(), req); unconfined || err != nil {
		t.Errorf("with a sandbox, got %v and %v", unconfined, err)
	}
}
