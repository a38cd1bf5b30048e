package engine

import (
	"errors"
	"fmt"

	"palabre/engine/internal/spec"
)

// This file holds what a fan-out of calls and a fork have in common.

const defaultParallel = 16

// A width says how many items of a phase must succeed, and how many can be at work at once.
type width struct{ quorum, parallel int }

// items evaluates each, quorum and parallel. A phase without each has a nil item for each branch, or else one.
func (f *frame) items() (items []any, w width, err error) {
	ph := f.phase
	if f.isItem {
		return []any{f.item}, width{quorum: 1, parallel: 1}, nil
	}
	items = make([]any, max(len(ph.Branches), 1))
	if ph.Each != nil {
		if items, err = f.env.List(ph.Each); err != nil {
			return nil, w, err
		}
	}
	if len(items) > spec.MaxFanOut {
		return nil, w, tooManyItems(ph, len(items))
	}
	var quorumErr, parallelErr error
	w.quorum, quorumErr = f.env.Int(ph.Quorum, min(len(items), 1), spec.MaxFanOut, len(items))
	w.parallel, parallelErr = f.env.Int(ph.Parallel, 1, spec.MaxFanOut, defaultParallel)
	if err := errors.Join(quorumErr, parallelErr); err != nil {
		return nil, w, err
	}
	if f.host.Serial {
		w.parallel = 1
	}
	// all([], ...) is true, so without a result a mode would see an agreement.
	w.quorum = max(w.quorum, 1)
	if len(items) >= w.quorum {
		return items, w, nil
	}
	format := "phase %q needs %d answer(s) and has %d item(s) to ask about"
	if ph.Ask == nil {
		format = "phase %q needs %d result(s) and has %d item(s) to work on"
	}
	if len(items) == 0 {
		format += "; if the list may be empty, route around the phase"
	}
	failure := failf(KindNoQuorum, format, f.key.Place(), w.quorum, len(items))
	failure.Phase = f.key.Phase
	return nil, w, failure
}

func tooManyItems(ph *spec.Phase, count int) error {
	return ph.Each.Errorf("each gave %d items, and a phase can take %d", count, spec.MaxFanOut)
}

func itemError(ph *spec.Phase, index int, err error) error {
	return fmt.Errorf("%w (for item %d of %s)", err, index, oneLine(ph.Each))
}

// traceProgress reports how far a phase with each or branches has come.
func (f *frame) traceProgress(total, done, failed int) {
	if f.phase.Each != nil && !f.isItem || f.phase.Branches != nil {
		f.traceLive(Step{Kind: Progressed, Total: total, Done: done, Failed: failed})
	}
}

// itemValue is an entry of `failures`.
func (f *Failure) itemValue(index int) map[string]any {
	value := f.value()
	value["index"] = index
	return value
}
