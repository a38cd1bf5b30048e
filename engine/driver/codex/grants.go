package codex

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"strings"

	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/paths"
)

// probe has Codex start its sandbox, since it brings a bubblewrap of its own. No model is called.
func probe(ctx context.Context, c *call.Call) grant.Sandbox {
	if runtime.GOOS == "windows" {
		return grant.OnWindows
	}
	try := func(network string, args ...string) (string, grant.Sandbox) {
		cmd := c.Command("sandbox", "-c", "permissions.palabre-probe={extends=':read-only',network="+network+"}", "-P", "palabre-probe")
		cmd.Args = append(cmd.Args, args...)
		cmd.Dir = c.AtOrigin().Dir
		return grant.Try(ctx, cmd)
	}
	// The proxy is experimental, so it is used only when it is seen to take commands off this
	// machine's network, and when the user has not configured it, perhaps with hosts to allow.
	const namespace = "/proc/self/ns/net"
	if own, err := os.Readlink(namespace); err == nil && !bans.CodexMentions(c.AtOrigin(), bans.CodexProxy) {
		theirs, sandbox := try(bans.CodexLoopback, "--enable", bans.CodexProxy, "--", "readlink", namespace)
		if sandbox.Works() && strings.HasPrefix(theirs, "net:") && theirs != own {
			return grant.Sandbox{Loopback: true}
		}
	}
	_, sandbox := try("{enabled=false}", "--", "/bin/sh", "-c", ":")
	if !sandbox.Works() {
		sandbox.Fix = "upgrade it, or " + sandbox.Fix
	}
	return sandbox
}

func checkGrants(c *call.Call, sandbox grant.Sandbox) error {
	if allow := c.Request.Allow; allow.Edit && !allow.Shell && !sandbox.Works() {
		return c.Refuse("cannot be given edit, since only its sandbox holds its edits and %s; %s", sandbox.Lack, sandbox.Fix)
	}
	return guard.CheckFolderArgs(c, "--add-dir", "--cd", "-C", "--worktree")
}

// readBans reads the user's bans, and refuses a call that would lose one.
func (d *dialect) readBans(ctx context.Context) (bans.Codex, error) {
	allow := d.Request.Allow
	access := bans.CodexAccess{Copy: d.Copy, Write: grant.Writes(d.Call), Loopback: allow.Shell && d.Sandbox.Loopback, Web: allow.Web}
	banned, err := access.Bans(ctx, d.AtOrigin(), d.Config.Args, "")
	switch {
	case err != nil && access.Write:
		return banned, cmp.Or(d.Interrupted(ctx), d.Refuse("cannot be held to its grants: %v", err))
	case err != nil:
		return banned, cmp.Or(d.Interrupted(ctx), d.Refuse("cannot be kept read-only: %v", err))
	case banned.WebSearch == "disabled" && allow.Web:
		return banned, d.Refuse(`cannot be given web, since its config.toml has web_search = "disabled"; remove that, or seat another agent`)
	case banned.HasProfile && grant.Unconfined(d.Call, d.Sandbox):
		return banned, d.Refuse("would lose the bans of your permission profile, since %s; %s", d.Sandbox.Lack, d.Sandbox.Fix)
	}
	return banned, nil
}

// distrust keeps Codex from loading a copy's .codex folder, which an agent may have written.
// That costs it AGENTS.md, so it is done only where there is such a folder.
func (d *dialect) distrust() []string {
	if d.Copy == nil {
		return nil
	}
	projects, found := map[string]any{}, false
	for _, dir := range d.Command().Folders() {
		if _, inside := paths.Below(d.Copy.Root, dir); inside {
			projects[dir] = map[string]any{"trust_level": "untrusted"}
			found = found || len(bans.Files(dir, ".codex/*")) > 0
		}
	}
	if !found {
		return nil
	}
	return []string{"-c", "projects=" + bans.TOML(projects)}
}

// webSearch is never left to Codex, whose default is to offer it.
func (d *dialect) webSearch(banned bans.Codex) []string {
	mode := "disabled"
	if d.Request.Allow.Web {
		mode = cmp.Or(banned.WebSearch, "live")
	}
	return []string{"-c", "web_search=" + mode}
}

// commandEnv sets variables for the agent's commands alone. It blanks the hidden ones, which are for MCP servers.
func (d *dialect) commandEnv(hidden []string) ([]string, error) {
	set := map[string]any{}
	for _, pair := range hidden {
		name, _, _ := strings.Cut(pair, "=")
		set[name] = ""
	}
	if grant.Writes(d.Call) && d.Sandbox.Works() {
		pairs, err := grant.ShellEnv(d.Call)
		if err != nil {
			return nil, err
		}
		for _, pair := range pairs {
			name, value, _ := strings.Cut(pair, "=")
			set[name] = value
		}
	}
	if len(set) == 0 {
		return nil, nil
	}
	return []string{"-c", "shell_environment_policy.set=" + bans.TOML(set)}, nil
}
