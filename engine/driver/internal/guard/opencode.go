package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
)

// openCodeRules are OpenCode's permissions, open for one more member. The last rule that matches wins.
const openCodeRules = `{"*":"deny","read":"allow","grep":"allow","glob":"allow"`

// OpenCode returns the setting of an OpenCode that only reads.
func OpenCode(c *call.Call) (Setting, error) {
	s, rules := Setting{Dir: c.Request.Dir}, openCodeRules+"}"
	// No flag stops OpenCode from running a project's plugins, so it reads such a project from outside.
	if folders := c.Folders(); hasPlugins(folders) {
		if err := s.leave(c, folders[0]); err != nil {
			return s, err
		}
		inside, _ := json.Marshal(filepath.Join(folders[0], "*")) // a string always encodes
		rules = fmt.Sprintf(`%s,"external_directory":{%s:"allow"}}`, openCodeRules, inside)
	}
	config, err := withOwnAgent(call.Getenv(c.Config, "OPENCODE_CONFIG_CONTENT"), rules)
	if err != nil {
		return s, c.Fail(driver.KindSpawnFailed, driver.Details{Command: c.Config.Command},
			"cannot be kept read-only: OPENCODE_CONFIG_CONTENT is not a plain JSON object (%v); mend or unset it", err)
	}
	// Variables, not flags: a release that lacks one ignores it.
	s.Env = []string{
		"OPENCODE_PURE=1", "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_PERMISSION=" + rules, "OPENCODE_CONFIG_CONTENT=" + config,
		"OPENCODE_PRINT_LOGS=1", "OPENCODE_LOG_LEVEL=ERROR",
	}
	return s, nil
}

// withOwnAgent adds an agent to an inline config and makes it the default,
// since the permissions that a user gives the stock agents outrank OPENCODE_PERMISSION.
func withOwnAgent(inline, rules string) (string, error) {
	var config map[string]json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(inline, "{}")), &config); err != nil {
		return "", err
	}
	// Making a title would be a second paid call.
	own := `{"default_agent":"palabre","share":"disabled","agent":{"title":{"disable":true},"palabre":{"mode":"primary","permission":` + rules + `}}}`
	if err := json.Unmarshal([]byte(own), &config); err != nil {
		return "", err
	}
	merged, err := json.Marshal(config)
	return string(merged), err
}

// hasPlugins looks where OpenCode does: in each folder, up to the root of the repository.
func hasPlugins(folders []string) bool {
	for _, dir := range folders {
		own := filepath.Join(dir, ".opencode")
		if exists(own, "plugin") || exists(own, "plugins") {
			return true
		}
		for _, name := range []string{"opencode.json", "opencode.jsonc"} {
			// JSON can spell a key with escapes.
			if Mentions(filepath.Join(dir, name), "plugin", `\u`) || Mentions(filepath.Join(own, name), "plugin", `\u`) {
				return true
			}
		}
		if exists(dir, ".git") {
			break
		}
	}
	return false
}

// OpenCodeLog returns the value of key="value" in a line of OpenCode's log.
func OpenCodeLog(line, key string) string {
	_, rest, _ := strings.Cut(line, " "+key+"=")
	// Where there is no such quoted value, both give "".
	quoted, _ := strconv.QuotedPrefix(rest)
	value, _ := strconv.Unquote(quoted)
	return value
}

// OpenCodeRetry reads a line of the log, the only place where OpenCode tells why it is retrying.
// exhausted is true for a quota or a plan's limit, which it would wait out, even for hours.
func OpenCodeRetry(line string) (cause string, exhausted bool) {
	if OpenCodeLog(line, "message") != "stream error" {
		return "", false
	}
	cause = strings.TrimPrefix(OpenCodeLog(line, "error.error"), "AI_APICallError: ")
	kind, _ := fault.Classify(cause)
	return cause, kind == driver.KindUsageLimit && !fault.Passing(cause)
}
