package engine

import (
	"errors"
	"fmt"
)

// This file brings what the branches of a fork have done back to their parent.

// joinedTurns counts the asks of the tasks that are joined. The next task's turns come after them.
func (k *fork) joinedTurns() int { return k.turns - k.from.turns }

// joinTasks joins the ended tasks in list order, and lets the first unfinished one's events through.
func (k *fork) joinTasks() {
	for ; k.joined < k.started; k.joined++ {
		t := &k.tasks[k.joined]
		child := t.branch
		if child == nil {
			continue
		}
		for _, event := range child.held {
			child.send(event.Key, event)
		}
		child.held = nil
		if !t.ended {
			return
		}
		if failure, ok := errors.AsType[*Failure](t.err); ok && failure.Turn > 0 {
			failure.Turn += k.joinedTurns()
		}
		k.join(child, k.from.turns)
		t.branch = nil
	}
}

// finish returns the value of the phase.
func (k *fork) finish() (map[string]any, error) {
	var first *Failure
	for i := range k.tasks {
		t := &k.tasks[i]
		if t.err != nil && t.failure() == nil {
			k.keepResumeNeeds(k.quorum == len(k.tasks))
			return nil, t.err
		}
		if first == nil {
			first = t.failure()
		}
	}
	if k.succeeded < k.quorum {
		k.keepResumeNeeds(true)
		return nil, k.quorumFailure(first)
	}
	k.joinThreads()
	if k.phase.Each == nil {
		members := map[string]any{}
		for _, t := range k.tasks {
			members[t.phase.Name] = nil
			if t.err == nil {
				members[t.phase.Name] = t.value
			}
		}
		return members, nil
	}
	results, failures := []any{}, []any{}
	for i, t := range k.tasks {
		if t.err == nil {
			t.value["index"] = i
			results = append(results, t.value)
		} else {
			failures = append(failures, t.failure().itemValue(i))
		}
	}
	if k.phase.Ask != nil {
		return map[string]any{"replies": results, "failures": failures}, nil
	}
	return map[string]any{"results": results, "failures": failures}, nil
}

// keepResumeNeeds passes on what a resume can do about the programs of the halted tasks, and of the failed ones if they count.
func (k *fork) keepResumeNeeds(failuresCount bool) {
	for _, t := range k.tasks {
		if failuresCount || t.failure() == nil {
			k.onResume.possible = k.onResume.possible || t.onResume.possible
			k.onResume.needsDecision = k.onResume.needsDecision || t.onResume.needsDecision
		}
	}
}

// quorumFailure is the first failure. Under a quorum that was only a warning, so it now says why it counts.
func (k *fork) quorumFailure(first *Failure) *Failure {
	if k.quorum == len(k.tasks) {
		return first
	}
	failure := *first
	failure.Message = fmt.Sprintf("phase %q needs %d of its %d branches, and %d failed; the first: %s", k.key.Place(), k.quorum, len(k.tasks), k.failed, first.Message)
	failure.shown = false
	return &failure
}
