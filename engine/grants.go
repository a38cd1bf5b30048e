package engine

import (
	"context"
	"os"
	"path/filepath"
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
	return d.checkGrants(ctx, agent, driver.Request{Allow: allow})
}

func (d Drivers) checkGrants(ctx context.Context, agent Agent, request driver.Request) (unconfined bool, err error) {
	opened, err := d(agent.Name)
	if err != nil {
		return false, err
	}
	if granter, ok := opened.(driver.Granter); ok {
		return granter.CheckGrants(ctx, request)
	}
	return false, refuseGrants(agent, request.Allow)
}

// refuseGrants is for a driver that is no Granter. It returns nil when there are none.
func refuseGrants(agent Agent, allow driver.Grants) error {
	if allow.Names() == nil {
		return nil
	}
	return failf(driver.KindSpawnFailed, "%s cannot be given %s, since an agent of type %s has no tools; seat an agent CLI, such as Claude Code or Codex",
		agent.Name, strings.Join(allow.Names(), " or "), agent.Type)
}

// A PlannedGrant is an ask that allows more than reading.
type PlannedGrant struct {
	// Phase is named as in Key.
	Phase string   `json:"phase"`
	Allow []string `json:"allow"`
	// Agents leaves out one that only the run will choose.
	Agents []string `json:"agents"`

	grants driver.Grants
	// shellWhen is the condition of that grant, or empty.
	shellWhen string
}

// Grants lists the asks with grants that the plan's inputs and seats do not rule out, those of called modes too.
func (p *Plan) Grants() []PlannedGrant {
	return slices.DeleteFunc(p.asks(), func(ask PlannedGrant) bool { return ask.Allow == nil })
}

// asks lists those that have `allow` or are in a workspace.
func (p *Plan) asks() (planned []PlannedGrant) {
	if !p.mode.HasGrants() && !p.mode.HasWorkspace() {
		return nil
	}
	for _, at := range p.places() {
		if at.Ask == nil || at.Ask.Allow == nil && !p.mode.HasWorkspace() {
			continue
		}
		// A condition that the run decides may hold, and one that fails is reported by the run.
		allow, _ := grantsOf(at.Ask, func(when *eval.Expr) (bool, error) {
			if !at.Settled(when) {
				return true, nil
			}
			return at.Env.Bool(when)
		})
		ask := PlannedGrant{Phase: at.Path, Allow: allow.Names(), Agents: append([]string{}, at.Agents()...), grants: allow}
		if i := slices.Index(spec.Names(at.Ask.Allow), spec.GrantShell); i >= 0 {
			ask.shellWhen = oneLine(at.Ask.Allow[i].When)
		}
		planned = append(planned, ask)
	}
	return planned
}

// checkGrants has the drivers prepare each ask in the checkout. In a workspace, one that only reads can be refused too.
// It passes over the agents that are replaced from the start.
func (p *Plan) checkGrants(ctx context.Context, drivers Drivers, replaced []Agent) error {
	dir, err := filepath.Abs(p.header.Session.Dir)
	request := driver.Request{Dir: dir}
	if err == nil && p.mode.HasWorkspace() {
		request.Workspace = &driver.Workspace{Root: dir, Origin: dir}
		request.Workspace.Cache, err = os.MkdirTemp("", "palabre-")
		defer os.RemoveAll(request.Workspace.Cache)
	}
	if err != nil {
		return failf(KindStorageError, "the agents cannot be checked: %v", err)
	}
	for _, planned := range p.asks() {
		request.Allow = planned.grants
		for _, agent := range p.header.Agents {
			if !slices.Contains(planned.Agents, agent.Name) || slices.ContainsFunc(replaced, func(a Agent) bool { return a.Name == agent.Name }) {
				continue
			}
			if _, err := drivers.checkGrants(ctx, agent, request); err != nil {
				failure := *failureOf(err)
				failure.Phase, failure.Agent = planned.Phase, agent.Name
				failure.Message += planned.shellHint(ctx, drivers, agent, request)
				return &failure
			}
		}
	}
	return nil
}

// shellHint ends the refusal of a request that would pass without a shell, if the mode can do without one.
func (g PlannedGrant) shellHint(ctx context.Context, drivers Drivers, agent Agent, request driver.Request) string {
	if g.shellWhen == "" {
		return ""
	}
	request.Allow.Shell = false
	if _, err := drivers.checkGrants(ctx, agent, request); err != nil {
		return ""
	}
	return "; or do without, since the mode grants a shell only when " + g.shellWhen + " is true"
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
