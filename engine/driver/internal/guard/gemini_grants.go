package guard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/paths"
)

var geminiTools = grant.Tools{
	Edit:  []string{"write_file", "replace"},
	Shell: []string{"run_shell_command", "list_background_processes", "read_background_output"},
	Web:   []string{"web_fetch", "google_web_search"},
}

// CheckGeminiGrants refuses what Gemini cannot be given, or held to.
func CheckGeminiGrants(c *call.Call) error {
	allow, cmd := c.Request.Allow, c.Command()
	if len(allow.MCP) > 0 {
		return c.Refuse("cannot be given mcp:%s, since Gemini starts servers only where it also runs the project's settings; seat another agent", allow.MCP[0])
	}
	if file := readGeminiSettings(cmd).includesFolders; allow.Edit && file != "" {
		return c.Refuse("cannot be given edit, since it could write in the includeDirectories of %s; remove that setting, or seat another agent", file)
	}
	if err := checkGeminiPolicies(c, bans.Files(geminiHome(cmd), ".gemini/extensions/*/policies/*.toml")); err != nil {
		return err
	}
	return CheckFolderArgs(c, "--include-directories", "--worktree", "-w")
}

// checkGeminiPolicies refuses a tool that one of these policies may ban, since they rank below the rule that allows it.
func checkGeminiPolicies(c *call.Call, paths []string) error {
	for _, path := range paths {
		for _, tool := range geminiTools.Granted(c) {
			if bans.Mentions(path, tool, `"*"`, `'*'`) {
				return c.Refuse("cannot be given %s, since that would lift the rules in %s; move them to ~/.gemini/policies", tool, path)
			}
		}
	}
	return nil
}

// checkGeminiProject refuses a call that would lose one of the project's bans.
func checkGeminiProject(c *call.Call, withheld []bans.Withheld) error {
	if c.Copy != nil {
		// Gemini reads this file only in the folder where it works.
		const ignore = ".geminiignore"
		own := filepath.Join(c.Copy.Origin, ignore)
		if want := bans.Read(own); want != nil && !bytes.Equal(want, bans.Read(filepath.Join(c.Copy.Dir, ignore))) {
			return c.Refuse("would lose the bans in %s, since the workspace lacks that file or has changed it; commit it, or seat another agent", own)
		}
	}
	if err := checkGeminiPolicies(c, bans.Files(paths.Real(c.AtOrigin().Dir), ".gemini/policies/*.toml")); err != nil {
		return err
	}
	return grant.CheckWithheld(c, withheld, geminiTools.Granted(c), "move that to your own settings.json, or seat another agent")
}

// geminiAllow is a rule of the lowest rank that a user's can have, so that each of their own outranks it.
const geminiAllow = "[[rule]]\ntoolName = %s\ndecision = \"allow\"\npriority = 0\nallowRedirection = true\n"

// geminiEditCheck keeps edits out of Gemini's temporary folder, which is in the user's home.
const geminiEditCheck = "[[safety_checker]]\ntoolName = [\"write_file\", \"replace\"]\npriority = 0\n" +
	"checker = {type = \"in-process\", name = \"allowed-path\", required_context = [\"environment\"]}\n"

// geminiGrantArgs allow the granted tools. Gemini's own modes for that need a trusted folder.
func geminiGrantArgs(c *call.Call, user geminiUser) (args []string, err error) {
	granted := geminiTools.Granted(c)
	if granted == nil {
		return nil, nil
	}
	names, _ := json.Marshal(granted) // a list of names is the same in TOML
	policy, err := c.ScratchFile("granted.toml", fmt.Appendf(nil, geminiAllow+geminiEditCheck, names))
	paths := []string{policy}
	// The flag replaces the user's own paths. With system policies, policyArgs has named them again already.
	if !user.hasSystemPolicies {
		paths = slices.Concat(user.policies, paths)
	}
	for _, path := range paths {
		args = append(args, "--policy="+os.ExpandEnv(path))
	}
	if grant.Writes(c) && c.Copy.Dir != c.Copy.Root {
		args = append(args, "--include-directories="+c.Copy.Root)
	}
	return args, err
}
