package guard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/proc"
)

var geminiReadingTools = []string{"read_file", "read_many_files", "list_directory", "glob", "grep_search"}

// geminiOtherTools are denied by name. Denying all tools and allowing the reading ones would override the user's own deny rules.
var geminiOtherTools = strings.Fields(`
	write_file replace run_shell_command list_background_processes read_background_output web_fetch google_web_search save_memory
	invoke_agent codebase_investigator cli_help generalist browser_agent activate_skill ask_user get_internal_docs write_todos update_topic
	enter_plan_mode exit_plan_mode read_mcp_resource list_mcp_resources mcp_* discovered_tool_* tracker_create_task
	tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize`)

// Gemini returns the setting of a Gemini CLI that only reads, or does what it is granted.
// It then takes the folder as untrusted, and runs only with --skip-trust.
func Gemini(c *call.Call) (Setting, error) {
	cmd := c.Command()
	own := readGeminiSettings(cmd)
	granted := geminiTools.Granted(c)
	tools := slices.Concat(geminiReadingTools, granted)
	excluded, withheld := geminiProjectBans(c.AtOrigin(), tools)
	if err := checkGeminiProject(c, withheld); err != nil {
		return Setting{}, err
	}
	for _, w := range withheld {
		excluded = append(excluded, w.Tools...)
	}
	others := slices.DeleteFunc(slices.Clone(geminiOtherTools), func(tool string) bool { return slices.Contains(granted, tool) })
	denied, _ := json.Marshal(slices.Concat(others, excluded)) // a list of names is the same in TOML
	policy, err := c.ScratchFile("read-only.toml", fmt.Appendf(nil, "[[rule]]\ntoolName = %s\ndecision = \"deny\"\npriority = 999\n", denied))
	if err != nil {
		return Setting{}, err
	}
	grantArgs, err := geminiGrantArgs(c, own)
	if err != nil {
		return Setting{}, err
	}
	s := Setting{
		Args: slices.Concat(own.policyArgs(policy), grantArgs, []string{"--allowed-mcp-server-names=none"}),
		Env: append(geminiEnv(cmd, c.AtOrigin()),
			// The project's settings, with their hooks, stay unread even where the user trusts the folder.
			"GEMINI_CLI_TRUST_WORKSPACE=false",
			// After a failure, Gemini leaves a report that holds the prompt in the temporary folder.
			"TMPDIR="+filepath.Dir(policy),
		),
		Dir: c.Request.Dir,
	}
	if !geminiExtensionsBan(cmd, tools) {
		s.Args = append(s.Args, "--extensions=none")
	}
	s.recordGeminiStopReason(own, filepath.Join(filepath.Dir(policy), "ending.json"))
	return s, nil
}

// GeminiWarnings serves driver.Warner.
func GeminiWarnings(c *call.Call) []string {
	cmd := c.Command()
	_, withheld := geminiProjectBans(cmd, geminiReadingTools)
	warnings := slices.Concat(RiskyArgs(c, "gemini"), WithheldTools(c, withheld, "move that to your own settings.json, or give it the files as context"))
	for _, path := range projectEnvFiles(cmd) {
		if bans.Mentions(path, "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "GOOGLE_GENAI_USE_VERTEXAI") {
			warnings = append(warnings, NotUsed(c, path, "export those variables to use them"))
		}
	}
	if own := readGeminiSettings(cmd); own.signsInWithGoogle && own.hasTelemetry {
		warnings = append(warnings, c.Sentence("cannot tell a reply that is cut short from a whole one, with a Google login and your telemetry on; use a key, or switch that off"))
	}
	return warnings
}

type geminiSettings struct {
	Tools struct {
		Exclude, ConfirmationRequired []string
		Core                          *[]string
	}
	Hooks                         struct{ BeforeTool, BeforeAgent, BeforeModel []bans.Hook }
	PolicyPaths, AdminPolicyPaths []string
	Context                       struct {
		IncludeDirectories []string
		FileFiltering      struct{ CustomIgnoreFilePaths []string }
	}
	Security  struct{ Auth struct{ SelectedType string } }
	Telemetry struct{ Enabled bool }
	// ExcludeTools is set only by an extension.
	ExcludeTools []string
}

// geminiUser holds the user and system settings that our flags and variables would replace.
type geminiUser struct {
	policies, adminPolicies         []string
	hasSystemPolicies               bool
	signsInWithGoogle, hasTelemetry bool
	// includesFolders is a file that gives Gemini more folders to work in, or "".
	includesFolders string
}

func geminiHome(cmd proc.Command) string {
	home, _ := os.UserHomeDir() // without one, Gemini has no settings there either
	return cmp.Or(cmd.Getenv("GEMINI_CLI_HOME"), home)
}

