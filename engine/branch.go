package engine

import (
	"time"

	"palabre/engine/internal/spec"
)

// A branch is one line of work: the run's own, or one that a fork has started. It holds all that
// must not depend on what other branches do meanwhile. A fork joins it to its parent when it has ended.
type branch struct {
	*run
	// name is Key.Branch. fork is nil for the run's own branch, and index the place among the fork's.
	name  string
	fork  *fork
	index int

	progress
	// visits numbers the visits for Key.
	visits   map[string]int
	path     []string
	effects  []*Effect
	messages []Message
	onResume resumeNeeds
	threads  threads
	// copy is where the branch works, and state what its expressions see of that. Both are nil without a workspace.
	copy  *workCopy
	state *snapshot
	// held are the events that wait for earlier branches to end.
	held []Event

	coroutine
}

// progress is what a branch takes over from its parent at the fork.
type progress struct {
	// now is the time of the latest result, which is all that a replay can know of time.
	now   time.Time
	usage Usage
	// turns numbers the asks for events.
	turns int
}

// addEffect adds a finished effect, stored or new, to what the branch knows.
func (b *branch) addEffect(effect *Effect) {
	b.effects = append(b.effects, effect)
	if effect.EndedAt.After(b.now) {
		b.now = effect.EndedAt
	}
}

// countUsage adds a finished call to the usage that the branch's expressions see.
func (b *branch) countUsage(call *Effect) {
	if !call.Reused {
		b.usage.add(call.Usage, b.plan.header.ExactCost)
	}
}

// join adds what a branch has done to the frame that forked it.
func (f *frame) join(child *branch, fromTurn int) {
	f.path = append(f.path, child.path...)
	f.turns += child.turns - fromTurn
	if child.copy == f.copy {
		f.state = later(f.state, child.state)
	}
	for _, message := range child.messages {
		f.transcribe(message)
	}
	for _, effect := range child.effects {
		switch effect.Action {
		case spec.ActionRun:
			f.addProgram(effect)
		case spec.ActionAsk:
			f.addEffect(effect)
			f.countUsage(effect)
		default:
			f.addEffect(effect)
		}
	}
}

// send passes an event on, or holds it until the branches before this one have ended.
func (b *branch) send(key Key, event Event) {
	event.Key = key
	switch {
	case b.host.Event == nil:
	case b.fork == nil:
		b.deliver(event)
	case b.index > b.fork.joined:
		b.held = append(b.held, event)
	default:
		event.earlierTurns += b.fork.joinedTurns()
		b.fork.send(key, event)
	}
}

// live reports whether the branch's events reach the host as they happen.
func (b *branch) live() bool { return b.fork == nil || b.index == b.fork.joined && b.fork.live() }

// stopped reports whether an earlier branch has halted the run, so that this one must start nothing.
// Earlier ones go on, so which failure ends the run does not depend on timing.
func (b *branch) stopped() bool {
	return b.fork != nil && (b.index > b.fork.haltedAt || b.fork.stopped())
}

// tolerant reports whether a quorum may let the run go on after this branch has failed.
func (b *branch) tolerant() bool {
	return b.fork != nil && (b.fork.quorum < len(b.fork.tasks) || b.fork.tolerant())
}
