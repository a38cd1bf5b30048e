package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/fault"
)

// withoutServers returns the arguments that switch off each MCP server. Servers
// run outside the sandbox, and Codex has no switch for all of them.
func (d *dialect) withoutServers(ctx context.Context) ([]string, error) {
	// For most users, this avoids starting a second process for each call.
	if !bans.CodexMentions(d.Command(), "mcp_servers") {
		return nil, nil
	}
	var stdout, stderr bytes.Buffer
	// A plugin's servers are disabled with the plugin, and naming one of them would be an error.
	list := d.Command("mcp", "list", "--json", "-c", "features.plugins=false", "-c", "features.apps=false")
	list.Stdout, list.Stderr = &stdout, &stderr
	exit, err := d.Run(ctx, list)
	if err != nil {
		return nil, err
	}
	var servers []struct{ Name string }
	if exit.Code != 0 || json.Unmarshal(stdout.Bytes(), &servers) != nil {
		return nil, d.Fail(driver.KindSpawnFailed, call.ExitDetails(exit, stderr.String()),
			"cannot be kept read-only, since `codex mcp list --json` failed (%s); fix its config.toml, or upgrade it",
			fault.Quote(cmp.Or(stderr.String(), stdout.String())))
	}
	// One table, because a dotted path cannot hold every name.
	var entries []string
	for _, server := range servers {
		entries = append(entries, bans.TOMLString(server.Name)+"={enabled=false}")
	}
	if len(entries) == 0 {
		return nil, nil
	}
	return []string{"-c", "mcp_servers={" + strings.Join(entries, ",") + "}"}, nil
}

// sandbox uses --sandbox only where that loses no ban, since it replaces the user's permission profile.
func sandbox(banned bans.Codex) batch.Option {
	if banned.Profile == nil {
		return batch.Essential("--sandbox", "read-only")
	}
	return batch.Essential(append([]string{"-c", "sandbox_mode=read-only"}, banned.Profile...)...)
}

// rules keeps a command that a rule allows from running outside the sandbox.
// A release that lacks the flag is safe only while there are no rules.
func rules(banned bans.Codex) batch.Option {
	const flag = "--ignore-rules"
	switch {
	case banned.KeepRules:
		return batch.Essential()
	case banned.HasRules:
		return batch.Essential(flag)
	}
	return batch.Optional(flag)
}
