package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"palabre/engine/driver"
	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/spec"
	"palabre/engine/journal"
)

const defaultParallel = 16

// An asking is one visit to an ask: a fan-out, of one call when the phase has no `each`.
// Only the calls leave the interpreter's goroutine, and they report back through news.
type asking struct {
	*frame
	spec             *spec.Ask
	slots            []*slot
	quorum, parallel int
	timeout          time.Duration

	// waiting holds the slots that need a call.
	waiting           []*slot
	underWay          int
	succeeded, gaveUp int
	news              chan news
	// shown is the first slot whose group of events is not closed yet.
	shown int
	// halt is why no more calls start. Those under way are paid for, so they may finish.
	halt error
}

// A slot is one agent's share of an ask, over all its attempts.
type slot struct {
	key   Key
	item  any
	agent Agent
	turn  int
	// repairs and retries count what has been used up; refused is the reply that the next attempt repairs.
	repairs, retries int
	refused          *Effect

	// Once the slot is settled, it has a reply or a failure.
	reply   *Effect
	failure *Failure
	// live is set once this process has started a call for the slot.
	live  bool
	group group
}

type news struct {
	slot     *slot
	progress *driver.Progress
	started  time.Time
	reply    driver.Reply
	err      error
}

func (f *frame) ask(ctx context.Context) (map[string]any, error) {
	a := &asking{frame: f, spec: f.last.Ask, news: make(chan news, defaultParallel)}
	if err := a.prepare(); err != nil {
		return nil, err
	}
	for _, s := range a.slots {
		a.replay(s)
	}
	if len(a.waiting) > 0 {
		a.halt = a.goLive(ctx)
		a.work(ctx)
	}
	return a.finish()
}

func (a *asking) prepare() (err error) {
	items := []any{nil}
	if a.spec.Each != nil {
		if items, err = a.env.List(a.spec.Each); err != nil {
			return err
		}
	}
	if len(items) > spec.MaxFanOut {
		return a.spec.Each.Errorf("each gave %d items, and a phase can ask %d", len(items), spec.MaxFanOut)
	}
	var quorumErr, parallelErr, timeoutErr error
	a.quorum, quorumErr = a.env.Int(a.spec.Quorum, min(len(items), 1), spec.MaxFanOut, len(items))
	a.parallel, parallelErr = a.env.Int(a.spec.Parallel, 1, spec.MaxFanOut, defaultParallel)
	a.timeout, timeoutErr = timeoutOf(a.last, a.env)
	if err := errors.Join(quorumErr, parallelErr, timeoutErr); err != nil {
		return err
	}
	if a.host.Serial {
		a.parallel = 1
	}
	// No answers must never read as agreement, although all([], ...) is true.
	a.quorum = max(a.quorum, 1)
	if len(items) < a.quorum {
		failure := failf(KindNoQuorum, "phase %q needs %d answer(s) and has %d item(s) to ask about", a.key.Phase, a.quorum, len(items))
		failure.Phase = a.key.Phase
		return failure
	}
	for i, item := range items {
		a.turns++
		s := &slot{key: a.key, item: item, turn: a.turns}
		s.key.Index = i
		unbind := a.bind(s)
		value, err := a.env.Value(a.spec.Agent)
		unbind()
		if err != nil {
			return err
		}
		var isAgent bool
		if s.agent, isAgent = agentOf(value); !isAgent {
			return a.spec.Agent.Errorf("ask gave %s, not an agent", jsonval.Show(value))
		}
		a.slots = append(a.slots, s)
	}
	return nil
}

// bind shows expressions the slot's item, index and agent.
func (a *asking) bind(s *slot) (unbind func()) {
	item, index, self := a.env.Bind("item", s.item), a.env.Bind("index", s.key.Index), a.env.Bind("self", s.agent.value())
	return func() { item(); index(); self() }
}

// replay goes through the slot's stored attempts. A failure stands only if the run went on
// from it; one that ended the run is forgotten, and the call is made again.
func (a *asking) replay(s *slot) {
	for effect := a.past.results[s.key]; effect != nil; effect = a.past.results[s.key] {
		a.note(effect)
		a.report.Usage.add(effect)
		if s.spend(effect, a.spec) {
			continue
		}
		if effect.Failure == nil || a.replaying && a.past.results[s.key] == nil {
			a.settle(s, effect)
			return
		}
		s.repairs, s.retries, s.refused = 0, 0, nil
	}
	a.waiting = append(a.waiting, s)
}

// spend moves on to the slot's next attempt, and reports whether the phase allows one after this effect.
func (s *slot) spend(effect *Effect, ask *spec.Ask) bool {
	s.key.Attempt++
	switch failure := effect.Failure; {
	case failure == nil:
		return false
	case failure.Kind == KindInvalidOutput && s.repairs < ask.Repair:
		s.repairs, s.refused = s.repairs+1, effect
	case failure.retryable() && s.retries < ask.Retry:
		s.retries++
	default:
		return false
	}
	return true
}

