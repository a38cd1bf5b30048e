package engine

import (
	"cmp"
	"slices"
)

// replay takes the stored results of all slots, and counts their usage in the order in which they were stored.
func (a *fanOut) replay() {
	var calls []*resultRecord
	for _, s := range a.slots {
		calls = append(calls, a.replaySlot(s)...)
	}
	slices.SortFunc(calls, func(x, y *resultRecord) int { return cmp.Compare(x.line, y.line) })
	for _, call := range calls {
		a.countUsage(call.Effect)
	}
}

// replaySlot goes through the slot's stored attempts, and returns the calls that were made.
// A failure stands only if the run went on from it. If it ended the run, the call is made again.
func (a *fanOut) replaySlot(s *slot) (calls []*resultRecord) {
	for a.past.attempted(s.key) {
		stored := a.past.results[s.key]
		s.once = a.past.intents[s.key]
		if stored == nil {
			s.key.Attempt++
		} else {
			if !stored.Unsent {
				a.addEffect(stored.Effect)
				calls = append(calls, stored)
			}
			if a.takeResult(s, stored) {
				continue
			}
		}
		isLast := !a.past.attempted(s.key)
		if stored != nil && (stored.Failure == nil || isLast && (a.replaying || stored.Decided)) {
			a.finishSlot(s, stored.Effect)
			return calls
		}
		if isLast && s.once && !a.mayAskAgain(s, stored) {
			return calls
		}
		s.restart()
	}
	a.waiting = append(a.waiting, s)
	return calls
}
