package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/internal/fault"
)

// withoutServers returns the arguments that switch off each MCP server. Servers
// run outside the sandbox, and Codex has no switch for all of them.
func (d *dialect) withoutServers(ctx context.Context) ([]string, error) {
	if !d.mayHaveServers() {
		return nil, nil
	}
	var stdout, stderr bytes.Buffer
	// A plugin's servers go with the plugin, and naming one of them would be an error.
	list := d.Command("mcp", "list", "--json", "-c", "features.plugins=false", "-c", "features.apps=false")
	list.Stdout, list.Stderr = &stdout, &stderr
	exit, err := d.Run(ctx, list)
	if err != nil {
		return nil, err
	}
	var servers []struct{ Name string }
	if exit.Code != 0 || json.Unmarshal(stdout.Bytes(), &servers) != nil {
		return nil, d.Fail(driver.KindSpawnFailed, call.ExitDetails(exit, stderr.String()),
			"cannot be kept read-only, since `codex mcp list --json` failed (%s); mend its config.toml, or upgrade it",
			fault.Quote(cmp.Or(stderr.String(), stdout.String())))
	}
	// One table, because a dotted path cannot hold every name.
	var entries []string
	for _, server := range servers {
		entries = append(entries, tomlKey(server.Name)+"={enabled=false}")
	}
	if len(entries) == 0 {
		return nil, nil
	}
	return []string{"-c", "mcp_servers={" + strings.Join(entries, ",") + "}"}, nil
}

// tomlKey avoids double quotes where it can, since they do not pass a Windows shell wrapper.
func tomlKey(name string) string {
	if strings.ContainsAny(name, "'\r\n") {
		return strconv.Quote(name)
	}
	return "'" + name + "'"
}

// mayHaveServers spares most users the start of a second process for each call.
func (d *dialect) mayHaveServers() bool {
	for _, dir := range d.configFolders() {
		for _, name := range []string{"config.toml", "managed_config.toml"} {
			// TOML can spell a key with escapes.
			if guard.Mentions(filepath.Join(dir, name), "mcp_servers", `\u`, `\U`, `\x`) {
				return true
			}
		}
	}
	return false
}

// withoutRules keeps a command that a rule allows from running outside the sandbox.
// A release that lacks the flag is safe only while there are no rules.
func (d *dialect) withoutRules() batch.Option {
	const flag = "--ignore-rules"
	for _, dir := range d.configFolders() {
		if rules, _ := os.ReadDir(filepath.Join(dir, "rules")); len(rules) > 0 {
			return batch.Essential(flag)
		}
	}
	return batch.Optional(flag)
}

func (d *dialect) configFolders() []string {
	home, _ := os.UserHomeDir() // without one, Codex has no config there either
	dirs := []string{
		cmp.Or(call.Getenv(d.Config, "CODEX_HOME"), filepath.Join(home, ".codex")),
		"/etc/codex", filepath.Join(os.Getenv("ProgramData"), "OpenAI", "Codex"),
	}
	for _, folder := range d.Folders() {
		dirs = append(dirs, filepath.Join(folder, ".codex"))
	}
	return dirs
}
