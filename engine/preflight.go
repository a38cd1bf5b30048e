package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"palabre/engine/driver"
	"palabre/engine/internal/bound"
	"palabre/engine/internal/spec"
)

// places lists the phases that the run can reach, with what is known at each before the run.
func (p *Plan) places() []bound.Place {
	if p.mode.breaksRules {
		return nil
	}
	return bound.Reachable(p.mode.spec, p.constantEnv())
}

// Waits reports whether the plan's inputs and seats leave a way to a phase that waits for a person.
func (p *Plan) Waits() bool {
	return p.mode.Waits() && (p.mode.breaksRules || slices.ContainsFunc(p.places(), func(at bound.Place) bool { return at.Wait != nil }))
}

// most returns the highest total of a measure over one stretch of the run, or bound.Unbounded.
func (p *Plan) most(measure bound.Measure) int {
	if p.mode.breaksRules {
		return bound.Unbounded
	}
	return bound.Most(p.mode.spec, p.constantEnv(), measure)
}

// checkConstants evaluates now what the inputs and seats already decide, so that it cannot fail after a paid call.
func (p *Plan) checkConstants() error {
	_, _, err := p.workspaceWords()
	problems := []error{err}
	for _, at := range p.places() {
		if at.Settled(at.Limit) {
			_, err := at.Env.Int(at.Limit, 0, spec.MaxVisits, 0)
			problems = append(problems, err)
		}
		if at.Settled(at.TimeoutSeconds) {
			_, err := timeoutOf(at.Phase, at.Env)
			problems = append(problems, err)
		}
		problems = append(problems, checkAction(at))
	}
	return errors.Join(problems...)
}

// checkAction evaluates each, quorum and parallel, then the action: for each item, where those are known.
func checkAction(at bound.Place) (err error) {
	var items []any
	if at.Settled(at.Each) {
		if items, err = at.Env.List(at.Each); err != nil {
			return err
		}
	}
	if err := checkWidth(at, max(len(items), len(at.Branches))); err != nil {
		return err
	}
	if at.Ask != nil || !at.Settled(at.Each) {
		return checkOnce(at)
	}
	for i, item := range items {
		forItem := at
		forItem.Env = at.Env.WithItem(item, i)
		if err := checkOnce(forItem); err != nil {
			return itemError(at.Phase, i, err)
		}
	}
	return nil
}

// checkWidth holds parallel and quorum against the number of items or branches.
func checkWidth(at bound.Place, count int) error {
	if at.Settled(at.Parallel) {
		if _, err := at.Env.Int(at.Parallel, 1, spec.MaxFanOut, 0); err != nil {
			return err
		}
	}
	if count > spec.MaxFanOut {
		return tooManyItems(at.Phase, count)
	}
	countKnown := at.Branches != nil || at.Settled(at.Each)
	if !countKnown || !at.Settled(at.Quorum) {
		return nil
	}
	quorum, err := at.Env.Int(at.Quorum, 1, spec.MaxFanOut, 0)
	switch {
	case err != nil || quorum <= count:
		return err
	case at.Ask != nil:
		return fmt.Errorf("phase %q needs a quorum of %d but asks only %d; lower the quorum or add agents", at.Path, quorum, count)
	}
	return fmt.Errorf("phase %q needs a quorum of %d but has only %d item(s); lower the quorum", at.Path, quorum, count)
}

func checkOnce(at bound.Place) error {
	switch {
	case at.Ask != nil && at.Settled(at.Ask.Agent):
		_, err := at.Env.Value(at.Ask.Agent)
		return err
	case at.Call != nil:
		return checkCall(at)
	case at.Run != nil:
		return checkProgram(at)
	}
	return nil
}

func checkCall(at bound.Place) error {
	callee := at.Call.Mode
	for _, given := range at.Call.With {
		if !at.Settled(given.Value) {
			continue
		}
		value, err := at.Env.Value(given.Value)
		if in := callee.Input(given.Name); err == nil && in != nil && callee.Seat(given.Name) == nil {
			if _, err = validated(in.Schema, value); err != nil {
				err = given.Value.Errorf("input %s of mode %q: %v", in.Name, callee.Name, err)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Check finds, at no cost, an agent that cannot answer or take a grant, a program that is not installed, or a checkout that no workspace can start from.
// Its error is a *Failure.
func (p *Plan) Check(ctx context.Context, drivers Drivers) error {
	if err := p.checkWorkspace(ctx); err != nil {
		return err
	}
	agents := p.header.Seating.inUse(p.mode.spec)
	for _, at := range p.places() {
		if at.Ask != nil && at.Settled(at.Ask.Agent) {
			value, _ := at.Env.Value(at.Ask.Agent) // checkConstants has passed it
			if agent, ok := agentOf(value); ok && !slices.Contains(agents, agent) {
				agents = append(agents, agent)
			}
		}
		if at.Run == nil {
			continue
		}
		if err := p.findProgram(at); err != nil {
			return err
		}
	}
	check := drivers.cachedCheck(ctx)
	replaced := p.replacedFromTheStart(agents, check)
	if err := p.checkGrants(ctx, drivers, replaced); err != nil {
		return err
	}
	for _, agent := range agents {
		if slices.Contains(replaced, agent) {
			continue
		}
		if failure := check(agent); failure != nil {
			return failure
		}
	}
	return nil
}

// cachedCheck asks once for each agent, since a check may be a request to a server.
func (d Drivers) cachedCheck(ctx context.Context) func(Agent) *Failure {
	known := map[Agent]*Failure{}
	return func(agent Agent) *Failure {
		if _, checked := known[agent]; !checked {
			known[agent] = d.check(ctx, agent)
		}
		return known[agent]
	}
}

func (d Drivers) check(ctx context.Context, agent Agent) *Failure {
	opened, err := d(agent.Name)
	if checker, ok := opened.(driver.Checker); ok && err == nil {
		err = checker.Check(ctx, agent.Model)
	}
	if err == nil {
		return nil
	}
	failure := failureOf(err)
	failure.Agent, failure.Role = agent.Name, agent.Role
	return failure
}

// replacedFromTheStart lists the agents that are out already, and for each of which a fallback of its own can answer.
func (p *Plan) replacedFromTheStart(agents []Agent, check func(Agent) *Failure) (replaced []Agent) {
	taken := voices{}
	for _, agent := range agents {
		standIns := p.allowedStandIns(agent)
		if len(standIns) == 0 {
			continue
		}
		if failure := check(agent); failure == nil || !failure.unavailable() {
			continue
		}
		sumsUp := p.header.Seating.onlySumsUp(p.mode.spec, agent)
		for _, standIn := range standIns {
			if (sumsUp || !taken.speaksForAnother(standIn.Name, agent)) && check(standIn) == nil {
				replaced = append(replaced, agent)
				if !sumsUp {
					taken[voice{standIn.Name, agent.agentModel()}] = true
				}
				break
			}
		}
	}
	return replaced
}

// Relays lists the relay phases that the run can reach and whose target is known already, so that a host can
// check them before any agent is paid. Each holds only the fields that the run cannot change, and no message.
func (p *Plan) Relays() (known []RelayRequest) {
	for _, at := range p.places() {
		fields := map[string]any{}
		for _, field := range at.Relay {
			if at.Settled(field.Value) {
				fields[field.Name], _ = at.Env.Value(field.Value) // the run reports one that fails
			}
		}
		if fields["to"] != nil {
			known = append(known, relayRequestOf(Key{Phase: at.Path}, fields))
		}
	}
	return known
}
