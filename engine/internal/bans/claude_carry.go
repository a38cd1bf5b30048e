package bans

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/internal/paths"
	"palabre/engine/internal/proc"
)

// ClaudeCarried is what is kept of Claude Code's settings for a call that loads none of their files.
// Lists merge across those files, so there is no other way to be rid of an allow rule or a writable folder.
type ClaudeCarried struct {
	// Other holds the user's settings that grant nothing, such as the model and the login.
	Other map[string]any
	// Rules are the deny rules, and the ask rules, which nobody is there to answer.
	Rules []string
	// DenyRead, DenyWrite and Credentials are the bans of the sandbox.
	DenyRead, DenyWrite []string
	Credentials         json.RawMessage
	Hooks               ClaudeHooks
	// ProjectHooks are those that are not run.
	ProjectHooks []Withheld
}

// OriginVariable must hold Copy.Origin for the carried commands. They do not spell it, since the model is shown a hook that refuses.
const OriginVariable = "PALABRE_ORIGIN"

var (
	// claudeDropped are the settings that can grant something, or load code.
	claudeDropped = []string{"permissions", "sandbox", "hooks", "enabledPlugins", "agent"}
	// claudeHelpers are the settings that name a command.
	claudeHelpers = []string{"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper"}
)

// ClaudeLoadsProject tells whether the user's own args have Claude Code load the project's settings.
func ClaudeLoadsProject(ownArgs []string) bool {
	sources := strings.Join(FlagValues(ownArgs, "--setting-sources"), ",")
	return strings.Contains(sources, "project") && strings.Contains(sources, "local")
}

// CarryClaude reads the settings that apply to cmd in the user's checkout, for a Claude Code
// that has the given tools and works in private, or in the checkout itself when that is nil.
func CarryClaude(cmd proc.Command, ownArgs, tools []string, private *Copy) ClaudeCarried {
	c := carrier{ClaudeCarried{Other: map[string]any{}}, claudeFolder(cmd), paths.Real(cmd.Dir), private}
	ownFile := filepath.Join(c.own, "settings.json")
	c.addTrusted(Read(ownFile), c.own)
	for _, path := range slices.Backward(claudeProjectFiles(cmd)) {
		project := filepath.Dir(filepath.Dir(path))
		switch {
		case sameFile(path, ownFile):
		case ClaudeLoadsProject(ownArgs):
			c.addTrusted(Read(path), project)
		default:
			settings := ReadJSON[claudeSettings](path)
			c.addBans(settings, project)
			c.ProjectHooks = append(c.ProjectHooks, settings.guards(path, c.own, tools)...)
		}
	}
	for _, value := range FlagValues(ownArgs, "--settings") {
		content, folder := []byte(value), c.dir
		if !bytes.HasPrefix(bytes.TrimSpace(content), []byte("{")) {
			if !filepath.IsAbs(value) {
				value = filepath.Join(c.dir, value)
			}
			content, folder = Read(value), filepath.Dir(value)
		}
		c.addTrusted(content, folder)
	}
	return c.ClaudeCarried
}

type carrier struct {
	ClaudeCarried
	// own is the folder of the user's settings, and dir their working folder.
	own, dir string
	private  *Copy
}

// addTrusted takes settings whose commands may run. Their paths start from base.
func (c *carrier) addTrusted(content []byte, base string) {
	for key, value := range parseJSON[map[string]any](content) {
		if command, ok := value.(string); ok && slices.Contains(claudeHelpers, key) {
			value = c.fromOrigin(command, "")
		}
		earlier, wasTable := c.Other[key].(map[string]any)
		if table, isTable := value.(map[string]any); wasTable && isTable {
			maps.Copy(earlier, table)
		} else if !slices.Contains(claudeDropped, key) {
			c.Other[key] = value
		}
	}
	settings := parseJSON[claudeSettings](content)
	c.addBans(settings, base)
	if settings.Sandbox.Credentials != nil {
		c.Credentials = settings.Sandbox.Credentials
	}
	for _, file := range settings.hookFiles("", c.own) {
		for _, hook := range slices.Concat(file.PreToolUse, file.UserPromptSubmit) {
			for _, handler := range hook.Handlers {
				c.moveHandler(handler, file.pluginRoot)
			}
		}
		c.Hooks.PreToolUse = append(c.Hooks.PreToolUse, file.PreToolUse...)
		c.Hooks.UserPromptSubmit = append(c.Hooks.UserPromptSubmit, file.UserPromptSubmit...)
	}
}

