package modetest

import (
	"cmp"
	"encoding/json"
	"slices"

	"palabre/engine"
	"palabre/engine/internal/spec"
	"palabre/engine/journal"
)

// This file chooses which effects of a stored run go into its test.

// withUnsent adds the items that failed without a call, since a test scripts every item.
func withUnsent(effects []*engine.Effect, records []journal.Record) []*engine.Effect {
	effects = slices.Clone(effects)
	for _, record := range records {
		var result struct {
			engine.Effect
			Unsent bool
		}
		if json.Unmarshal(record.Data, &result) == nil && result.Unsent {
			effects = append(effects, &result.Effect)
		}
	}
	visit := func(e *engine.Effect) engine.Key { return engine.Key{Phase: e.Phase, Branch: e.Branch, Visit: e.Visit} }
	firstAt := map[engine.Key]int{}
	for i, effect := range slices.Backward(effects) {
		firstAt[visit(effect)] = i
	}
	slices.SortStableFunc(effects, func(a, b *engine.Effect) int {
		return cmp.Or(cmp.Compare(firstAt[visit(a)], firstAt[visit(b)]), cmp.Compare(a.Index, b.Index), cmp.Compare(a.Attempt, b.Attempt))
	})
	return effects
}

// standing leaves out the attempts that a resume made again, since a test runs in one go.
func standing(effects []*engine.Effect, records []journal.Record) []*engine.Effect {
	// The order is the journal's, since a coarse clock gives several records one time.
	failures, failuresBefore := 0, map[engine.Key]int{}
	for _, record := range records {
		var summary journal.Summary
		var key engine.Key
		switch {
		case record.Type == journal.TypeStatus && json.Unmarshal(record.Data, &summary) == nil && summary.Status == journal.Failed:
			failures++
		case record.Type == "result" && json.Unmarshal(record.Data, &key) == nil:
			failuresBefore[key] = failures
		}
	}
	last := lastAttempts(effects)
	return slices.DeleteFunc(slices.Clone(effects), func(effect *engine.Effect) bool {
		final := last[slotOf(effect)]
		return effect.Action == spec.ActionRun && effect != final || failuresBefore[effect.Key] < failuresBefore[final.Key]
	})
}

// withoutOvercomeFailures leaves out the attempts before one that succeeded.
func withoutOvercomeFailures(effects []*engine.Effect) []*engine.Effect {
	last := lastAttempts(effects)
	return slices.DeleteFunc(slices.Clone(effects), func(effect *engine.Effect) bool {
		return effect.Failure != nil && last[slotOf(effect)].Failure == nil
	})
}

func slotOf(effect *engine.Effect) engine.Key {
	slot := effect.Key
	slot.Attempt = 0
	return slot
}

func lastAttempts(effects []*engine.Effect) map[engine.Key]*engine.Effect {
	last := map[engine.Key]*engine.Effect{}
	for _, effect := range effects {
		last[slotOf(effect)] = effect
	}
	return last
}
