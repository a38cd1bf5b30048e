package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/fault"
)

// An ownServer is an MCP server of Codex's config.
type ownServer struct {
	Name      string
	Transport struct{ URL string }
}

// servers returns the arguments that switch off each MCP server but the granted ones, and the variables that hold
// the secrets of those. Servers run outside the sandbox, and Codex has no switch for all of them.
func (d *dialect) servers(ctx context.Context) (args, env []string, err error) {
	own, err := d.ownServers(ctx)
	if err != nil {
		return nil, nil, err
	}
	granted, err := grant.Servers(d.Call)
	if err != nil {
		return nil, nil, err
	}
	// One table, because a dotted path cannot hold every name.
	table := map[string]any{}
	for _, server := range own {
		table[server.Name] = map[string]any{"enabled": false}
	}
	for i, server := range granted {
		// Codex merges the two entries, which keeps the user's disabled_tools.
		if slices.ContainsFunc(own, func(o ownServer) bool { return o.Name == server.Name && o.Transport.URL != server.URL }) {
			return nil, nil, d.Refuse("cannot be given mcp:%s, since its config.toml has another server of that name; rename one of them", server.Name)
		}
		entry, secrets := serverEntry(server, fmt.Sprintf("PALABRE_MCP_%d_", i))
		table[server.Name], env = entry, append(env, secrets...)
	}
	if len(table) == 0 {
		return nil, nil, nil
	}
	return []string{"-c", "mcp_servers=" + bans.TOML(table)}, env, nil
}

// serverEntry names variables in place of the server's secrets. Those of its headers start with prefix.
func serverEntry(server grant.Server, prefix string) (entry map[string]any, env []string) {
	// The grant is the approval. Unless a server is required, the model is called without waiting for it.
	entry = map[string]any{"enabled": true, "required": true, "default_tools_approval_mode": "approve"}
	if server.URL == "" {
		names := slices.Sorted(maps.Keys(server.Env))
		for _, name := range names {
			env = append(env, name+"="+server.Env[name])
		}
		entry["command"], entry["args"], entry["env_vars"] = server.Command, server.Args, names
		return entry, env
	}
	headers := map[string]any{}
	for name, value := range server.Headers {
		variable := fmt.Sprint(prefix, len(env))
		headers[name], env = variable, append(env, variable+"="+value)
	}
	entry["url"], entry["env_http_headers"] = server.URL, headers
	return entry, env
}

func (d *dialect) ownServers(ctx context.Context) ([]ownServer, error) {
	// For most users, this avoids starting a second process for each call.
	if !bans.CodexMentions(d.Command(), "mcp_servers") {
		return nil, nil
	}
	var stdout, stderr bytes.Buffer
	// A plugin's servers are disabled with the plugin, and naming one of them would be an error.
	list := d.Command("mcp", "list", "--json", "-c", "features.plugins=false", "-c", "features.apps=false")
	list.Args = append(list.Args, d.distrust()...)
	list.Stdout, list.Stderr = &stdout, &stderr
	exit, err := d.Run(ctx, list)
	if err != nil {
		return nil, err
	}
	var servers []ownServer
	if exit.Code != 0 || json.Unmarshal(stdout.Bytes(), &servers) != nil {
		return nil, d.Fail(driver.KindSpawnFailed, call.ExitDetails(exit, stderr.String()),
			"cannot be kept read-only, since `codex mcp list --json` failed (%s); fix its config.toml, or upgrade it",
			fault.Quote(cmp.Or(stderr.String(), stdout.String())))
	}
	return servers, nil
}
