package cli

import (
	"context"

	"palabre/cmd/internal/demo"
	"palabre/cmd/internal/terminal"
)

type demoCmd struct {
	Stream bool `help:"Send text as it arrives: delta events in NDJSON."`
}

func (c *demoCmd) Run(ctx context.Context, a *app) error {
	run, err := demo.Prepare(a.Runner, terminal.IsTTY(a.Out))
	if err != nil {
		return err
	}
	return a.watch(ctx, run, liveFlags{Stream: c.Stream})
}
