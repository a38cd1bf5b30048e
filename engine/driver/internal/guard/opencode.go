package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
)

// A Setting is where and how to start an agent.
type Setting struct {
	Env []string
	Dir string
	// Preface goes before the prompt.
	Preface string
}

// openCodeRules are OpenCode's permissions, open for one more member. The last rule that matches wins.
const openCodeRules = `{"*":"deny","read":"allow","grep":"allow","glob":"allow"`

// OpenCode returns the setting of an OpenCode that only reads.
func OpenCode(c *call.Call) (Setting, error) {
	s, rules := Setting{Dir: c.Request.Dir}, openCodeRules+"}"
	// No flag stops OpenCode from running a project's plugins, so it reads such a project from outside.
	if folders := c.Folders(); hasPlugins(folders) {
		var err error
		if s.Dir, err = c.Scratch(); err != nil {
			return s, err
		}
		inside, _ := json.Marshal(filepath.Join(folders[0], "*")) // a string always encodes
		rules = fmt.Sprintf(`%s,"external_directory":{%s:"allow"}}`, openCodeRules, inside)
		s.Preface = fmt.Sprintf("The project is in %s, not in your working directory: give your tools absolute paths.\n\n", folders[0])
	}
	config, err := withOwnAgent(call.Getenv(c.Config, "OPENCODE_CONFIG_CONTENT"), rules)
	if err != nil {
		return s, c.Fail(driver.KindSpawnFailed, driver.Details{Command: c.Config.Command},
			"cannot be kept read-only: OPENCODE_CONFIG_CONTENT is not a plain JSON object (%v); mend or unset it", err)
	}
	s.Env = []string{"OPENCODE_PURE=1", "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_PERMISSION=" + rules, "OPENCODE_CONFIG_CONTENT=" + config}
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

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
