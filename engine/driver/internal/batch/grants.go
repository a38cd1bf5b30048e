package batch

import (
	"context"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
)

func (a *agent) CheckGrants(ctx context.Context, req driver.Request) (unconfined bool, err error) {
	c := call.New(a.cfg, req)
	defer c.Close()
	sandbox, err := a.checkGrants(ctx, c)
	if err == nil && req.Dir != "" {
		_, err = a.cli.NewTurn(c, sandbox).dialect.Plan(ctx)
	}
	return err == nil && grant.Unconfined(c, sandbox), err
}

// checkGrants also returns the sandbox of a call that may write.
func (a *agent) checkGrants(ctx context.Context, c *call.Call) (sandbox grant.Sandbox, err error) {
	if grant.Writes(c) {
		if sandbox, err = a.probe(ctx, c); err != nil {
			return sandbox, err
		}
	}
	if err := grant.Check(c, sandbox); err != nil || a.cli.CheckGrants == nil {
		return sandbox, err
	}
	return sandbox, a.cli.CheckGrants(c, sandbox)
}

// probe keeps its first answer, so that a call is as confined as CheckGrants said.
func (a *agent) probe(ctx context.Context, c *call.Call) (grant.Sandbox, error) {
	if a.cli.Probe == nil {
		return grant.NoSandbox, nil
	}
	if a.sandbox.Load() == nil {
		if err := call.CheckCommand(a.cfg); err != nil {
			return grant.Sandbox{}, err
		}
		found := a.cli.Probe(ctx, c)
		if err := c.Interrupted(ctx); err != nil {
			return grant.Sandbox{}, err
		}
		a.sandbox.CompareAndSwap(nil, &found)
	}
	return *a.sandbox.Load(), nil
}
