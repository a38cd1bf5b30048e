// Package codex drives the Codex CLI in its sandbox, with no plugin and only the MCP servers that it is granted.
package codex

import (
	"context"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/driver/internal/shape"
)

// New makes the driver of type "codex".
func New(cfg driver.Config) (driver.Driver, error) { return product.Open(cfg), nil }

var product = batch.CLI{
	Command:     "codex",
	SignIn:      "run `codex login`, or correct the provider's key",
	Upgrade:     "npm install -g @openai/codex",
	Warnings:    func(c *call.Call) []string { return guard.RiskyArgs(c, "codex") },
	Probe:       probe,
	CheckGrants: checkGrants,
	NewDialect:  func(t *batch.Turn) batch.Dialect { return &dialect{Turn: t} },
}

func (d *dialect) Plan(ctx context.Context) (batch.Plan, error) {
	banned, err := d.readBans(ctx)
	if err != nil {
		return batch.Plan{}, err
	}
	options := []batch.Option{
		batch.Essential("exec", "--json", "--skip-git-repo-check"), d.sandbox(banned), batch.Essential("-c", "approval_policy=never", "-c", "notify=[]"),
		rules(banned), batch.Essential(d.webSearch(banned)...), batch.Essential(d.distrust()...),
	}
	if d.Request.Thread == nil {
		options = append(options, batch.Optional("--ephemeral"))
	}
	if d.Request.NoProjectInstructions {
		options = append(options, batch.Essential("-c", "project_doc_max_bytes=0"))
	}
	// A release that does not know a feature does not have it.
	for _, feature := range []string{"plugins", "apps", "hooks", "memories", "unbounded_connection_retries"} {
		if feature != "hooks" || !banned.KeepHooks {
			options = append(options, batch.Option{Args: []string{"--disable", feature}, Name: feature})
		}
	}
	servers, secrets, err := d.servers(ctx)
	if err != nil {
		return batch.Plan{}, err
	}
	commandEnv, err := d.commandEnv(secrets)
	if err != nil {
		return batch.Plan{}, err
	}
	options = append(options, batch.Essential(servers...), batch.Essential(commandEnv...))
	d.Shape = shape.Strict(d.Request.Schema)
	if d.Shape.Schema != nil {
		path, err := d.ScratchFile("output.json", d.Shape.Schema)
		if err != nil {
			return batch.Plan{}, err
		}
		options = append(options, batch.Essential("--output-schema", path))
	}
	last := append(d.fork(), "-")
	// Codex refuses input that is not UTF-8.
	return batch.Plan{Options: options, Last: last, Env: secrets, Prompt: strings.ToValidUTF8(d.Prompt(), "\ufffd")}, nil
}
