package bans

import (
	"cmp"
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

type claudeSettings struct {
	Permissions     struct{ Deny, Ask []string }
	Hooks           struct{ PreToolUse, UserPromptSubmit []Hook }
	DisableAllHooks bool
	EnabledPlugins  map[string]any
	Env             map[string]any
	APIKeyHelper    string
}

// OfClaude reads the settings that apply to the program.
func OfClaude(cmd proc.Command) (c Claude) {
	home, _ := os.UserHomeDir() // without one, Claude Code has no settings there either
	own := cmp.Or(cmd.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	ownFile := filepath.Join(own, "settings.json")
	user := ReadJSON[claudeSettings](ownFile)
	if !user.DisableAllHooks {
		c.OwnHooks = slices.Concat(user.guards(ownFile), user.pluginGuards(own))
	}
	for _, path := range claudeProjectFiles(cmd) {
		if sameFile(path, ownFile) {
			continue
		}
		project := ReadJSON[claudeSettings](path)
		for _, rule := range slices.Concat(project.Permissions.Deny, project.Permissions.Ask) {
			c.Rules = append(c.Rules, asArgument(rule))
		}
		c.ProjectHooks = slices.Concat(c.ProjectHooks, project.guards(path), project.pluginGuards(own))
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

func (s claudeSettings) guards(path string) (all []Withheld) {
	if tools := Guarded(s.Hooks.PreToolUse, ClaudeTools); len(tools) > 0 {
		all = append(all, Withheld{path, tools})
	}
	if len(s.Hooks.UserPromptSubmit) > 0 {
		all = append(all, Withheld{File: path})
	}
	return all
}

func (s claudeSettings) pluginGuards(own string) (all []Withheld) {
	if len(s.EnabledPlugins) == 0 {
		return nil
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
				all = append(all, ReadJSON[claudeSettings](path).guards(path)...)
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
		args = append(args, "--disallowedTools="+rule)
	}
	return args
}
