package engine

import (
	"context"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/eval"
	"palabre/engine/internal/spec"
)

// grantsOf returns those of an ask's grants whose conditions hold.
func grantsOf(ask *spec.Ask, holds func(*eval.Expr) (bool, error)) (allow driver.Grants, err error) {
	for _, grant := range ask.Allow {
		switch granted, err := holds(grant.When); {
		case err != nil:
			return allow, err
		case !granted:
		case grant.Name == spec.GrantEdit:
			allow.Edit = true
		case grant.Name == spec.GrantShell:
			allow.Shell = true
		case grant.Name == spec.GrantWeb:
			allow.Web = true
		default:
			allow.MCP = append(allow.MCP, strings.TrimPrefix(grant.Name, spec.GrantMCP))
		}
	}
	return allow, nil
}

// Grant asks an agent's driver whether it can hold the agent to these grants, and serves as Host.Grant.
func (d Drivers) Grant(ctx context.Context, agent Agent, allow driver.Grants) (unconfined bool, err error) {
	opened, err := d(agent.Name)
	if err != nil {
		return false, err
	}
	granter, err := granterOf(opened, agent, allow)
	if err != nil {
		return false, err
	}
	return granter.CheckGrants(ctx, allow)
}

func granterOf(opened driver.Driver, agent Agent, allow driver.Grants) (driver.Granter, error) {
	granter, ok := opened.(driver.Granter)
	if !ok {
		return nil, failf(driver.KindSpawnFailed, "%s cannot be given %s, since an agent of type %s has no tools; seat an agent CLI, such as Claude Code or Codex",
			agent.Name, strings.Join(allow.Names(), " or "), agent.Type)
	}
	return granter, nil
}

// A PlannedGrant is an ask that allows more than reading.
type PlannedGrant struct {
	// Phase is named as in Key.
	Phase string   `json:"phase"`
	Allow []string `json:"allow"`
	// Agents leaves out one that only the run will choose.
	Agents []string `json:"agents"`

	grants driver.Grants
}

// Grants lists the asks with grants that the plan's inputs and seats do not rule out, those of called modes too.
func (p *Plan) Grants() (planned []PlannedGrant) {
	for _, at := range p.places() {
		if at.Ask == nil {
			continue
		}
		// A condition that the run decides may hold, and one that fails is reported by the run.
		allow, _ := grantsOf(at.Ask, func(when *eval.Expr) (bool, error) {
			if !at.Settled(when) {
				return true, nil
			}
			return at.Env.Bool(when)
		})
		if names := allow.Names(); names != nil {
			planned = append(planned, PlannedGrant{Phase: at.Path, Allow: names, Agents: append([]string{}, at.Agents()...), grants: allow})
		}
	}
	return planned
}

func (p *Plan) checkGrants(ctx context.Context, drivers Drivers) error {
	for _, planned := range p.Grants() {
		for _, agent := range p.header.Agents {
			if !slices.Contains(planned.Agents, agent.Name) {
				continue
			}
			if _, err := drivers.Grant(ctx, agent, planned.grants); err != nil {
				failure := *failureOf(err)
				failure.Phase, failure.Agent = planned.Phase, agent.Name
				return &failure
			}
		}
	}
	return nil
}

// checkGrants returns why the slot's agent cannot be asked, and finds out whether its call can reach the world.
func (a *fanOut) checkGrants(ctx context.Context, s *slot) error {
	s.once = false
	if a.allow.Names() == nil {
		return nil
	}
	unconfined, err := a.host.Grant(ctx, s.agent, a.allow)
	s.once = err == nil && !a.spec.Idempotent && (a.allow.MCP != nil || a.allow.Shell && unconfined)
	return err
}
