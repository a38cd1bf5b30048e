package guard

import (
	"os"
	"path/filepath"
	"strings"

	"palabre/engine/driver/internal/call"
)

// geminiPolicy outranks the user's own rules, which may allow writing.
const geminiPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ["read_file", "read_many_files", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999
`

// Gemini returns the setting of a Gemini CLI that only reads.
// It then takes the folder as untrusted, and runs only with --skip-trust.
func Gemini(c *call.Call) (Setting, error) {
	policy, err := c.ScratchFile("read-only.toml", []byte(geminiPolicy))
	if err != nil {
		return Setting{}, err
	}
	s := Setting{
		Args: []string{"--admin-policy=" + policy, "--extensions=none", "--allowed-mcp-server-names=none"},
		Env: []string{
			// The project's settings, with their hooks, stay unread even where the user trusts the folder.
			"GEMINI_CLI_TRUST_WORKSPACE=false",
			// After a failure, Gemini leaves a report that holds the prompt in the temporary folder.
			"TMPDIR=" + filepath.Dir(policy),
		},
		Dir: c.Request.Dir,
	}
	// Gemini obeys a project's .env, which can send the prompt and the user's key to any address.
	if folders := c.Folders(); projectEnvFile(folders) != "" {
		s.Args = append(s.Args, "--include-directories="+folders[0])
		s.Env = append(s.Env, credentials(c, projectEnvFile(folders))...)
		err = s.leave(c, folders[0])
	}
	return s, err
}

// projectEnvFile returns the file of variables that Gemini would load, unless that is the user's own.
func projectEnvFile(folders []string) string {
	home, _ := os.UserHomeDir() // without one, every file counts as a project's
	for _, dir := range folders {
		for _, path := range []string{filepath.Join(dir, ".gemini", ".env"), filepath.Join(dir, ".env")} {
			switch {
			case !exists(path):
			case dir == home:
				return ""
			default:
				return path
			}
		}
	}
	return ""
}

// credentials are the pairs of an env file that Gemini accepts from a folder that it does not trust.
func credentials(c *call.Call, envFile string) (pairs []string) {
	content, _ := os.ReadFile(envFile) // what we cannot read, Gemini could not either
	for line := range strings.Lines(string(content)) {
		name, value, _ := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		switch name = strings.Trim(name, " \t\ufeff"); name {
		case "GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION":
			value, _, _ = strings.Cut(value, "#")
			if call.Getenv(c.Config, name) == "" {
				pairs = append(pairs, name+"="+strings.Trim(value, " \t\r\n\"'"))
			}
		}
	}
	return pairs
}
