package engine

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// This file has a call wait until a usage limit resets. A call that waits takes no room from the others.

// A limitWait is what a slot waits for.
type limitWait struct {
	outage *outage
	agent  Agent
	ends   time.Time
}

// awaitReset reports whether the host allows the slot that wait.
func (a *fanOut) awaitReset(ctx context.Context, s *slot, agent Agent, o *outage) bool {
	if a.host.WaitForLimit <= 0 {
		return false
	}
	now, allowed := a.wallClock(), a.host.WaitForLimit-s.waited
	pause := max(o.retryAt.Sub(now), time.Second)
	if allowed <= 0 || o.resets.Sub(now) > allowed {
		when := "has not reset"
		if !o.resets.IsZero() {
			when = "resets at " + clockTime(o.resets)
		}
		a.send(s.key, warnOnce(fmt.Sprintf("the usage limit of %s %s, and %s lets a call wait only %s",
			agent.Label(), when, a.host.OptionName("wait"), a.host.WaitForLimit)))
		return false
	}
	// No call could follow the wait.
	if spent := a.checkBudget(); spent != nil {
		a.stop(spent)
		return true
	}
	pause = min(pause, allowed)
	s.waited += pause
	s.wait = &limitWait{o, agent, now.Add(pause)}
	if !o.waitAnnounced {
		o.waitAnnounced = true
		a.send(s.key, Notice(fmt.Sprintf("%s has hit a usage limit; waiting %s, until %s, to ask again", agent.Label(), pause.Round(time.Second), clockTime(s.wait.ends))))
	}
	if a.host.Pause != nil {
		a.host.Pause(ctx, pause)
		a.waited += a.wallClock().Sub(now)
		s.wait.ends = now
	}
	return true
}

// chooseAgent finds a stand-in, or begins to wait, while the slot's agent is out. It reports whether the call can start now.
func (a *fanOut) chooseAgent(ctx context.Context, s *slot) bool {
	for len(a.outages) > 0 {
		switch now := a.wallClock(); {
		case s.wait != nil && now.Before(s.wait.ends):
			return false
		case s.wait != nil:
			s.wait.outage.over = true
			s.agent, s.wait, s.failedBy = s.seated, nil, nil
		// A repair stays with the agent whose reply and edits it goes on from.
		case s.refused != nil || !a.outages[s.agentModel()].lasts(now):
			return true
		// With nobody to take over and no time to wait, the call is made, so that the run has its failure.
		case !a.reassign(ctx, s) || s.wait == nil:
			return true
		}
	}
	return true
}

// watchWaits has the calls that wait looked at again in a second.
func (a *fanOut) watchWaits(ctx context.Context) {
	if a.halt != nil || !slices.ContainsFunc(a.waiting, func(s *slot) bool { return s.wait != nil }) {
		return
	}
	a.stop(a.interrupted(ctx))
	if a.halt != nil || !a.tickedAt.IsZero() {
		return
	}
	a.tickedAt = a.host.Now()
	go func() {
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
		a.inbox <- func() { a.tick(ctx) }
	}()
}

func (r *run) tick(ctx context.Context) {
	// Like the time at a gate, a wait in which nobody works is not held against the budget.
	if r.calls == 0 {
		r.waited += r.host.Now().Sub(r.tickedAt)
	}
	r.tickedAt = time.Time{}
	r.startQueuedCalls(ctx)
	for _, a := range r.queued {
		a.traceWaits()
	}
}

// traceWaits reports the first call that waits for each agent.
func (a *fanOut) traceWaits() {
	seen := map[Agent]bool{}
	for _, s := range a.waiting {
		if s.wait != nil && !seen[s.wait.agent] {
			seen[s.wait.agent] = true
			a.trace(Step{Kind: LimitAwaited, Key: s.key, Agent: s.wait.agent.Name, Role: s.agent.Role, Left: max(s.wait.ends.Sub(a.wallClock()), 0)})
		}
	}
}
