package bans

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/internal/proc"
)

// ClaudeTools are the tools that Claude Code reads with.
var ClaudeTools = []string{"Read", "Glob", "Grep"}

// Claude is what Claude Code's settings forbid, and would be lost with --safe-mode and --setting-sources=user.
type Claude struct {
	// Rules are the project's deny rules, and its ask rules, which nobody is there to answer.
	Rules []string
	// OwnHooks are those of the user and their plugins that guard a reading tool or the prompt. ProjectHooks are the project's.
	// One without Tools guards the prompt.
	OwnHooks, ProjectHooks []Withheld
	// Gateways are the project's files that choose another server or account.
	Gateways []string
}

// ClaudeHooks are those that can refuse something.
type ClaudeHooks struct {
	PreToolUse       []Hook `json:",omitempty"`
	UserPromptSubmit []Hook `json:",omitempty"`
}

type claudeSettings struct {
	Permissions     struct{ Deny, Ask []string }
	Hooks           ClaudeHooks
	DisableAllHooks bool
	EnabledPlugins  map[string]any
	Env             map[string]any
	APIKeyHelper    string
	Sandbox         struct {
		Filesystem  struct{ DenyRead, DenyWrite []string }
		Credentials json.RawMessage
	}
}

// claudeFolder holds the user's own settings.
func claudeFolder(cmd proc.Command) string {
	home, _ := os.UserHomeDir() // without one, Claude Code has no settings there either
	return cmp.Or(cmd.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

// OfClaude reads the settings that apply to the program.
func OfClaude(cmd proc.Command) (c Claude) {
	own := claudeFolder(cmd)
	ownFile := filepath.Join(own, "settings.json")
	user := ReadJSON[claudeSettings](ownFile)
	if !user.DisableAllHooks {
		c.OwnHooks = user.guards(ownFile, own, ClaudeTools)
	}
	for _, path := range claudeProjectFiles(cmd) {
		if sameFile(path, ownFile) {
			continue
		}
		project := ReadJSON[claudeSettings](path)
		for _, rule := range slices.Concat(project.Permissions.Deny, project.Permissions.Ask) {
			c.Rules = append(c.Rules, strings.TrimSpace(rule))
		}
		c.ProjectHooks = append(c.ProjectHooks, project.guards(path, own, ClaudeTools)...)
		if project.choosesServer() {
			c.Gateways = append(c.Gateways, path)
		}
	}
	return c
}

// claudeProjectFiles are those of the working folder, and of the repository's root.
func claudeProjectFiles(cmd proc.Command) (paths []string) {
	for i, dir := range ProjectFolders(cmd) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); i == 0 || err == nil {
			paths = append(paths, filepath.Join(dir, ".claude", "settings.json"), filepath.Join(dir, ".claude", "settings.local.json"))
		}
	}
	return paths
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// A hookFile holds hooks. pluginRoot is empty unless it is a plugin's.
type hookFile struct {
	path, pluginRoot string
	ClaudeHooks
}

// guards returns the files with a hook for one of the tools or for the prompt.
func (s claudeSettings) guards(path, own string, tools []string) (all []Withheld) {
	for _, file := range s.hookFiles(path, own) {
		if guarded := Guarded(file.PreToolUse, tools); len(guarded) > 0 {
			all = append(all, Withheld{file.path, guarded})
		}
		if len(file.UserPromptSubmit) > 0 {
			all = append(all, Withheld{File: file.path})
		}
	}
	return all
}

// hookFiles returns the settings' own hooks, and those of the plugins that they enable.
func (s claudeSettings) hookFiles(path, own string) []hookFile {
	all := []hookFile{{path: path, ClaudeHooks: s.Hooks}}
	if len(s.EnabledPlugins) == 0 {
		return all
	}
	installed := ReadJSON[struct {
		Plugins map[string][]struct{ InstallPath string }
	}](filepath.Join(own, "plugins", "installed_plugins.json")).Plugins
	for _, name := range slices.Sorted(maps.Keys(s.EnabledPlugins)) {
		if s.EnabledPlugins[name] == false {
			continue
		}
		for _, plugin := range installed[name] {
			for _, file := range []string{"hooks/hooks.json", ".claude-plugin/plugin.json"} {
				path := filepath.Join(plugin.InstallPath, file)
				all = append(all, hookFile{path, plugin.InstallPath, ReadJSON[claudeSettings](path).Hooks})
			}
		}
	}
	return all
}

func (s claudeSettings) choosesServer() bool {
	for name := range s.Env {
		isClaudeVariable := strings.HasPrefix(name, "ANTHROPIC_") || strings.HasPrefix(name, "CLAUDE_")
		if !isClaudeVariable || strings.HasSuffix(name, "_TOKENS") {
			continue
		}
		for _, part := range []string{"BASE_URL", "API_KEY", "_TOKEN", "CUSTOM_HEADERS", "CLAUDE_CODE_USE_"} {
			if strings.Contains(name, part) {
				return true
			}
		}
	}
	return s.APIKeyHelper != ""
}

// asArgument widens the parentheses inside a rule to a wildcard: on the command line, the first ) would end the rule.
func asArgument(rule string) string {
	tool, pattern, hasPattern := strings.Cut(strings.TrimSpace(rule), "(")
	if !hasPattern {
		return tool
	}
	return tool + "(" + strings.NewReplacer(`\(`, "*", `\)`, "*", "(", "*", ")", "*").Replace(strings.TrimSuffix(pattern, ")")) + ")"
}

// ClaudeArgs deny the rules, and the tools that are withheld.
func ClaudeArgs(rules []string, withheld []Withheld) (args []string) {
	for _, w := range withheld {
		rules = slices.Concat(rules, w.Tools)
	}
	for _, rule := range slices.Compact(slices.Sorted(slices.Values(rules))) {
		args = append(args, "--disallowedTools="+asArgument(rule))
	}
	return args
}