func readGeminiSettings(cmd proc.Command) geminiUser {
	systemDir := cmp.Or(map[string]string{"darwin": "/Library/Application Support/GeminiCli", "windows": `C:\ProgramData\gemini-cli`}[runtime.GOOS], "/etc/gemini-cli")
	system := cmp.Or(cmd.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(systemDir, "settings.json"))
	defaults := cmp.Or(cmd.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json"))
	ownDir := filepath.Join(geminiHome(cmd), ".gemini")
	isSet := func(name string) bool { return cmd.Getenv(name) == "true" || cmd.Getenv(name) == "1" }
	u := geminiUser{
		hasSystemPolicies: len(bans.Files(systemDir, "policies/*.toml")) > 0, hasTelemetry: isSet("GEMINI_TELEMETRY_ENABLED"),
		signsInWithGoogle: isSet("GOOGLE_GENAI_USE_GCA") || isSet("CLOUD_SHELL") || isSet("GEMINI_CLI_USE_COMPUTE_ADC"),
	}
	for _, path := range []string{defaults, filepath.Join(ownDir, "settings.json"), system} {
		s := bans.ReadJSON[geminiSettings](path)
		u.policies = append(u.policies, s.PolicyPaths...)
		u.adminPolicies = append(u.adminPolicies, s.AdminPolicyPaths...)
		if len(s.Context.IncludeDirectories) > 0 {
			u.includesFolders = path
		}
		u.hasTelemetry = u.hasTelemetry || s.Telemetry.Enabled
		u.signsInWithGoogle = u.signsInWithGoogle || slices.Contains([]string{"oauth-personal", "cloud-shell", "compute-default-credentials"}, s.Security.Auth.SelectedType)
	}
	if u.policies == nil {
		u.policies = []string{filepath.Join(ownDir, "policies")}
	}
	return u
}

// policyArgs adds our policy. Either flag replaces the user's own paths, so those are named again.
func (u geminiUser) policyArgs(ours string) (args []string) {
	flag, paths := "--admin-policy=", u.adminPolicies
	// With system policies, Gemini ignores --admin-policy.
	if u.hasSystemPolicies {
		flag, paths = "--policy=", u.policies
	}
	for _, path := range append([]string{ours}, paths...) {
		args = append(args, flag+os.ExpandEnv(path))
	}
	return args
}

// geminiProjectBans reads the project's settings, which Gemini is kept from reading.
func geminiProjectBans(cmd proc.Command, tools []string) (excluded []string, withheld []bans.Withheld) {
	folders := cmd.Folders()
	if len(folders) == 0 || folders[0] == geminiHome(cmd) {
		return nil, nil
	}
	path := filepath.Join(folders[0], ".gemini", "settings.json")
	s := bans.ReadJSON[geminiSettings](path)
	for _, tool := range tools {
		if namesGeminiTool(slices.Concat(s.Tools.Exclude, s.Tools.ConfirmationRequired), tool) || s.Tools.Core != nil && !namesGeminiTool(*s.Tools.Core, tool) {
			excluded = append(excluded, tool)
		}
	}
	guarded := bans.Guarded(s.Hooks.BeforeTool, tools)
	if len(s.PolicyPaths)+len(s.AdminPolicyPaths)+len(s.Context.FileFiltering.CustomIgnoreFilePaths) > 0 {
		guarded = tools
	}
	return excluded, []bans.Withheld{{File: path, Tools: guarded}}
}

// namesGeminiTool reports whether list names the tool, by its current name or an older one.
func namesGeminiTool(list []string, tool string) bool {
	names := strings.Fields("* " + tool + " " + map[string]string{
		"read_file": "ReadFileTool", "read_many_files": "ReadManyFilesTool", "list_directory": "LSTool", "glob": "GlobTool",
		"grep_search": "GrepTool RipGrepTool search_file_content", "write_file": "WriteFileTool", "replace": "EditTool",
		"run_shell_command": "ShellTool", "web_fetch": "WebFetchTool", "google_web_search": "WebSearchTool",
	}[tool])
	return slices.ContainsFunc(list, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "(")
		return slices.Contains(names, name)
	})
}

// geminiExtensionsBan tells whether one of the user's extensions can refuse something, so that they must stay on.
func geminiExtensionsBan(cmd proc.Command, tools []string) bool {
	return slices.ContainsFunc(bans.Files(geminiHome(cmd), ".gemini/extensions/*"), func(dir string) bool {
		hooks := bans.ReadJSON[geminiSettings](filepath.Join(dir, "hooks", "hooks.json")).Hooks
		hasGuardHook := len(bans.Guarded(hooks.BeforeTool, tools))+len(hooks.BeforeAgent)+len(hooks.BeforeModel) > 0
		return hasGuardHook ||
			len(bans.ReadJSON[geminiSettings](filepath.Join(dir, "gemini-extension.json")).ExcludeTools) > 0 ||
			len(bans.Files(dir, "policies/*.toml")) > 0
	})
}
