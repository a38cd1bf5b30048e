package engine

import (
	"errors"

	"palabre/engine/driver"
)

// This file keeps a call that can reach the world, through an MCP server or an unconfined shell, from being made twice.

func (a *fanOut) endOnce(s *slot) {
	if s.once {
		s.unsettled = s.reply == nil && (s.failure == nil || s.failure.mayHaveActed())
		a.stop(a.storeUncertain(-1))
	}
}

// mayHaveActed reports whether a failed call can have got as far as using a tool.
func (f *Failure) mayHaveActed() bool {
	return !f.neverStarted() && f.Kind != driver.KindUnsupportedModel
}

// mayAskAgain decides about such a call when a run is resumed without its reply. stored is nil if it left no result.
func (a *fanOut) mayAskAgain(s *slot, stored *resultRecord) bool {
	switch {
	case stored != nil && !stored.Failure.mayHaveActed(), a.host.Uncertain == DecisionRetry:
		return true
	case a.host.Uncertain == DecisionFail:
		a.failCall(s)
		return false
	}
	s.unsettled = true
	switch {
	case stored != nil && stored.Failure.catchable() && (a.survives(stored.Failure) || a.quorum < len(a.slots)):
		a.finishSlot(s, stored.Effect)
	case a.inspecting:
		a.stop(ErrSuspend)
	default:
		a.stop(failf(KindUncertain, "the call to %s in phase %q gave no usable reply, and since it can reach the world it is never made again by itself; "+
			"check what it did, then resume with %[3]s retry to make it again, or %[3]s fail to take it as failed",
			s.agent.Name, s.key.Place(), a.host.OptionName("uncertain")))
	}
	return false
}

// failCall stores the decision to take a call as failed.
func (a *fanOut) failCall(s *slot) {
	failure := failf(KindUncertain, "the call to %s in phase %q gave no usable reply, and is taken as failed", s.agent.Name, s.key.Place())
	failure.Agent, failure.decided = s.agent.Name, true
	effect := a.unsentEffect(s, failure)
	a.stop(a.commit(typeResult, resultRecord{Effect: effect, Unsent: true, Decided: true}))
	a.finishSlot(s, effect)
}

// noteUnsettled tells the report whether a resume needs a Decision, when the phase ends in err. It returns err.
func (a *fanOut) noteUnsettled(err error) error {
	if failure, ok := errors.AsType[*Failure](err); ok && a.caught(failure) {
		return err
	}
	for _, s := range a.slots {
		if s.unsettled {
			a.onResume = resumeNeeds{possible: true, needsDecision: true}
		}
	}
	return err
}
