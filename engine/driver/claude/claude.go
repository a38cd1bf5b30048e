// Package claude drives Claude Code, with tools that only read and none of the project's customisations.
package claude

import (
	"context"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/driver/internal/shape"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/proc"
)

// New makes the driver of type "claude".
func New(cfg driver.Config) (driver.Driver, error) { return product.Open(cfg), nil }

var product = batch.CLI{
	Command:    "claude",
	SignIn:     "run `claude` and /login, or correct ANTHROPIC_API_KEY",
	Upgrade:    "claude update",
	Warnings:   warnings,
	NewDialect: func(t *batch.Turn) batch.Dialect { return &dialect{Turn: t} },
}

func (d *dialect) Plan(context.Context) (batch.Plan, error) {
	options := []batch.Option{
		// Only --tools overrides a user's settings that allow writing. It takes a list, hence the "=".
		batch.Essential("-p", "--output-format", "stream-json", "--verbose", "--tools=Read,Glob,Grep", "--strict-mcp-config"),
		// A project's settings can name commands to run, such as apiKeyHelper.
		batch.Essential("--setting-sources=user"),
		batch.Optional("--permission-mode=dontAsk", "--permission-mode=default"),
		batch.Optional("--include-partial-messages"),
		batch.Optional("--no-session-persistence"),
	}
	// An @path in the prompt would send that file to the model, wherever it is.
	env := []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"}
	banned := bansOf(d.Call)
	options = append(options, batch.Essential(bans.ClaudeArgs(banned.Rules, banned.ProjectHooks)...))
	if len(banned.OwnHooks) == 0 {
		options = append(options, batch.Optional("--safe-mode", "--settings", `{"disableAllHooks":true}`))
	} else {
		// Safe mode would switch off a hook that enforces a ban. These do the rest of its work.
		options = append(options, batch.Optional("--disable-slash-commands"))
		env = append(env, "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
	}
	if d.Request.Schema != nil {
		// A Windows shell wrapper cannot pass JSON on. A missing program is reported when it is started.
		if program, _ := proc.Find(d.Config.Command, d.Request.Dir); !program.Wrapper {
			d.Shape = shape.AsTool(d.Request.Schema)
		}
	}
	if d.Shape.Schema != nil {
		options = append(options, batch.Essential("--json-schema", string(d.Shape.Schema)))
	}
	return batch.Plan{
		Options: options,
		Env:     env,
		// Some releases refuse to start inside another Claude Code.
		Unset:  []string{"CLAUDECODE"},
		Prompt: guard.AsText(d.Request.Prompt),
	}, nil
}

// bansOf leaves the project's settings to Claude Code when the user's args load them.
func bansOf(c *call.Call) bans.Claude {
	banned := bans.OfClaude(c.Command())
	if len(c.Config.Args) == 0 {
		// Drop the rules for tools that it does not have: they have no effect, and a shell wrapper could refuse them.
		banned.Rules = slices.DeleteFunc(banned.Rules, func(rule string) bool {
			tool, _, _ := strings.Cut(rule, "(")
			return !slices.Contains(bans.ClaudeTools, tool) && !strings.Contains(tool, "*")
		})
	}
	if sources := strings.Join(bans.FlagValues(c.Config.Args, "--setting-sources"), ","); strings.Contains(sources, "project") && strings.Contains(sources, "local") {
		return bans.Claude{OwnHooks: slices.Concat(banned.OwnHooks, banned.ProjectHooks)}
	}
	return banned
}

func warnings(c *call.Call) []string {
	const hint = `if you trust the project, add "--setting-sources=user,project,local" to the args of an agent of type claude`
	banned := bansOf(c)
	all := slices.Concat(guard.RiskyArgs(c, "claude"), guard.WithheldTools(c, banned.ProjectHooks, hint))
	for _, hook := range banned.ProjectHooks {
		if len(hook.Tools) == 0 {
			all = append(all, c.Sentence("sends its prompt without running the hook for prompts in %s; %s", hook.File, hint))
		}
	}
	for _, path := range banned.Gateways {
		all = append(all, guard.NotUsed(c, path, hint))
	}
	return all
}
