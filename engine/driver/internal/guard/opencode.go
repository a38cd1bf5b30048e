package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
)

// OpenCodeAgent is the agent that we give OpenCode.
const OpenCodeAgent = "palabre"

var openCodeReadingTools = []string{"read", "grep", "glob"}

// OpenCode returns the setting of an OpenCode that only reads, or does what it is granted. Our agent inherits
// OpenCode's own rules and the user's, and adds denials: the last rule that matches wins, so an "allow" would lift a ban.
func OpenCode(c *call.Call) (Setting, error) {
	cmd, granted := c.Command(), openCodeTools.Granted(c)
	tools := slices.Concat(openCodeReadingTools, granted)
	s, project := Setting{Dir: c.Request.Dir}, readOpenCodeProject(c.AtOrigin(), tools)
	if err := grant.CheckWithheld(c, project.withheld, granted, "move that to your own config folder, or seat another agent"); err != nil {
		return s, err
	}
	if c.Copy != nil {
		project.hasPlugins = readOpenCodeProject(cmd, nil).hasPlugins
	}
	// No flag stops OpenCode from running a project's plugins, so it works on such a project from outside.
	if project.hasPlugins {
		if err := s.useEmptyDir(c, cmd.Folders()[0]); err != nil {
			return s, err
		}
	}
	inline, own := cmd.Getenv("OPENCODE_CONFIG_CONTENT"), []string{ownAgent(openCodeRules(c, project, tools))}
	if !grant.Plain(c) {
		more, err := openCodeGrants(c, inline)
		if err != nil {
			return s, err
		}
		own = append(own, more)
	}
	config, err := overlay(inline, own)
	if err != nil {
		return s, c.Refuse("cannot be kept read-only: OPENCODE_CONFIG_CONTENT is not a JSON object (%v); fix or unset it", err)
	}
	// This restricts the other agents, in case one of the user's plugins chooses one.
	others := slices.DeleteFunc([]string{"edit", "bash", "task"}, func(tool string) bool { return slices.Contains(granted, tool) })
	// Variables, not flags: a release that lacks one ignores it.
	s.Env = []string{
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_CONFIG_CONTENT=" + config, "OPENCODE_PRINT_LOGS=1", "OPENCODE_LOG_LEVEL=ERROR",
		"OPENCODE_PERMISSION=" + cmp.Or(cmd.Getenv("OPENCODE_PERMISSION"), object(denials(others))),
	}
	return s, nil
}

// openCodeRules returns our agent's rules, in order.
func openCodeRules(c *call.Call, project openCodeProject, tools []string) []string {
	rules, banned := denials(allBut(tools)), openCodeBans(c.Command(), project, tools)
	if c.Request.Allow.Edit {
		banned["edit"] = append(banned["edit"], openCodeEditBans(c.Copy.Root)...)
	}
	for _, tool := range slices.Sorted(maps.Keys(banned)) {
		patterns := denials(banned[tool])
		// From outside, its own folder must be denied too. That takes an "allow", which the user's bans then follow.
		if tool == "edit" && project.hasPlugins && !slices.Contains(banned[tool], "*") {
			patterns = slices.Concat([]string{member("*", `"deny"`), member(fromTop(c.Copy.Root)+"*", `"allow"`)}, patterns)
		}
		rules = append(rules, member(tool, object(patterns)))
	}
	if project.hasPlugins {
		reach := c.Command().Folders()[0]
		if grant.Writes(c) {
			reach = c.Copy.Root
		}
		rules = append(rules, member("external_directory", object([]string{member(filepath.Join(reach, "*"), `"allow"`)})))
	}
	return rules
}

// OpenCodeWarnings serves driver.Warner.
func OpenCodeWarnings(c *call.Call) []string {
	project := readOpenCodeProject(c.Command(), openCodeReadingTools)
	warnings := slices.Concat(RiskyArgs(c, "opencode"), WithheldTools(c, project.withheld, "move that to your own config folder, or give it the files as context"))
	for _, path := range project.gateways {
		warnings = append(warnings, NotUsed(c, path, "move that to your own opencode.json"))
	}
	return warnings
}

// member and object write JSON whose keys keep their order.
func member(key, value string) string {
	quoted, _ := json.Marshal(key) // strings always encode
	return string(quoted) + ":" + value
}

func object(members []string) string { return "{" + strings.Join(members, ",") + "}" }

func denials(patterns []string) (members []string) {
	for _, pattern := range patterns {
		// In a config, {file:path} stands for that file's content.
		members = append(members, member(strings.ReplaceAll(pattern, "{", "?"), `"deny"`))
	}
	return members
}

// allBut returns wildcards that match every tool name except the given ones, which may end with *.
// OpenCode's patterns have only * and ?, and no way to say "not".
func allBut(names []string) []string {
	var patterns []string
	// begins tells whether a name that is kept can begin so. On Windows, a pattern matches without regard to case.
	begins := func(start string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			name, start := strings.ToLower(name), strings.ToLower(start)
			prefix, open := strings.CutSuffix(name, "*")
			return strings.HasPrefix(name, start) || open && strings.HasPrefix(start, prefix)
		})
	}
	// This also covers names with other characters than those below.
	if !slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "*") }) {
		longest := slices.MaxFunc(names, func(a, b string) int { return len(a) - len(b) })
		patterns = append(patterns, strings.Repeat("?", len(longest)+1)+"*")
	}
	for _, name := range names {
		for at := range len(name) {
			if start := name[:at]; start != "" && !slices.Contains(names, start) {
				patterns = append(patterns, start)
			}
		}
		for at := range len(strings.TrimSuffix(name, "*")) + 1 {
			for _, r := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-" {
				if start := name[:at] + string(r); !begins(start) {
					patterns = append(patterns, start+"*")
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(patterns)))
}

// useEmptyDir starts the agent in an empty folder, so that it does not load the project's code.
// The folder is always the same, since agents keep records for each one that they have seen.
func (s *Setting) useEmptyDir(c *call.Call, project string) error {
	s.Preface = fmt.Sprintf("The project is in %s, not in your working directory: give your tools absolute paths.\n\n", project)
	cache, err := os.UserCacheDir()
	s.Dir = filepath.Join(cache, "palabre", "empty")
	if err != nil || os.MkdirAll(s.Dir, 0o700) != nil {
		s.Dir, err = c.Scratch()
	}
	return err
}

// ownAgent is a config that adds our agent and makes it the default, since the permissions that a user gives the stock agents outrank all others.
func ownAgent(rules []string) string {
	// Making a title would be a second paid call. A rule that asks is refused, and would end the turn without a reply.
	return fmt.Sprintf(`{"default_agent":%q,"share":"disabled","experimental":{"continue_loop_on_deny":true},`+
		`"agent":{"title":{"disable":true},%[1]q:{"mode":"primary","permission":%s}}}`, OpenCodeAgent, object(rules))
}

// overlay replaces keys of the user's inline config by those of our own.
func overlay(inline string, own []string) (string, error) {
	var config map[string]json.RawMessage
	for _, layer := range append([]string{cmp.Or(inline, "{}")}, own...) {
		if err := json.Unmarshal(jsonc.ToJSON([]byte(layer)), &config); err != nil {
			return "", err
		}
	}
	merged, err := json.Marshal(config)
	return string(merged), err
}
