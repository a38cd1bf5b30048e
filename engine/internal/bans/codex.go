package bans

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/internal/codexrpc"
	"palabre/engine/internal/proc"
)

// Codex says how to start Codex with its user's bans.
type Codex struct {
	// Profile holds the arguments that select a permission profile with the bans in it.
	// When it is empty, the plain read-only sandbox loses none.
	Profile []string
	// HasProfile is true when the user has a profile of their own, which only the sandbox enforces.
	HasProfile bool
	// WebSearch is the user's setting of that name, such as "disabled", or empty. It is read for CodexAccess.Web.
	WebSearch string
	// KeepRules is true when a rule forbids a command. Profile then keeps the commands that a rule allows inside the sandbox.
	KeepRules bool
	// HasRules is true when there is any file of rules.
	HasRules bool
	// KeepHooks is true when a hook can refuse something. Codex runs only those that the user has approved.
	KeepHooks bool
}

// CodexAccess is what Codex may do besides reading in its folder. The zero value is nothing.
type CodexAccess struct {
	// Copy is where it works, or nil in the user's checkout.
	Copy *Copy
	// Write lets it write in the Copy and its cache.
	Write bool
	// Loopback lets its commands listen on a loopback of their own.
	Loopback bool
	Web      bool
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

// OfCodex reads the settings that apply to a program that only reads. ownArgs are those that the user adds, and profile
// names the permission profile in use when it is not the config's. Codex is started only if it has one, or forbids a command.
func OfCodex(ctx context.Context, cmd proc.Command, ownArgs []string, profile string) (Codex, error) {
	return CodexAccess{}.Bans(ctx, cmd, ownArgs, profile)
}

var (
	refusingHooks     = []string{"PreToolUse", "UserPromptSubmit"}
	refusingDecisions = []string{`"forbidden"`, `'forbidden'`, `"prompt"`, `'prompt'`}
)

// Bans is OfCodex for a Codex with this access. cmd runs in the user's checkout.
func (a CodexAccess) Bans(ctx context.Context, cmd proc.Command, ownArgs []string, profile string) (c Codex, err error) {
	if err := a.checkProject(cmd); err != nil {
		return c, err
	}
	var forbiddingFile string
	for _, dir := range codexFolders(cmd) {
		for _, path := range Files(dir, "rules/*") {
			c.HasRules = true
			if Mentions(path, refusingDecisions...) {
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
	mayHaveProfile := isCustom(profile) || CodexMentions(cmd, "default_permissions") || strings.Contains(strings.Join(overrides, " "), "permissions")
	mayBanWeb := a.Web && CodexMentions(cmd, "web_search")
	if !c.KeepRules && !mayHaveProfile && !mayBanWeb && !a.Write {
		return c, nil
	}
	config, err := readCodexConfig(ctx, cmd, overrides)
	if err != nil {
		return c, err
	}
	profile = cmp.Or(profile, config.Default)
	c.HasProfile, c.WebSearch = isCustom(profile), config.WebSearch
	c.Profile, err = config.profile(profile, forbiddingFile, a)
	return c, err
}

// checkProject fails for a rule or a hook of the project that can refuse something.
// Codex loads those only from the folder that it works in, and a copy is not trusted with that.
func (a CodexAccess) checkProject(cmd proc.Command) error {
	if a.Copy == nil {
		return nil
	}
	own := codexFolders(cmd)[0]
	for _, folder := range ProjectFolders(cmd) {
		dir := filepath.Join(folder, ".codex")
		for _, path := range Files(dir, "rules/*") {
			isSame := func(ownPath string) bool { return bytes.Equal(Read(ownPath), Read(path)) }
			if Mentions(path, refusingDecisions...) && !slices.ContainsFunc(Files(own, "rules/*.rules"), isSame) {
				return fmt.Errorf("the rules in %s would be lost in a workspace; copy that file into %s", path, filepath.Join(own, "rules"))
			}
		}
		for _, path := range []string{filepath.Join(dir, "hooks.json"), filepath.Join(dir, "config.toml")} {
			if Mentions(path, refusingHooks...) && !sameFile(dir, own) {
				return fmt.Errorf("the hooks in %s would be lost in a workspace; move them to %s, or seat another agent", path, own)
			}
		}
	}
	return nil
}

// isCustom tells a user's profile from a built-in one, which denies no path.
func isCustom(profile string) bool { return profile != "" && !strings.HasPrefix(profile, ":") }

type codexConfig struct {
	Default     string `json:"default_permissions"`
	WebSearch   string `json:"web_search"`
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
