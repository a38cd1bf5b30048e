package guard

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/internal/bans"
)

// openCodeTools are the names in OpenCode's rules. That of edit covers every tool that writes.
var openCodeTools = grant.Tools{
	Edit: []string{"edit"}, Shell: []string{"bash"}, Web: []string{"webfetch", "websearch"},
	MCP: func(server string) string { return server + "_*" },
}

// openCodeGrantsConfig is what a call with grants or a workspace adds to OpenCode's config.
type openCodeGrantsConfig struct {
	// A formatter or a language server would run the copy's programs, outside any sandbox.
	Formatter bool                      `json:"formatter"`
	LSP       bool                      `json:"lsp"`
	Snapshot  bool                      `json:"snapshot"`
	MCP       map[string]openCodeServer `json:"mcp"`
	Plugin    []any                     `json:"plugin,omitempty"`
}

// openCodeNoMoves is a plugin. OpenCode checks no edit rule for the place that a patch moves a file to.
const openCodeNoMoves = `export const NoMoves = async () => ({
  "tool.execute.before": async (_, call) => {
    if (/^\s*\*\*\* Move to:/m.test(call.args?.patchText ?? "")) throw new Error("A patch cannot move a file here: add the new file, and delete the old one.")
  },
})
`

// CheckOpenCodeGrants refuses what OpenCode cannot be held to.
func CheckOpenCodeGrants(c *call.Call) error {
	pure := bans.FlagValues(c.Config.Args, "--pure") != nil || slices.Contains([]string{"1", "true"}, strings.ToLower(call.Getenv(c.Config, "OPENCODE_PURE")))
	if c.Request.Allow.Edit && pure {
		return c.Refuse("cannot be given edit, since it would not load the plugin that keeps its patches in the workspace; remove --pure and OPENCODE_PURE")
	}
	return CheckFolderArgs(c, "--dir", "--cwd", "--attach")
}

// openCodeGrants returns the config to lay over the user's inline one.
func openCodeGrants(c *call.Call, inline string) (string, error) {
	servers, err := openCodeServers(c)
	if err != nil {
		return "", err
	}
	config := openCodeGrantsConfig{MCP: servers}
	if c.Request.Allow.Edit {
		path, err := c.ScratchFile("no-moves.js", []byte(openCodeNoMoves))
		if err != nil {
			return "", err
		}
		config.Plugin = call.Decode[openCodeGrantsConfig](jsonc.ToJSON([]byte(inline))).Plugin
		config.Plugin = append(config.Plugin, path)
	}
	encoded, err := json.Marshal(config)
	return string(encoded), err
}

type openCodeServer struct {
	Enabled     bool              `json:"enabled"`
	Type        string            `json:"type,omitempty"`
	Command     []string          `json:"command,omitempty"`
	Environment map[string]string `json:"environment,omitempty"`
	URL         string            `json:"url,omitempty"`
	Headers     map[string]string `json:"headers,omitempty"`
}

// openCodeServers switches on the granted servers, and off the user's own, which would start in the copy.
func openCodeServers(c *call.Call) (map[string]openCodeServer, error) {
	servers := map[string]openCodeServer{}
	for _, config := range readOpenCodeUser(c.Command()).configs {
		for name := range config.MCP {
			servers[name] = openCodeServer{}
		}
	}
	granted, err := grant.Servers(c)
	for _, s := range granted {
		if s.URL != "" {
			servers[s.Name] = openCodeServer{Enabled: true, Type: "remote", URL: s.URL, Headers: s.Headers}
		} else {
			servers[s.Name] = openCodeServer{Enabled: true, Type: "local", Command: append([]string{s.Command}, s.Args...), Environment: s.Env}
		}
	}
	return servers, err
}

// fromTop writes a folder as OpenCode's edit rules do when it runs outside a repository.
func fromTop(dir string) string {
	return strings.TrimPrefix(filepath.ToSlash(dir[len(filepath.VolumeName(dir)):]), "/") + "/"
}

// openCodeEditBans are the patterns that keep edits in the copy. OpenCode compares paths as they are written, and guards no .git.
func openCodeEditBans(root string) []string {
	patterns := []string{"../*", "?:*"}
	// On macOS, each of these is the same folder.
	for name := range strings.FieldsSeq(".git .giT .gIt .gIT .Git .GiT .GIt .GIT") {
		patterns = append(patterns, name, name+"/*", "*/"+name, "*/"+name+"/*")
	}
	for _, link := range unsafeLinks(root) {
		patterns = append(patterns, link, link+"/*", fromTop(root)+link, fromTop(root)+link+"/*")
	}
	return patterns
}

// unsafeLinks lists the symbolic links under root, but for those to one of its own files.
// A node_modules that has any is listed in their place, since it can have thousands.
func unsafeLinks(root string) (links []string) {
	// What cannot be listed cannot be written either.
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink != 0 {
			target := filepath.Join(root, path)
			if info, err := os.Stat(target); err != nil || info.IsDir() || !grant.Editable(root, target) {
				before, _, inModules := strings.Cut(path, "node_modules/")
				if inModules {
					path = before + "node_modules"
				}
				links = append(links, path)
			}
		}
		return nil
	})
	return slices.Compact(links)
}
