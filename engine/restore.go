package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"palabre/engine/internal/check"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/journal"
)

// Restore returns the plan of a stored run, with the mode as it was when the run began.
// No rule of the checker can refuse that mode, so a stricter one never locks a stored run.
// The journal can name programs to run, so the caller decides whether to trust Mode.Sources.
func Restore(j *journal.Journal) (*Plan, error) { return restore(j, nil) }

// restore parses the stored mode, unless it is the likely one, which may be nil.
func restore(j *journal.Journal, likely *Mode) (*Plan, error) {
	past, err := readHistory(j.Records())
	if err != nil {
		return nil, err
	}
	if past.header == nil || past.header.Sources == nil {
		return nil, fmt.Errorf("%w: it has no header", journal.ErrCorrupt)
	}
	mode := likely
	if mode == nil || !mode.sources.equal(past.header.Sources) {
		if mode, err = storedMode(past.header.Sources); err != nil {
			return nil, fmt.Errorf("%w: its mode does not load:\n%w", journal.ErrCorrupt, err)
		}
	}
	return &Plan{mode: mode, header: *past.header, stored: past, restored: true}, nil
}

// storedMode fails only for a text that cannot be understood, or that routes to a phase which it lacks.
func storedMode(files *sources) (*Mode, error) {
	report := &source.Report{}
	mode := &Mode{spec: parseMode(files, report), sources: files}
	unreadable := slices.DeleteFunc(diagnosticsOf(report), func(d Diagnostic) bool {
		return d.Severity != SeverityError || slices.Contains(source.LintRules, source.Rule(d.Rule))
	})
	if mode.spec == nil || len(unreadable) > 0 {
		return nil, errors.New(unreadable.String())
	}
	if mode.anyPhase(func(in *spec.Mode, ph *spec.Phase) bool {
		return in.Phase(in.Start.Name) == nil || slices.ContainsFunc(ph.Edges(), func(edge spec.Edge) bool { return in.Phase(edge.To.Name) == nil })
	}) {
		return nil, errors.New("a route leads to a phase that does not exist")
	}
	check.Mode(mode.spec, report)
	mode.breaksRules = report.Errors() > 0
	return mode, nil
}

// Changes alter a stored run before it is resumed.
type Changes struct {
	// Seats replaces agents. A seat that took its agent from another one follows that one.
	Seats map[string][]Pick
	// Agents are the agents as they are now configured.
	Agents []Agent
	// Roles are added to those that the run began with, or replace them.
	Roles map[string]string
	// Fallbacks are as in Options. A stored run does not keep them.
	Fallbacks map[string][]Pick
	// Budget raises or lowers the bounds that it sets.
	Budget Budget
	// Dir is where the run now works, if it has moved.
	Dir string
}

// With returns a restored plan with changes made. Replies that are stored keep the agent that gave them.
func (p *Plan) With(changes Changes) (*Plan, error) {
	next := *p
	next.fallbacks = changes.Fallbacks
	next.header.Budget, next.header.Agents = changes.Budget.Or(p.header.Budget), slices.Clone(changes.Agents)
	next.header.Roles.Config = p.header.Roles.Config.with(changes.Roles)
	if changes.Dir != "" {
		next.header.Session.Dir = changes.Dir
	}
	// An agent that has left the config may still be named by what is replayed.
	for _, agent := range p.header.Agents {
		if !slices.ContainsFunc(next.header.Agents, func(a Agent) bool { return a.Name == agent.Name }) {
			next.header.Agents = append(next.header.Agents, agent)
		}
	}
	if len(changes.Seats) > 0 {
		var err error
		if next.header.Seating, err = p.reseat(changes.Seats, next.header.Agents, next.roles()); err != nil {
			return nil, err
		}
		if err := checkReseating(p.mode.spec, p.header.Seating, next.header.Seating, cmp.Or(p.stored, &history{})); err != nil {
			return nil, err
		}
	}
	next.changed = p.changed || !reflect.DeepEqual(next.header.settings, p.header.settings)
	return &next, next.checkFallbacks()
}

// keptPicks puts the agents of an earlier seating back in the seats of m, apart from those that are changed or were derived.
func keptPicks(m *spec.Mode, was seating, changed map[string][]Pick) map[string][]Pick {
	picks := map[string][]Pick{}
	maps.Copy(picks, changed)
	names := func(pick Pick) bool { return pick.Agent != "" }
	for _, seat := range m.Seats {
		if picks[seat.Name] != nil {
			picks[seat.Name] = keepPlaces(was.Seats[seat.Name], picks[seat.Name])
		}
		inKeptList := was.Seats[listOf(m, seat)] != nil
		if inKeptList || slices.Contains(was.Derived, seat.Name) || slices.ContainsFunc(changed[seat.Name], names) {
			continue
		}
		var kept []Pick
		for i, agent := range was.Seats[seat.Name] {
			kept = append(kept, Pick{Agent: agent.Name, Model: agent.Model, Role: agent.Role})
			if i < len(seat.Members) && slices.ContainsFunc(changed[seat.Members[i]], names) {
				kept[i] = changed[seat.Members[i]][0]
			}
		}
		picks[seat.Name] = append(kept, changed[seat.Name]...)
	}
	return picks
}

func (p *Plan) reseat(changed map[string][]Pick, agents []Agent, known roles) (seating, error) {
	m := p.mode.spec
	picks := keptPicks(m, p.header.Seating, changed)
	seats, err := fillSeats(m, p.header.Inputs, known, Options{Seats: picks, Agents: agents})
	if err != nil {
		return seats, err
	}
	for _, seat := range m.Seats {
		was, is := p.header.Seating.Seats[seat.Name], seats.Seats[seat.Name]
		if seat.List && len(was) != len(is) {
			return seats, fmt.Errorf("seat %q held %d agents and cannot now hold %d; name all of them, with the new one in place of the old", seat.Name, len(was), len(is))
		}
	}
	return seats, nil
}

// keepPlaces moves each agent that stays in a list back to where it was, since stored replies go by place.
func keepPlaces(was []Agent, picks []Pick) []Pick {
	picks = slices.Clone(picks)
	both := min(len(was), len(picks))
	for place := range both {
		for at := range both {
			if picks[place].Agent != was[place].Name && picks[at].Agent == was[place].Name && picks[at].Agent != was[at].Name {
				picks[place], picks[at] = picks[at], picks[place]
			}
		}
	}
	return picks
}

// Inspect replays a stored run as far as it goes, and calls nothing. The mode's view is evaluated at now.
func Inspect(j *journal.Journal, now time.Time) (*Report, error) { return inspect(j, now, nil) }

// Inspect does what the function Inspect does. If the journal holds this very mode, it saves parsing and checking that again.
func (m *Mode) Inspect(j *journal.Journal, now time.Time) (*Report, error) { return inspect(j, now, m) }

func inspect(j *journal.Journal, now time.Time, likely *Mode) (*Report, error) {
	plan, err := restore(j, likely)
	if err != nil {
		return nil, err
	}
	r := plan.runWith(plan.stored, j, Host{Now: func() time.Time { return now }})
	r.inspecting = true
	top := r.topFrame()
	halt := top.interpret(context.Background())
	if stored := r.past.status; stored.Failure != nil {
		halt = stored.Failure
	}
	r.fillReport(top, halt)
	// A process that was killed midway, or before its export, has left the run to be resumed.
	if r.past.status.Status == journal.Running && r.report.Gate == nil && r.report.Failure == nil {
		r.report.Status = journal.Running
	}
	r.report.ExportPath = r.past.status.ExportPath
	return &r.report, nil
}