// moveHandler has a hook's command start from the user's checkout.
func (c *carrier) moveHandler(handler map[string]any, pluginRoot string) {
	command, ok := handler["command"].(string)
	if !ok {
		return
	}
	// With args, no shell would read the command.
	if args, ok := handler["args"].([]any); ok {
		expand := strings.NewReplacer("${CLAUDE_PLUGIN_ROOT}", pluginRoot, "${CLAUDE_PROJECT_DIR}", c.dir)
		command = ShellQuote(expand.Replace(command))
		for _, arg := range args {
			word, _ := arg.(string)
			command += " " + ShellQuote(expand.Replace(word))
		}
		delete(handler, "args")
	}
	handler["command"] = c.fromOrigin(command, pluginRoot)
}

// fromOrigin keeps a shell command from finding a program that an agent wrote. The variable
// CLAUDE_PROJECT_DIR still names the copy, for a program that compares a tool's paths with it.
func (c *carrier) fromOrigin(command, pluginRoot string) string {
	if c.private != nil {
		// Claude Code takes exit code 2 as a refusal.
		command = `cd "$` + OriginVariable + `" || exit 2; ` +
			strings.NewReplacer("$CLAUDE_PROJECT_DIR", "$"+OriginVariable, "${CLAUDE_PROJECT_DIR", "${"+OriginVariable).Replace(command)
	}
	if pluginRoot != "" {
		// Outside a plugin, Claude Code refuses a command that has ${CLAUDE_PLUGIN_ROOT}.
		command = "export CLAUDE_PLUGIN_ROOT=" + ShellQuote(pluginRoot) + ` PALABRE_PLUGIN=` + ShellQuote(pluginRoot) + "; " +
			strings.ReplaceAll(command, "${CLAUDE_PLUGIN_ROOT}", "${PALABRE_PLUGIN}")
	}
	return command
}

// addBans takes the bans of settings whose paths start from base.
func (c *carrier) addBans(s claudeSettings, base string) {
	for _, rule := range slices.Concat(s.Permissions.Deny, s.Permissions.Ask) {
		c.Rules = append(c.Rules, c.anchored(strings.TrimSpace(rule), base)...)
	}
	for list, paths := range map[*[]string][]string{&c.DenyRead: s.Sandbox.Filesystem.DenyRead, &c.DenyWrite: s.Sandbox.Filesystem.DenyWrite} {
		for _, path := range paths {
			if !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") {
				path = filepath.Join(base, path)
			}
			*list = append(*list, c.withCounterpart(path)...)
		}
	}
}

// anchored returns the rules that ban what rule does in its own file, and the same in the copy.
func (c *carrier) anchored(rule, base string) (rules []string) {
	tool, pattern, hasPattern := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
	if !hasPattern || !slices.Contains([]string{"Read", "Edit", "Write", "NotebookEdit", "Glob", "Grep"}, tool) {
		return []string{rule}
	}
	var paths []string
	switch {
	case strings.HasPrefix(pattern, "//"):
		paths = c.withCounterpart(pattern[1:])
	case strings.HasPrefix(pattern, "~/"):
		paths = c.withCounterpart(pattern)
	case strings.HasPrefix(pattern, "/"):
		paths = c.withCounterpart(filepath.Join(base, pattern))
	default:
		rules = []string{rule}
		// The pattern starts from the working folder, but an agent reaches the whole copy, and its commands read the checkout.
		if c.private != nil {
			paths = c.withCounterpart(filepath.Join(c.private.Checkout, anyDepth(pattern)))
		}
	}
	for _, path := range paths {
		rules = append(rules, ClaudeRule(tool, path))
	}
	return rules
}

// anyDepth spells out that a name with no folder before it matches at any depth, as in .gitignore.
func anyDepth(pattern string) string {
	if strings.Contains(strings.TrimSuffix(strings.TrimPrefix(pattern, "./"), "/"), "/") {
		return pattern
	}
	return filepath.Join("**", pattern)
}

func (c *carrier) withCounterpart(path string) []string {
	if c.private != nil {
		if inCopy, ok := c.private.Counterpart(path); ok {
			return []string{path, inCopy}
		}
	}
	return []string{path}
}

// ClaudeRule names a tool and a pattern that is absolute or starts with ~. Claude Code writes C:\x as //c/x.
func ClaudeRule(tool, path string) string {
	if strings.HasPrefix(path, "~") {
		return tool + "(" + path + ")"
	}
	if drive := filepath.VolumeName(path); drive != "" {
		path = "/" + strings.ToLower(strings.TrimSuffix(drive, ":")) + path[len(drive):]
	}
	return tool + "(/" + filepath.ToSlash(path) + ")"
}

// ShellQuote makes one word of s for a POSIX shell.
func ShellQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