func (a *asking) settle(s *slot, effect *Effect) {
	if effect.Failure == nil {
		s.reply = effect
		a.succeeded++
		if !a.spec.Unrecorded {
			a.answered++
		}
	} else {
		s.failure = effect.Failure
		a.gaveUp++
	}
}

func (a *asking) stop(err error) {
	if a.halt == nil {
		a.halt = err
	}
}

func (a *asking) work(ctx context.Context) {
	unsynced := false
	for {
		for a.halt == nil && len(a.waiting) > 0 && a.underWay < a.parallel {
			a.halt = a.launch(ctx, a.waiting[0])
			if a.halt == nil {
				a.waiting = a.waiting[1:]
			}
		}
		// Results that arrive together share one sync, and none is shown before it.
		if len(a.news) == 0 || !unsynced {
			if unsynced {
				a.stop(a.sync())
			}
			unsynced = false
			a.show()
		}
		if a.underWay == 0 {
			return
		}
		if n := <-a.news; n.progress != nil {
			a.progress(n.slot, *n.progress)
		} else {
			a.underWay--
			unsynced = true
			a.receive(ctx, n)
		}
	}
}

func (a *asking) launch(ctx context.Context, s *slot) error {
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
		OnProgress: func(p driver.Progress) { a.news <- news{slot: s, progress: &p} },
	}}
	if a.last.Output != nil {
		call.Request.Schema = a.last.Output.JSON
	}
	var pause time.Duration
	if s.retries > 0 {
		pause = min(250*time.Millisecond<<s.retries, 8*time.Second)
	}
	s.live = true
	s.group.restart()
	a.underWay++
	a.trace(s.step(CallStarted))
	started := a.host.Now()
	go func() {
		if pause > 0 {
			a.host.Pause(ctx, pause)
		}
		ctx, cancel := withTimeout(ctx, a.timeout)
		defer cancel()
		reply, err := a.host.Ask(ctx, call)
		a.news <- news{slot: s, started: started, reply: reply, err: err}
	}()
	return nil
}

func (s *slot) step(kind StepKind) Step {
	return Step{Kind: kind, Key: s.key, Agent: s.agent.Name, Role: s.agent.Role}
}

func (a *asking) receive(ctx context.Context, n news) {
	s := n.slot
	if errors.Is(n.err, ErrSuspend) {
		a.stop(ErrSuspend)
		return
	}
	effect := a.judge(ctx, n)
	ended := s.step(CallEnded)
	ended.Effect = effect
	if effect.Failure != nil && effect.Failure.Kind == driver.KindCancelled {
		// A cancelled call is unfinished, not failed: nothing is stored, and a resume makes it again.
		a.stop(effect.Failure)
		s.failure = effect.Failure
	} else {
		a.stop(a.append(typeResult, effect))
		a.note(effect)
		a.report.Usage.add(effect)
		if s.spend(effect, a.spec) {
			a.queue(s, Notice(effect.Failure.Message+"; asking again"))
			a.waiting = append([]*slot{s}, a.waiting...)
		} else {
			a.settle(s, effect)
		}
		if effect.Failure == nil && effect.Cut != "" {
			a.queue(s, Warning(fmt.Sprintf("%s did not finish, so its reply is cut short (%s)", s.agent.Name, effect.Cut)))
		}
		if warning := a.unmetered(effect); warning != "" {
			a.queue(s, Warning(warning))
		}
		if a.underWay > 0 {
			a.stop(a.noteStatus(a.frame, journal.Running))
		}
	}
	ended.Usage = a.report.Usage
	a.trace(ended)
}

// finish puts the replies in the transcript, whatever happened, and returns the value of the phase.
func (a *asking) finish() (map[string]any, error) {
	replies, failures := []any{}, []any{}
	var first *Failure
	a.answered = 0
	for _, s := range a.slots {
		switch {
		case s.reply != nil:
			replies = append(replies, a.replyValue(s.reply))
			if !a.spec.Unrecorded {
				a.transcribe(Message{Phase: a.key.Phase, Agent: s.reply.Agent, Role: s.reply.Role, Text: a.replyText(s.reply), CreatedAt: s.reply.EndedAt})
			}
		case s.failure != nil:
			value := s.failure.value()
			value["index"], failures = s.key.Index, append(failures, value)
			if first == nil {
				first = s.failure
			}
		}
	}
	switch {
	case a.halt != nil:
		return nil, a.halt
	case a.succeeded < a.quorum:
		return nil, first
	case a.spec.Each == nil:
		return replies[0].(map[string]any), nil
	}
	return map[string]any{"replies": replies, "failures": failures}, nil
}
