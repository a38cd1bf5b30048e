package engine

import (
	"context"

	"palabre/engine/driver"
	"palabre/engine/internal/spec"
	"palabre/engine/journal"
)

// This file decides whether a program runs again when a stored run is resumed.

// A Decision says what to do about a program, or a call that can reach the world, that was stopped midway and is not idempotent.
// Nobody knows how much of its work it did.
type Decision string

// The decisions.
const (
	// DecisionRetry runs it again.
	DecisionRetry Decision = "retry"
	// DecisionFail takes it as failed, with KindUncertain, and follows the phase's onError.
	DecisionFail Decision = "fail"
)

// resumeNeeds says whether a resume can run again the program that a branch has ended in, and whether it needs a Decision for that.
type resumeNeeds struct{ possible, needsDecision bool }

// programEffect returns the stored result of the phase's program when that stands, and otherwise runs the program.
func (f *frame) programEffect(ctx context.Context) (*Effect, error) {
	last, key := f.replayProgram()
	switch {
	case last == nil:
	case f.replaying || !f.canRunAgain(last):
		return last, nil
	case last.Failure.neverStarted():
	case f.phase.Run.Idempotent && f.fork != nil: // a decision is about the other programs of the fork
	case f.host.Uncertain == DecisionFail && last.Failure.stoppedMidway():
		return f.failProgram(key, last)
	case f.phase.Run.Idempotent || f.host.Uncertain == DecisionRetry:
	case f.survives(last.Failure):
		f.noteResume(last) // it counts only if the quorum is missed
		return last, nil
	case f.inspecting:
		f.noteResume(last)
		return nil, ErrSuspend
	default:
		f.noteResume(last)
		option := f.host.OptionName("uncertain")
		return nil, failf(KindUncertain, "the program of phase %q was stopped midway, and is never made again by itself; "+
			"check what it did, then resume with %[2]s retry to run it again, or %[2]s fail to take it as failed", key.Place(), option)
	}
	if f.inspecting && last != nil {
		f.noteResume(last)
	}
	effect, err := f.startProgram(ctx, key)
	if err == nil && f.canRunAgain(effect) {
		f.noteResume(effect)
	}
	return effect, err
}

// replayProgram goes through the stored attempts. It returns the last one, or nil, and the key of the next.
func (f *frame) replayProgram() (last *Effect, next Key) {
	for next = f.key; f.past.attempted(next); next.Attempt++ {
		if stored := f.past.results[next]; stored != nil {
			last = stored.Effect
			f.takeChanges(stored)
		} else {
			failure := failf(driver.KindCancelled, "the program left no result")
			failure.Phase = next.Phase
			last = &Effect{Key: next, Action: spec.ActionRun, StartedAt: f.now, EndedAt: f.now, Failure: failure}
		}
		if last.Args == nil {
			// An intent holds no command, and neither does a result of the first release.
			program, _ := f.program(next)
			last.Args = program.Args
		}
		f.addProgram(last)
	}
	return last, next
}

// canRunAgain reports whether an attempt ended the run in a way that another attempt could get past.
func (f *frame) canRunAgain(attempt *Effect) bool {
	failure := attempt.Failure
	switch {
	case failure == nil || failure.decided:
		return false
	case failure.neverStarted():
		return !failure.badArguments()
	}
	return !f.caught(failure) && (failure.stoppedMidway() || f.phase.Run.Idempotent)
}

// noteResume tells the report that a resume can run the program again, and whether it needs a decision for that.
func (f *frame) noteResume(attempt *Effect) {
	if f.caught(attempt.Failure) {
		return
	}
	f.onResume = resumeNeeds{possible: true, needsDecision: attempt.Failure.stoppedMidway() && !f.phase.Run.Idempotent}
}

// storeIntent goes before an effect that may not be safe to repeat, so that after a crash the journal shows that it may have happened.
// Unless it fails, storeUncertain(-1) must follow.
func (f *frame) storeIntent(key Key) error {
	err := f.storeUncertain(1)
	if err == nil {
		err = f.commit(typeIntent, key)
	}
	if err != nil {
		_ = f.storeUncertain(-1) // the journal has just failed
	}
	return err
}

// storeUncertain tells a list of runs whether a kill at this point would need a decision. change is 1 when a program or a call starts, and -1 when it ends.
func (f *frame) storeUncertain(change int) error {
	if f.phase.Run != nil && f.phase.Run.Idempotent {
		return nil
	}
	f.unsafeEffects += change
	return f.storeStatus(f, journal.Running)
}

// failProgram stores the decision to take a program as failed.
func (f *frame) failProgram(key Key, stopped *Effect) (*Effect, error) {
	failure := failf(KindUncertain, "the program of phase %q was stopped midway, and is taken as failed", key.Place())
	failure.decided = true
	return f.storeUnstarted(Program{Key: key, Args: stopped.Args}, failure)
}
