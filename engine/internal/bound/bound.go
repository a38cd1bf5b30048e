// Package bound works out, before a run, the most agent calls that it can make.
package bound

import (
	"slices"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/spec"
)

// Unbounded stands for a number that only the run will tell.
const Unbounded = 1 << 29

// A Measure says what one agent's share of an ask counts for.
type Measure func(*spec.Ask) int

// Calls counts every attempt, Asks only the first, and Replies only those that enter the transcript.
var (
	Calls   Measure = func(ask *spec.Ask) int { return 1 + ask.Repair + ask.Retry }
	Asks    Measure = func(*spec.Ask) int { return 1 }
	Replies Measure = func(ask *spec.Ask) int {
		if ask.Unrecorded {
			return 0
		}
		return 1
	}
)

// Most returns the highest total from the start or a wait to the next wait or the end.
// A call counts as the longest such stretch of its mode, even when that mode waits.
// The env holds what the run cannot change, and nothing else.
func Most(m *spec.Mode, env *eval.Env, measure Measure) int {
	return most(sizer{mode: m, env: env}, measure, map[callee]int{})
}

func most(s sizer, measure Measure, callees map[callee]int) int {
	w := &walk{
		sizer: s, measure: measure, callees: callees,
		next: map[*spec.Phase][]*spec.Phase{}, cycle: map[*spec.Phase][]*spec.Phase{},
		onward: map[*spec.Phase]int{}, stretches: map[*spec.Phase]int{},
	}
	start := s.mode.Phase(s.mode.Start.Name)
	w.link(start)
	w.findCycles()
	total := w.from(start)
	for ph := range w.next {
		if ph.Wait == nil {
			continue
		}
		for _, answered := range w.targets(ph) {
			total = max(total, w.from(answered))
		}
	}
	return total
}

type walk struct {
	sizer
	measure Measure
	callees map[callee]int
	// next holds the phases that can be reached, each with where it leads without a wait.
	next map[*spec.Phase][]*spec.Phase
	// cycle holds, for each phase, the phases that share a cycle with it, itself included.
	cycle             map[*spec.Phase][]*spec.Phase
	onward, stretches map[*spec.Phase]int
}

// targets leaves out the routes that the inputs and seats already rule out.
func (w *walk) targets(ph *spec.Phase) []*spec.Phase {
	var all []*spec.Phase
	settled := false
	for _, edge := range ph.Edges() {
		value, known := w.constant(edge.When)
		if isRoute := edge.Command == nil && !edge.OnError; isRoute && (settled || known && value != true) {
			continue
		}
		all = append(all, w.mode.Phase(edge.To.Name))
		settled = settled || known
	}
	return all
}

func (w *walk) link(ph *spec.Phase) {
	if _, linked := w.next[ph]; linked {
		return
	}
	targets := w.targets(ph)
	w.next[ph] = targets
	if ph.Wait != nil {
		w.next[ph] = nil
	}
	for _, target := range targets {
		w.link(target)
	}
}

// findCycles is Tarjan's search for strongly connected components.
func (w *walk) findCycles() {
	order := map[*spec.Phase]int{}
	var stack []*spec.Phase
	var visit func(*spec.Phase) int
	visit = func(ph *spec.Phase) int {
		own, bottom := len(order)+1, len(stack)
		order[ph] = own
		stack = append(stack, ph)
		low := own
		for _, target := range w.next[ph] {
			if order[target] == 0 {
				low = min(low, visit(target))
			} else if w.cycle[target] == nil {
				low = min(low, order[target])
			}
		}
		if low == own {
			members := slices.Clone(stack[bottom:])
			for _, member := range members {
				w.cycle[member] = members
			}
			stack = stack[:bottom]
		}
		return low
	}
	for ph := range w.next {
		if order[ph] == 0 {
			visit(ph)
		}
	}
}

func (w *walk) together(a, b *spec.Phase) bool { return w.cycle[a][0] == w.cycle[b][0] }

// from bounds all that follows entering ph. Inside a cycle, every visit to a
// limited phase starts one stretch, which ends before the next limited phase.
func (w *walk) from(ph *spec.Phase) int {
	if total, done := w.onward[ph]; done {
		return total
	}
	inside, after, loops := 0, 0, false
	for _, member := range w.cycle[ph] {
		for _, target := range w.next[member] {
			if w.together(ph, target) {
				loops = true
			} else {
				after = max(after, w.from(target))
			}
		}
	}
	if ph.Limit == nil || !loops {
		inside = w.stretch(ph)
	}
	for _, member := range w.cycle[ph] {
		if loops && member.Limit != nil {
			inside = add(inside, multiply(w.number(member.Limit.Tree), w.stretch(member)))
		}
	}
	w.onward[ph] = add(inside, after)
	return w.onward[ph]
}

func (w *walk) stretch(ph *spec.Phase) int {
	if total, done := w.stretches[ph]; done {
		return total
	}
	rest := 0
	for _, target := range w.next[ph] {
		if w.together(ph, target) && target.Limit == nil {
			rest = max(rest, w.stretch(target))
		}
	}
	w.stretches[ph] = add(w.cost(ph), rest)
	return w.stretches[ph]
}

// cost bounds one visit to a phase, or one branch.
func (w *walk) cost(ph *spec.Phase) int {
	once := w.actionCost(ph, &w.sizer)
	if ph.Each == nil {
		return once
	}
	if once < Unbounded || !w.settled(ph.Each.Tree) {
		return multiply(w.length(ph.Each.Tree, nil), once)
	}
	// No schema bounds the callee, but what each item gives it may.
	items, _ := w.env.List(ph.Each) // a plan reports one that fails
	total := 0
	for i, item := range items {
		total = add(total, w.actionCost(ph, w.forItem(item, i)))
	}
	return total
}

func (w *walk) actionCost(ph *spec.Phase, s *sizer) (total int) {
	switch {
	case ph.Ask != nil:
		return w.measure(ph.Ask)
	case ph.Call != nil:
		key, inner := s.callee(ph)
		if _, done := w.callees[key]; !done {
			w.callees[key] = most(inner, w.measure, w.callees)
		}
		return w.callees[key]
	}
	for _, branch := range ph.Branches {
		total = add(total, w.cost(branch))
	}
	return total
}

func add(a, b int) int { return min(a+b, Unbounded) }

func multiply(a, b int) int {
	if a != 0 && b > Unbounded/a {
		return Unbounded
	}
	return a * b
}
