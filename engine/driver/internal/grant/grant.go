// Package grant is what the drivers share to give an agent more than reading: the
// checks before a call, the sandbox of its commands, and the MCP servers that it gets.
package grant

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/paths"
)

// Check refuses a server that the config lacks, and a shell that neither the sandbox holds nor the user accepts unconfined.
func Check(c *call.Call, sandbox Sandbox) error {
	known := slices.Sorted(maps.Keys(c.Config.MCPServers))
	for _, name := range c.Request.Allow.MCP {
		if len(known) == 0 {
			return c.Refuse("cannot be given mcp:%s, since the config has no mcpServers; add that server there", name)
		}
		if !slices.Contains(known, name) {
			return c.Refuse("cannot be given mcp:%s, since the config's mcpServers has only %s; add that server, or correct the name", name, strings.Join(known, ", "))
		}
	}
	if Unconfined(c, sandbox) && !c.Config.UnconfinedShell {
		return c.Refuse(`cannot be given a shell, since %s; %s, or set "unconfinedShell": true for this agent to run its commands with all your rights`,
			sandbox.Lack, sandbox.Fix)
	}
	return nil
}

// Unconfined tells whether the call's commands would run outside any sandbox.
func Unconfined(c *call.Call, sandbox Sandbox) bool { return c.Request.Allow.Shell && !sandbox.Works() }

// Writes tells whether the call may change files.
func Writes(c *call.Call) bool { return c.Request.Allow.Edit || c.Request.Allow.Shell }

// Plain tells whether the call only reads, in the user's own folder.
func Plain(c *call.Call) bool { return c.Copy == nil && c.Request.Allow.Names() == nil }

// CheckWorkspace refuses a call that would change the user's own files.
func CheckWorkspace(c *call.Call) error {
	if Writes(c) && c.Copy == nil {
		return c.Refuse("cannot edit or run commands outside a workspace; give the mode one")
	}
	return nil
}

// CheckWithheld refuses a call that would lack one of the tools that it was granted, rather than pay for it.
func CheckWithheld(c *call.Call, all []bans.Withheld, granted []string, hint string) error {
	for _, w := range all {
		for _, tool := range w.Tools {
			if slices.Contains(granted, tool) {
				return c.Refuse("cannot be given %s, since %s guards it in a way that palabre does not run; %s", tool, w.File, hint)
			}
		}
	}
	return nil
}

// Tools names a CLI's tools for each grant.
type Tools struct {
	Edit, Shell, Web []string
	// MCP, when not nil, gives the name that stands for all the tools of a server.
	MCP func(server string) string
}

// Granted returns the tools that the call gets besides those that read.
func (t Tools) Granted(c *call.Call) (tools []string) {
	allow := c.Request.Allow
	if allow.Edit {
		tools = append(tools, t.Edit...)
	}
	if allow.Shell {
		tools = append(tools, t.Shell...)
	}
	if allow.Web {
		tools = append(tools, t.Web...)
	}
	if t.MCP != nil {
		for _, server := range allow.MCP {
			tools = append(tools, t.MCP(server))
		}
	}
	return tools
}

// Editable tells whether a write to an absolute path lands under root, and outside any .git.
func Editable(root, path string) bool {
	// After a link, .. leads elsewhere than it reads.
	if slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") {
		return false
	}
	target := paths.Real(path)
	rest, inside := paths.Below(root, target)
	// Only a link whose target does not exist yet is left unresolved.
	_, err := os.Readlink(target)
	return inside && err != nil && !slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(rest)), "/"), ".git")
}
