package doctor

import (
	"context"

	"palabre/cmd/internal/config"
	"palabre/engine/driver"
	"palabre/engine/driver/builtin"
)

// shell says what an installed agent needs before a mode can grant it a shell. It may start the agent's program, to try its sandbox.
func (e *examination) shell(ctx context.Context, cfg *config.Config, name string) {
	if written, _ := cfg.Agent(name); written.Type == "ollama" {
		return // resolving it may ask its server
	}
	// An agent that cannot be resolved or opened is reported elsewhere.
	agent, _ := cfg.Resolve(ctx, name, config.Overrides{})
	opened, _ := builtin.Registry().Open(agent)
	granter, ok := opened.(driver.Granter)
	if !ok {
		return
	}
	switch unconfined, err := granter.CheckGrants(ctx, driver.Request{Allow: driver.Grants{Shell: true}}); {
	case unconfined:
		e.add(Warning, name+" runs its commands outside any sandbox when a mode grants it a shell", "remove its unconfinedShell, unless you accept that")
	case err == nil && agent.UnconfinedShell:
		e.add(OK, name+" has unconfinedShell, which applies only where its sandbox cannot start", "")
	case err == nil:
	case agent.Type == "claude" || agent.Type == "codex":
		e.addError(Warning, err)
	default:
		// Nothing can be installed for it, so this is no fault of the set-up.
		e.add(OK, name+" has no sandbox, so a mode can grant it a shell only with unconfinedShell", "")
	}
}
