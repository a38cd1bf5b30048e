package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
)

// OpenCodeAgent is the agent that we give OpenCode.
const OpenCodeAgent = "palabre"

var openCodeReadingTools = []string{"read", "grep", "glob"}

// OpenCode returns the setting of an OpenCode that only reads. Our agent inherits OpenCode's own
// rules and the user's, and adds only denials: the last rule that matches wins, so any "allow" would lift a ban.
func OpenCode(c *call.Call) (Setting, error) {
	cmd := c.Command()
	s, project := Setting{Dir: c.Request.Dir}, readOpenCodeProject(cmd)
	var rules []string
	for _, pattern := range allBut(openCodeReadingTools) {
		rules = append(rules, member(pattern, "deny"))
	}
	for tool, patterns := range openCodeBans(cmd, project) {
		denied := map[string]string{}
		for _, pattern := range patterns {
			// In a config, {file:path} stands for that file's content.
			denied[strings.ReplaceAll(pattern, "{", "?")] = "deny"
		}
		rules = append(rules, member(tool, denied))
	}
	// No flag stops OpenCode from running a project's plugins, so it reads such a project from outside.
	if project.hasPlugins {
		if err := s.useEmptyDir(c, cmd.Folders()[0]); err != nil {
			return s, err
		}
		rules = append(rules, member("external_directory", map[string]string{filepath.Join(cmd.Folders()[0], "*"): "allow"}))
	}
	config, err := withOwnAgent(cmd.Getenv("OPENCODE_CONFIG_CONTENT"), "{"+strings.Join(rules, ",")+"}")
	if err != nil {
		return s, c.Fail(driver.KindSpawnFailed, driver.Details{Command: c.Config.Command},
			"cannot be kept read-only: OPENCODE_CONFIG_CONTENT is not a JSON object (%v); fix or unset it", err)
	}
	// Variables, not flags: a release that lacks one ignores it.
	s.Env = []string{
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_CONFIG_CONTENT=" + config, "OPENCODE_PRINT_LOGS=1", "OPENCODE_LOG_LEVEL=ERROR",
		// This restricts the other agents, in case one of the user's plugins chooses one.
		"OPENCODE_PERMISSION=" + cmp.Or(cmd.Getenv("OPENCODE_PERMISSION"), `{"edit":"deny","bash":"deny","task":"deny"}`),
	}
	return s, nil
}

// OpenCodeWarnings serves driver.Warner.
func OpenCodeWarnings(c *call.Call) []string {
	project := readOpenCodeProject(c.Command())
	warnings := slices.Concat(RiskyArgs(c, "opencode"), WithheldTools(c, project.withheld, "move that to your own config folder, or give it the files as context"))
	for _, path := range project.gateways {
		warnings = append(warnings, NotUsed(c, path, "move that to your own opencode.json"))
	}
	return warnings
}

func member(key string, value any) string {
	data, _ := json.Marshal(map[string]any{key: value}) // strings always encode
	return string(data[1 : len(data)-1])
}

// allBut returns wildcards that match every tool name except the given ones, which must have the same length.
// OpenCode's patterns have only * and ?, and no way to say "not".
func allBut(names []string) []string {
	length := len(names[0])
	patterns := []string{strings.Repeat("?", length+1) + "*"}
	for at := range length {
		if at > 0 {
			patterns = append(patterns, strings.Repeat("?", at))
		}
		for _, name := range names {
			for _, r := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-" {
				// On Windows, a pattern matches without regard to case.
				start := name[:at] + string(r)
				if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, strings.ToLower(start)) }) {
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

// withOwnAgent adds an agent to an inline config and makes it the default,
// since the permissions that a user gives the stock agents outrank all others.
func withOwnAgent(inline, rules string) (string, error) {
	var config map[string]json.RawMessage
	if err := json.Unmarshal(jsonc.ToJSON([]byte(cmp.Or(inline, "{}"))), &config); err != nil {
		return "", err
	}
	// Making a title would be a second paid call. A rule that asks is refused, and would end the turn without a reply.
	own := fmt.Sprintf(`{"default_agent":%q,"share":"disabled","experimental":{"continue_loop_on_deny":true},`+
		`"agent":{"title":{"disable":true},%[1]q:{"mode":"primary","permission":%s}}}`, OpenCodeAgent, rules)
	if err := json.Unmarshal([]byte(own), &config); err != nil {
		return "", err
	}
	merged, err := json.Marshal(config)
	return string(merged), err
}
