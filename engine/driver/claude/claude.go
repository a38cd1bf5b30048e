// Package claude drives Claude Code, with only the tools that it is granted and none of the project's customisations.
package claude

import (
	"context"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/driver/internal/shape"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/proc"
)

// New makes the driver of type "claude".
func New(cfg driver.Config) (driver.Driver, error) { return product.Open(cfg), nil }

var product = batch.CLI{
	Command:     "claude",
	SignIn:      "run `claude` and /login, or correct ANTHROPIC_API_KEY",
	Upgrade:     "claude update",
	Warnings:    warnings,
	Probe:       probe,
	CheckGrants: checkGrants,
	NewDialect:  func(t *batch.Turn) batch.Dialect { return &dialect{Turn: t} },
}

const trustHint = `if you trust the project, add "--setting-sources=user,project,local" to the args of an agent of type claude`

// withoutMemory does what safe mode does for memory, where that would switch off a hook or a server too.
var withoutMemory = []string{"CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1"}

func (d *dialect) Plan(context.Context) (batch.Plan, error) {
	plan, err := d.access()
	if err != nil {
		return plan, err
	}
	plan.Options = slices.Concat([]batch.Option{
		batch.Essential("-p", "--output-format", "stream-json", "--verbose", "--strict-mcp-config"),
		batch.Optional("--permission-mode=dontAsk", "--permission-mode=default"),
		batch.Optional("--include-partial-messages"),
	}, d.thread(), plan.Options)
	if d.Request.Schema != nil && d.takesJSON() {
		d.Shape = shape.AsTool(d.Request.Schema)
	}
	if d.Shape.Schema != nil {
		plan.Options = append(plan.Options, batch.Essential("--json-schema", string(d.Shape.Schema)))
	}
	// An @path in the prompt would send that file to the model, wherever it is.
	plan.Env = append(plan.Env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1")
	// Some releases refuse to start inside another Claude Code.
	plan.Unset = []string{"CLAUDECODE"}
	plan.Prompt = guard.AsText(d.Prompt())
	return plan, nil
}

// takesJSON is false for a Windows script, which cannot pass JSON on in an argument.
func (d *dialect) takesJSON() bool {
	program, _ := proc.Find(d.Command().Name, d.Request.Dir) // a missing program is reported when it is started
	return !program.Wrapper
}

// access plans the tools and the settings.
func (d *dialect) access() (batch.Plan, error) {
	if !grant.Plain(d.Call) {
		return d.withGrants()
	}
	banned := bansOf(d.Call)
	plan := batch.Plan{Options: []batch.Option{
		// Only --tools overrides a user's settings that allow writing. It takes a list, hence the "=".
		batch.Essential("--tools=Read,Glob,Grep"),
		// A project's settings can name commands to run, such as apiKeyHelper.
		batch.Essential("--setting-sources=user"),
		batch.Essential(bans.ClaudeArgs(banned.Rules, banned.ProjectHooks)...),
	}}
	if len(banned.OwnHooks) == 0 {
		noHooks := `{"disableAllHooks":true}`
		if !d.takesJSON() {
			var err error
			if noHooks, err = d.ScratchFile("settings.json", []byte(noHooks)); err != nil {
				return plan, err
			}
		}
		plan.Options = append(plan.Options, batch.Optional("--safe-mode", "--settings", noHooks))
	} else {
		plan.Options = append(plan.Options, batch.Optional("--disable-slash-commands"))
		plan.Env = slices.Clone(withoutMemory)
	}
	return plan, nil
}

func (d *dialect) thread() []batch.Option {
	if d.Request.Thread == nil {
		return []batch.Option{batch.Optional("--no-session-persistence")}
	}
	// A snapshot would offer each later turn the tools of the first.
	options := []batch.Option{batch.Optional("--system-prompt-snapshot=off")}
	if d.Fork(d.From(), batch.UUID()) {
		options = append(options, batch.Essential("--resume", d.From(), "--fork-session"))
	}
	return options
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
	if bans.ClaudeLoadsProject(c.Config.Args) {
		return bans.Claude{OwnHooks: slices.Concat(banned.OwnHooks, banned.ProjectHooks)}
	}
	return banned
}

func warnings(c *call.Call) []string {
	banned := bansOf(c)
	all := slices.Concat(guard.RiskyArgs(c, "claude"), guard.WithheldTools(c, banned.ProjectHooks, trustHint))
	for _, hook := range banned.ProjectHooks {
		if len(hook.Tools) == 0 {
			all = append(all, c.Sentence("sends its prompt without running the hook for prompts in %s; %s", hook.File, trustHint))
		}
	}
	for _, path := range banned.Gateways {
		all = append(all, guard.NotUsed(c, path, trustHint))
	}
	return all
}
