// Package claude drives Claude Code, with tools that only read and none of the project's customisations.
package claude

import (
	"context"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/driver/internal/shape"
	"palabre/engine/internal/proc"
)

// New makes the driver of type "claude".
func New(cfg driver.Config) (driver.Driver, error) { return product.Open(cfg), nil }

var product = batch.CLI{
	Command:    "claude",
	SignIn:     "run `claude` and /login, or correct ANTHROPIC_API_KEY",
	Upgrade:    "claude update",
	NewDialect: func(t *batch.Turn) batch.Dialect { return &dialect{Turn: t} },
}

func (d *dialect) Plan(context.Context) (batch.Plan, error) {
	options := []batch.Option{
		// Only --tools holds against a user's settings that allow writing. It takes a list, hence the "=".
		batch.Essential("-p", "--output-format", "stream-json", "--verbose", "--tools=Read,Glob,Grep", "--strict-mcp-config"),
		// A project's settings can name commands to run, such as apiKeyHelper.
		batch.Essential("--setting-sources=user"),
		batch.Optional("--safe-mode", "--settings", `{"disableAllHooks":true}`),
		batch.Optional("--permission-mode=dontAsk", "--permission-mode=default"),
		batch.Optional("--include-partial-messages"),
		batch.Optional("--no-session-persistence"),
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
		// Otherwise an @path in the prompt sends that file to the model, wherever it is.
		Env: []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"},
		// Some releases refuse to start inside another Claude Code.
		Unset:  []string{"CLAUDECODE"},
		Prompt: guard.AsText(d.Request.Prompt),
	}, nil
}
