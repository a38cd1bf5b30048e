package bans

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"palabre/engine/internal/codexrpc"
	"palabre/engine/internal/proc"
)

// Codex says how to start a Codex that only reads, with its user's bans.
type Codex struct {
	// Profile holds the arguments that select a read-only permission profile with the bans in it.
	// When it is empty, the plain read-only sandbox loses none.
	Profile []string
	// KeepRules is true when a rule forbids a command. Profile then keeps the commands that a rule allows inside the sandbox.
	KeepRules bool
	// HasRules is true when there is any file of rules.
	HasRules bool
	// KeepHooks is true when a hook can refuse something. Codex runs only those that the user has approved.
	KeepHooks bool
}

// oldestWithProfiles is the oldest release, 0.140, that was seen to sandbox an allowed command under a profile that denies a path.
const oldestWithProfiles = 140

// codexFolders are those in which Codex looks for its config and its rules, the user's own first.
func codexFolders(cmd proc.Command) []string {
	home, _ := os.UserHomeDir() // without one, Codex has no config there either
	dirs := []string{
		cmp.Or(cmd.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")),
		"/etc/codex", filepath.Join(os.Getenv("ProgramData"), "OpenAI", "Codex"),
	}
	for _, folder := range cmd.Folders() {
		dirs = append(dirs, filepath.Join(folder, ".codex"))
	}
	return dirs
}

// CodexMentions tells whether a config of Codex may hold one of the words. TOML can spell a key with escapes.
func CodexMentions(cmd proc.Command, words ...string) bool {
	// Only the escapes of ASCII letters, so that a path such as C:\Users does not count.
	words = slices.Concat(words, []string{`\u0`, `\U0`, `\x4`, `\x5`, `\x6`, `\x7`})
	return slices.ContainsFunc(codexFolders(cmd), func(dir string) bool {
		return Mentions(filepath.Join(dir, "config.toml"), words...) || Mentions(filepath.Join(dir, "managed_config.toml"), words...)
	})
}

// OfCodex reads the settings that apply to the program. ownArgs are those that the user adds, and profile
// names the permission profile in use when it is not the config's. Codex is started only if it has one, or forbids a command.
func OfCodex(ctx context.Context, cmd proc.Command, ownArgs []string, profile string) (c Codex, err error) {
	var forbiddingFile string
	refusingHooks := []string{"PreToolUse", "UserPromptSubmit"}
	for _, dir := range codexFolders(cmd) {
		for _, path := range Files(dir, "rules/*") {
			c.HasRules = true
			if Mentions(path, `"forbidden"`, `'forbidden'`, `"prompt"`, `'prompt'`) {
				forbiddingFile = path
			}
		}
		c.KeepHooks = c.KeepHooks || Mentions(filepath.Join(dir, "hooks.json"), refusingHooks...)
	}
	c.KeepHooks = c.KeepHooks || CodexMentions(cmd, refusingHooks...)
	c.KeepRules = forbiddingFile != ""

	for _, name := range FlagValues(ownArgs, "-p", "--profile") {
		if path := filepath.Join(codexFolders(cmd)[0], name+".config.toml"); Mentions(path, "default_permissions", "[permissions") {
			return c, fmt.Errorf("the permissions in %s would be lost; move them to config.toml", path)
		}
	}
	overrides := FlagValues(ownArgs, "-c", "--config")
	if !c.KeepRules && !isCustom(profile) && !CodexMentions(cmd, "default_permissions") && !strings.Contains(strings.Join(overrides, " "), "permissions") {
		return c, nil
	}
	config, err := readCodexConfig(ctx, cmd, overrides)
	if err != nil {
		return c, err
	}
	c.Profile, err = config.readOnly(cmp.Or(profile, config.Default), forbiddingFile)
	return c, err
}

// isCustom tells a user's profile from a built-in one, which denies no path.
func isCustom(profile string) bool { return profile != "" && !strings.HasPrefix(profile, ":") }

type codexConfig struct {
	Default     string `json:"default_permissions"`
	Permissions map[string]struct {
		Extends string
		Roots   map[string]any `json:"workspace_roots"`
		// Filesystem maps a path to its access, or to such a map.
		Filesystem map[string]any
	}
	version string
}

// readCodexConfig asks Codex, which alone knows which of its files count and how they merge.
func readCodexConfig(ctx context.Context, cmd proc.Command, overrides []string) (codexConfig, error) {
	cmd.Args = slices.Concat(cmd.Args, []string{"app-server", "-c", "features.plugins=false", "-c", "features.apps=false"})
	for _, override := range overrides {
		cmd.Args = append(cmd.Args, "-c", override)
	}
	var result struct{ Config codexConfig }
	dir, _ := filepath.Abs(cmd.Dir) // starting Codex reports a folder that is gone
	answer, err := codexrpc.Call(ctx, cmd, "config/read", map[string]string{"cwd": dir})
	if err == nil {
		err = json.Unmarshal(answer.Result, &result)
	}
	if err != nil {
		return codexConfig{}, fmt.Errorf("its permissions could not be read (%w); fix its config.toml, or upgrade it", err)
	}
	result.Config.version = answer.Version
	return result.Config, nil
}

// readOnly returns the arguments for a copy of a profile that writes nowhere and has no network.
// It also denies the path rules, if any: once a path is denied, Codex lets no command out of its sandbox.
func (c codexConfig) readOnly(profile, rules string) ([]string, error) {
	if !isCustom(profile) && rules == "" {
		return nil, nil
	}
	var major, minor int
	if _, err := fmt.Sscanf(c.version, "%d.%d", &major, &minor); err != nil || major == 0 && minor < oldestWithProfiles {
		return nil, fmt.Errorf("its release %q cannot be read-only and keep your rules too; upgrade it", c.version)
	}
	filesystem, roots, name := map[string]any{}, map[string]any{}, profile
	for seen := map[string]bool{}; isCustom(name); name = c.Permissions[name].Extends {
		own, known := c.Permissions[name]
		if !known || seen[name] {
			return nil, fmt.Errorf("its permission profile %q is not defined in a config.toml, so its bans would be lost; define it there", name)
		}
		seen[name] = true
		inherit(filesystem, own.Filesystem)
		inherit(roots, own.Roots)
	}
	if rules != "" {
		filesystem[rules] = "deny"
	}
	table := map[string]any{"filesystem": filesystem, "workspace_roots": roots}
	// A profile that extends nothing reads only what it lists.
	if name != "" || profile == "" {
		table["extends"] = ":read-only"
	}
	// The name is random, so that no config file can add to this profile.
	name = "palabre-" + strings.ToLower(rand.Text()[:8])
	return []string{"-c", "default_permissions=" + name, "-c", "permissions." + name + "=" + toTOML(table)}, nil
}

// inherit copies the entries that a profile does not have itself, with reading in place of writing.
func inherit(into, from map[string]any) {
	for key, value := range from {
		nested, isTable := value.(map[string]any)
		if _, has := into[key]; !has && value != nil {
			switch {
			case isTable:
				into[key] = map[string]any{}
			case value == "write":
				into[key] = "read"
			default:
				into[key] = value
			}
		}
		if own, ok := into[key].(map[string]any); ok {
			inherit(own, nested)
		}
	}
}

func toTOML(value any) string {
	switch v := value.(type) {
	case string:
		return TOMLString(v)
	case map[string]any:
		var entries []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			entries = append(entries, TOMLString(key)+"="+toTOML(v[key]))
		}
		return "{" + strings.Join(entries, ",") + "}"
	}
	return fmt.Sprint(value)
}

// TOMLString avoids double quotes where it can, since they do not pass a Windows shell wrapper.
func TOMLString(s string) string {
	if strings.ContainsAny(s, "'\r\n") {
		return strconv.Quote(s)
	}
	return "'" + s + "'"
}
