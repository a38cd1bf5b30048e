package cli

import (
	"context"

	"palabre/cmd/internal/config"
)

type agentRoleCmd struct {
	Agent string `arg:"" help:"An agent of the config."`
	Role  string `arg:"" help:"implementer, reviewer, architect, scout, critic, summarizer, or one of the config's roles."`
}

func (c agentRoleCmd) Run(ctx context.Context, a *app) error {
	role, err := a.PeekConfig().Role(c.Role)
	if err != nil {
		return err
	}
	cfg, err := a.ConfigOrDetected(ctx, a.Machine())
	if err != nil {
		return err
	}
	if _, err := cfg.Agent(c.Agent); err != nil {
		return err
	}
	if cfg, err = a.SaveConfig(cfg, config.Set(role, "agents", c.Agent, "role")); err != nil {
		return err
	}
	a.Printf("The role of %s is now %s, in %s", c.Agent, role, cfg.Path)
	return nil
}
