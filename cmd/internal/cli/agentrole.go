package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/engine/text"
	"palabre/presets"
)

type agentRoleCmd struct {
	Agent string `arg:"" help:"An agent of the config."`
	Role  string `arg:"" help:"implementer, reviewer, architect, scout, critic or summarizer."`
}

func (c agentRoleCmd) Run(ctx context.Context, a *app) error {
	role := strings.ToLower(strings.TrimSpace(c.Role))
	if !slices.Contains(presets.RoleNames(), role) {
		return fmt.Errorf("unknown role %q; %s", c.Role, text.Hint(role, presets.RoleNames()))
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
