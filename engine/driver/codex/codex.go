// Package codex drives the Codex CLI in its read-only sandbox, with no MCP server or plugin.
package codex

import (
	"cmp"
	"context"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/driver/internal/shape"
	"palabre/engine/internal/bans"
)

// New makes the driver of type "codex".
func New(cfg driver.Config) (driver.Driver, error) { return product.Open(cfg), nil }

var product = batch.CLI{
	Command:    "codex",
	SignIn:     "run `codex login`, or correct the provider's key",
	Upgrade:    "npm install -g @openai/codex",
	Warnings:   func(c *call.Call) []string { return guard.RiskyArgs(c, "codex") },
	NewDialect: func(t *batch.Turn) batch.Dialect { return &dialect{t} },
}

func (d *dialect) Plan(ctx context.Context) (batch.Plan, error) {
	banned, err := bans.OfCodex(ctx, d.Command(), d.Config.Args, "")
	if err != nil {
		return batch.Plan{}, cmp.Or(d.Interrupted(ctx), error(d.Fail(driver.KindSpawnFailed, driver.Details{Command: d.Config.Command}, "cannot be kept read-only: %v", err)))
	}
	options := []batch.Option{
		batch.Essential("exec", "--json", "--skip-git-repo-check"), sandbox(banned), batch.Essential("-c", "approval_policy=never", "-c", "notify=[]"),
		rules(banned), batch.Optional("--ephemeral"),
	}
	// A release that does not know a feature does not have it.
	for _, feature := range []string{"plugins", "apps", "hooks", "memories", "unbounded_connection_retries"} {
		if feature != "hooks" || !banned.KeepHooks {
			options = append(options, batch.Option{Args: []string{"--disable", feature}, Name: feature})
		}
	}
	overrides, err := d.withoutServers(ctx)
	if err != nil {
		return batch.Plan{}, err
	}
	options = append(options, batch.Essential(overrides...))
	d.Shape = shape.Strict(d.Request.Schema)
	if d.Shape.Schema != nil {
		path, err := d.ScratchFile("output.json", d.Shape.Schema)
		if err != nil {
			return batch.Plan{}, err
		}
		options = append(options, batch.Essential("--output-schema", path))
	}
	// Codex refuses input that is not UTF-8.
	return batch.Plan{Options: options, Last: []string{"-"}, Prompt: strings.ToValidUTF8(d.Request.Prompt, "\ufffd")}, nil
}
