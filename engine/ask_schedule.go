package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"palabre/engine/driver"
	"palabre/engine/internal/spec"
)

// This file decides which calls of a fan-out start, and when.

// An agentModel is what a price and a quota belong to.
type agentModel struct{ agent, model string }

func (s *slot) agentModel() agentModel { return agentModel{s.agent.Name, s.agent.Model} }

func (a *fanOut) startCalls(ctx context.Context) {
	most := a.parallel
	if a.host.Serial {
		most = 1
	}
	for a.halt == nil && a.underWay < most {
		next := slices.IndexFunc(a.waiting, func(s *slot) bool { return a.budgetHasRoom(s.agentModel(), a.underWay, a.underWayOf[s.agentModel()]) })
		if next < 0 {
			return
		}
		a.halt = a.startCall(ctx, a.waiting[next])
		if a.halt == nil {
			// The slot is near the front, so the short side of the queue is moved.
			copy(a.waiting[1:], a.waiting[:next])
			a.waiting = a.waiting[1:]
		}
	}
}

func (a *fanOut) startCall(ctx context.Context, s *slot) error {
	if ctx.Err() != nil {
		return cancelled()
	}
	if failure := a.checkBudget(a.underWay); failure != nil {
		return failure
	}
	prompt, err := a.prompt(s)
	if err != nil {
		return err
	}
	call := Call{Key: s.key, Agent: s.agent, Request: driver.Request{
		Prompt: prompt, Model: s.agent.Model, Dir: a.plan.header.Session.Dir,
		OnProgress: func(p driver.Progress) { a.updates <- callUpdate{slot: s, progress: &p} },
	}}
	if a.phase.Output != nil {
		call.Request.Schema = a.phase.Output.JSON
	}
	s.called = true
	s.events.restart()
	a.underWay++
	a.underWayOf[s.agentModel()]++
	a.trace(s.step(CallStarted))

	update := callUpdate{slot: s, started: a.host.Now()}
	pause := s.retryPause()
	if pause > 0 && a.host.Pause != nil {
		a.host.Pause(ctx, pause) // the host is promised that this comes from Run's goroutine
		pause = 0
	}
	go func() {
		update.reply, update.err = a.askAfter(ctx, pause, call)
		a.updates <- update
	}()
	return nil
}

func (s *slot) retryPause() time.Duration {
	if s.retries == 0 {
		return 0
	}
	return min(250*time.Millisecond<<s.retries, 8*time.Second)
}

// askAfter runs on the call's own goroutine, so that its pause holds up no other call.
func (a *fanOut) askAfter(ctx context.Context, pause time.Duration, call Call) (driver.Reply, error) {
	if pause > 0 {
		select {
		case <-ctx.Done():
			return driver.Reply{}, ctx.Err()
		case <-time.After(pause):
		}
	}
	ctx, cancel := withTimeout(ctx, a.timeout)
	defer cancel()
	return a.host.Ask(ctx, call)
}

// skipItemsOf fails, without a call, the waiting items of an agent that can answer no more.
// Each gets a stored result, so that a replay sees the same failures.
func (a *fanOut) skipItemsOf(failed *slot) {
	before := len(a.waiting)
	a.waiting = slices.DeleteFunc(a.waiting, func(s *slot) bool {
		if s.agentModel() != failed.agentModel() {
			return false
		}
		failure := *failed.failure
		failure.Role, failure.Turn, failure.Text = s.agent.Role, s.turn, ""
		failure.shown = true // the call that did fail reports it
		now := a.host.Now().UTC()
		effect := &Effect{Key: s.key, Action: spec.ActionAsk, StartedAt: now, EndedAt: now, Agent: s.agent.Name, Role: s.agent.Role, Failure: &failure}
		a.stop(a.append(typeResult, resultRecord{Effect: effect, Unsent: true}))
		a.finishSlot(s, effect)
		return true
	})
	if skipped := before - len(a.waiting); skipped > 0 {
		failed.events.queue(Warning(fmt.Sprintf("%d more item(s) were not sent to %s, since they would fail too (%s)", skipped, failed.agent.Name, failed.failure.Kind)))
	}
}
