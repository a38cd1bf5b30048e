package engine

import (
	"maps"
	"slices"

	"palabre/engine/internal/spec"
	"palabre/engine/relay"
)

// This file finds what a rerun would do to the world a second time.

// repeats takes the phases that have acted and whose results are not reused. It names those that m could do again, and gives the action of each other.
func repeats(earlier *Plan, m *spec.Mode, past *history, planned *reuse) (repeated []string, dropped map[string]string) {
	before, now := phasesByName(earlier.mode.spec), phasesByName(m)
	acted, dropped := map[string]string{}, map[string]string{}
	if earlier.header.Rerun != nil {
		maps.Copy(acted, earlier.header.Rerun.Acted)
	}
	for key := range past.intents {
		ph := before[key.Phase]
		if ph != nil && !planned.keeps(key) && !didNothing(past.results[key]) && (actsOnce(ph) || now[key.Phase] != nil && actsOnce(now[key.Phase])) {
			acted[key.Phase] = ph.Action
		}
	}
	for _, name := range slices.Sorted(maps.Keys(acted)) {
		repeatsIt := func(ph *spec.Phase) bool { return ph.Action == acted[name] && actsOnce(ph) }
		// Where the name is gone or does something else, the action may have moved to any phase.
		candidates := slices.Collect(maps.Values(now))
		if same := now[name]; same != nil && same.Action == acted[name] {
			candidates = []*spec.Phase{same}
		}
		if slices.ContainsFunc(candidates, repeatsIt) {
			repeated = append(repeated, name)
		} else {
			dropped[name] = acted[name]
		}
	}
	return repeated, dropped
}

// actsOnce reports whether a phase can do something that must not happen twice.
func actsOnce(ph *spec.Phase) bool {
	return ph.Relay != nil || ph.Run != nil && !ph.Run.Idempotent || ph.Ask != nil && ph.Ask.Allow != nil && !ph.Ask.Idempotent
}

// didNothing reports whether a result, which may be nil, shows that its effect never reached the world.
func didNothing(result *resultRecord) bool {
	switch {
	case result == nil:
		return false
	case result.Relay != nil:
		return result.Relay.Delivery.Status == relay.NotDelivered
	}
	return result.Failure != nil && !result.Failure.mayHaveActed()
}
