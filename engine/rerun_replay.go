package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/spec"
)

// reuse follows a replay of one run's results through a mode that may have changed, up to the phase that a rerun starts from.
// Its methods do nothing on nil, which is what every other run has.
type reuse struct {
	// from holds the names of that phase, as in Key. reachedIn lists the branches that have got there.
	from, reachedIn []string
	// earlier is the replay through the mode as it was. It is nil for that one itself, which goes on to the end.
	earlier *reuse
	// actions holds the action of each visit that was entered, and sent what each of its effects would be given now.
	actions map[Key]string
	sent    map[Key]string
	// about holds what each effect is about: its item, and the commits that it starts from. A result about anything else cannot be reused.
	about map[Key]basis
	edges []edgeRecord
	// stoppedAt names the phase at which the replay first left off.
	stoppedAt string
}

func (k Key) visit() Key { return Key{Phase: k.Phase, Branch: k.Branch, Visit: k.Visit} }

// replay returns why the run does not get as far as its stored results should take it, or nil. It changes past.
func (u *reuse) replay(p *Plan, past *history) error {
	u.actions, u.sent, u.about = map[Key]string{}, map[Key]string{}, map[Key]basis{}
	for _, result := range past.results {
		result.Reused = result.Reused || u.earlier != nil
	}
	r := p.runWith(past, nil, Host{})
	r.inspecting, r.reuse = true, u
	top := r.topFrame()
	switch err := top.interpret(context.Background()); {
	case errors.Is(err, ErrSuspend):
		u.stoppedAt = cmp.Or(u.stoppedAt, r.report.Outcome)
		return nil
	case err == nil:
		return fmt.Errorf("with the stored results the run ends at %q, and never enters phase %q; it goes through %s",
			r.report.Outcome, u.from[0], strings.Join(distinct(top.path), ", "))
	case failureOf(err).Kind == kindMisfit:
		return err
	default:
		return fmt.Errorf("with the stored results the run fails in phase %q: %w; rerun from that phase", r.report.Outcome, err)
	}
}

func distinct(names []string) (first []string) {
	for _, name := range names {
		if !slices.Contains(first, name) {
			first = append(first, name)
		}
	}
	return first
}

// kindMisfit is a stored result that the mode can no longer take. No run ever has it.
const kindMisfit driver.Kind = "misfit"

func misfit(key Key, format string, args ...any) error {
	return failf(kindMisfit, "the stored result of phase %q cannot be reused: %s; rerun from %s", key.Place(), fmt.Sprintf(format, args...), key.Phase)
}

func (u *reuse) enter(f *frame) error {
	if u == nil {
		return nil
	}
	if slices.Contains(u.from, f.key.Phase) {
		u.reachedIn = append(u.reachedIn, f.name)
		if u.earlier != nil {
			u.stoppedAt = cmp.Or(u.stoppedAt, f.key.Phase)
			return ErrSuspend
		}
	}
	u.actions[f.key.visit()] = f.phase.Action
	hasResults := !slices.Contains([]string{"", spec.ActionEnd, spec.ActionCall, spec.ActionBranches}, f.phase.Action)
	if stored := f.past.results[f.key]; stored != nil && hasResults && stored.Action != f.phase.Action {
		return misfit(f.key, "it is that of the action %s, and the phase now has %s", stored.Action, f.phase.Action)
	}
	if f.isItem && f.phase.Call != nil {
		return u.checkBasis(f.key, basis{item: itemText(f.item)})
	}
	return nil
}

// lacksResult lets the new run go on where the earlier one had stopped. Anywhere else, that would pay for more than was asked.
func (u *reuse) lacksResult(f *frame) error {
	// A branch beside this one may have got to the phase while this one had failed.
	sameLine := func(branch string) bool {
		return strings.HasPrefix(branch, f.name) || strings.HasPrefix(f.name, branch)
	}
	if u.earlier != nil && slices.ContainsFunc(u.earlier.reachedIn, sameLine) {
		return failf(kindMisfit, "phase %q now comes before %q, and has no stored result for all that it does; rerun from %s", f.key.Place(), u.from[0], f.key.Phase)
	}
	u.stoppedAt = cmp.Or(u.stoppedAt, f.key.Phase)
	return ErrSuspend
}

// takeEdge reports whether it has kept the edge. The new run follows the routes as they are now.
func (u *reuse) takeEdge(edge edgeRecord) bool {
	if u != nil {
		u.edges = append(u.edges, edge)
	}
	return u != nil
}

// keeps reports whether a record with that key belongs to a visit that was replayed.
func (u *reuse) keeps(key Key) bool {
	_, entered := u.actions[key.visit()]
	return entered
}
