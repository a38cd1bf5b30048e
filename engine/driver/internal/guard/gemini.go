package guard

import "palabre/engine/driver/internal/call"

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

// Gemini returns the flags and the environment of a Gemini CLI that only reads.
// It then takes the folder as untrusted, and runs only with --skip-trust.
func Gemini(c *call.Call) (flags, env []string, err error) {
	policy, err := c.ScratchFile("read-only.toml", []byte(geminiPolicy))
	if err != nil {
		return nil, nil, err
	}
	scratch, err := c.Scratch()
	flags = []string{"--admin-policy=" + policy, "--extensions=none", "--allowed-mcp-server-names=none"}
	return flags, []string{
		// The project's settings, with their hooks, stay unread even where the user trusts the folder.
		"GEMINI_CLI_TRUST_WORKSPACE=false",
		// After a failure, Gemini leaves a report that holds the prompt in the temporary folder.
		"TMPDIR=" + scratch,
	}, err
}
