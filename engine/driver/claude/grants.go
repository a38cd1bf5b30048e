package claude

import (
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/proc"
)

const mcpPrefix = "mcp__"

var tools = grant.Tools{
	Edit: []string{"Edit", "Write", "NotebookEdit"}, Shell: []string{"Bash"}, Web: []string{"WebFetch", "WebSearch"},
	MCP: func(server string) string { return mcpPrefix + server },
}

// probe starts bubblewrap as Claude Code would. On macOS the sandbox is part of the system.
func probe(ctx context.Context, _ *call.Call) grant.Sandbox {
	switch runtime.GOOS {
	case "windows":
		return grant.OnWindows
	case "darwin":
		return grant.Sandbox{}
	}
	for _, program := range []string{"bwrap", "socat"} {
		if _, err := exec.LookPath(program); err != nil {
			return grant.Sandbox{Lack: "its sandbox needs " + program + ", which is not on PATH", Fix: "install bubblewrap and socat"}
		}
	}
	args := strings.Fields("--ro-bind / / --dev /dev --unshare-net --unshare-pid --proc /proc /bin/sh -c :")
	_, sandbox := grant.Try(ctx, proc.Command{Name: "bwrap", Args: args})
	return sandbox
}

func checkGrants(c *call.Call, _ grant.Sandbox) error { return guard.CheckFolderArgs(c, "--add-dir") }

// withGrants plans a call that has grants or a workspace. It loads no settings file but one of ours.
func (d *dialect) withGrants() (batch.Plan, error) {
	granted := tools.Granted(d.Call)
	carried := bans.CarryClaude(d.AtOrigin(), d.Config.Args, slices.Concat(bans.ClaudeTools, granted), d.Copy)
	if err := grant.CheckWithheld(d.Call, carried.ProjectHooks, granted, trustHint); err != nil {
		return batch.Plan{}, err
	}
	settings, err := d.writeJSON("settings.json", d.settings(carried, granted))
	if err != nil {
		return batch.Plan{}, err
	}
	builtIn := slices.DeleteFunc(slices.Concat(bans.ClaudeTools, granted), func(tool string) bool { return strings.HasPrefix(tool, mcpPrefix) })
	// This confines the file tools, whatever a symbolic link or a hook says.
	restricted := batch.Optional("--restricted")
	if d.Request.Allow.Edit {
		restricted = batch.Essential("--restricted")
	}
	plan := batch.Plan{
		Options: []batch.Option{
			batch.Essential("--tools=" + strings.Join(builtIn, ",")), restricted, batch.Optional("--disable-slash-commands"),
			// The settings have these too, but Claude Code drops that whole file if one of the user's values is wrong.
			batch.Essential(bans.ClaudeArgs(carried.Rules, carried.ProjectHooks)...),
		},
		// These replace the same flags in the agent's args, which CarryClaude has read.
		Last: []string{"--setting-sources=", "--settings", settings},
		Env:  slices.Clone(withoutMemory),
	}
	if d.Copy != nil {
		plan.Env = append(plan.Env, bans.OriginVariable+"="+d.Copy.Origin)
	}
	if err := d.addServers(&plan); err != nil {
		return plan, err
	}
	if d.sandboxed() {
		err = d.addShellEnv(&plan)
	}
	return plan, err
}

func (d *dialect) sandboxed() bool { return d.Request.Allow.Shell && d.Sandbox.Works() }

type permissions struct {
	Allow                 []string `json:"allow,omitempty"`
	Deny                  []string `json:"deny,omitempty"`
	AdditionalDirectories []string `json:"additionalDirectories,omitempty"`
}

type sandboxSettings struct {
	Enabled                  bool `json:"enabled"`
	FailIfUnavailable        bool `json:"failIfUnavailable"`
	AllowUnsandboxedCommands bool `json:"allowUnsandboxedCommands"`
	Filesystem               struct {
		AllowWrite []string `json:"allowWrite"`
		DenyWrite  []string `json:"denyWrite"`
		DenyRead   []string `json:"denyRead,omitempty"`
	} `json:"filesystem"`
	Network struct {
		StrictAllowlist bool `json:"strictAllowlist"`
	} `json:"network"`
	Credentials json.RawMessage `json:"credentials,omitempty"`
}

// settings holds the allow rules together with the sandbox, so that neither can apply without the other.
func (d *dialect) settings(carried bans.ClaudeCarried, granted []string) map[string]any {
	rules := permissions{Deny: carried.Rules}
	rules.Allow = slices.DeleteFunc(slices.Clone(granted), func(tool string) bool { return slices.Contains(tools.Edit, tool) })
	if grant.Writes(d.Call) {
		rules.AdditionalDirectories = []string{d.Copy.Root}
	}
	if d.Request.Allow.Edit {
		// A rule for Edit covers every tool that writes.
		rules.Allow = append(rules.Allow, bans.ClaudeRule("Edit", filepath.Join(d.Copy.Root, "**")))
	}
	settings := carried.Other
	settings["permissions"], settings["hooks"] = rules, carried.Hooks
	if d.sandboxed() {
		sandbox := sandboxSettings{Enabled: true, FailIfUnavailable: true, Credentials: carried.Credentials}
		sandbox.Network.StrictAllowlist = true
		sandbox.Filesystem.AllowWrite = []string{d.Copy.Root, d.Copy.Cache}
		sandbox.Filesystem.DenyRead = carried.DenyRead
		// Claude Code would let commands write the two folders of logs.
		sandbox.Filesystem.DenyWrite = append([]string{filepath.Join(d.Copy.Root, ".git"), "~/.npm/_logs", "~/.claude/debug"}, carried.DenyWrite...)
		settings["sandbox"] = sandbox
	}
	return settings
}

func (d *dialect) addServers(plan *batch.Plan) error {
	servers, err := grant.Servers(d.Call)
	if err != nil || servers == nil {
		return err
	}
	type entry struct {
		Type string `json:"type"`
		driver.MCPServer
	}
	entries := map[string]entry{}
	for _, server := range servers {
		transport := "stdio"
		if server.URL != "" {
			transport = "http"
		}
		entries[server.Name] = entry{transport, server.MCPServer}
	}
	path, err := d.writeJSON("mcp.json", map[string]any{"mcpServers": entries})
	plan.Options = append(plan.Options, batch.Essential("--mcp-config="+path))
	return err
}

// addShellEnv uses a script that Claude Code reads before each command, and not before a hook or a server.
func (d *dialect) addShellEnv(plan *batch.Plan) error {
	pairs, err := grant.ShellEnv(d.Call)
	if err != nil {
		return err
	}
	script := []byte("unset " + bans.OriginVariable + "\n")
	for _, pair := range pairs {
		script = append(script, "export "+bans.ShellQuote(pair)+"\n"...)
	}
	path, err := d.ScratchFile("env.sh", script)
	// Commands can write a folder in Claude Code's temporary one, which the user's other sessions would share.
	plan.Env = append(plan.Env, "CLAUDE_ENV_FILE="+path, "CLAUDE_CODE_TMPDIR="+filepath.Dir(path))
	return err
}

// writeJSON keeps settings off the command line, since they can hold secrets.
func (d *dialect) writeJSON(name string, value any) (string, error) {
	content, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return d.ScratchFile(name, content)
}
