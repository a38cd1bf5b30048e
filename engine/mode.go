package engine

import (
	"maps"
	"slices"

	"palabre/engine/internal/spec"
)

// A Mode is a checked mode file. It never changes, and any number of runs can share it.
type Mode struct {
	spec    *spec.Mode
	sources *sources
}

// Name is the name that the file declares.
func (m *Mode) Name() string { return m.spec.Name }

// Description may be empty.
func (m *Mode) Description() string { return m.spec.Description }

// Path is where the mode was loaded from.
func (m *Mode) Path() string { return m.sources.Entry }

// Sources returns the text of the mode and of every file that it uses, by path.
func (m *Mode) Sources() map[string]string {
	texts := maps.Clone(m.sources.Texts)
	texts[preludePath] = m.sources.PreludeText
	return texts
}

// Checkpoint reports whether runs are stored unless the user says otherwise.
func (m *Mode) Checkpoint() bool { return m.spec.Checkpoint }

// HasSideEffects reports whether the mode, or one that it calls, runs a program or relays a message.
func (m *Mode) HasSideEffects() bool {
	return m.anyPhase(func(_ *spec.Mode, ph *spec.Phase) bool {
		return ph.Action == spec.ActionRun || ph.Action == spec.ActionRelay
	})
}

// Waits reports whether the mode, or one that it calls, waits for a person.
func (m *Mode) Waits() bool {
	return m.anyPhase(func(_ *spec.Mode, ph *spec.Phase) bool { return ph.Action == spec.ActionWait })
}

// ReadsFiles reports whether the files of a run can reach an agent or a program.
func (m *Mode) ReadsFiles() bool {
	return m.anyPhase(func(in *spec.Mode, ph *spec.Phase) bool {
		search := in.Library.Search("files")
		assigns := func(a spec.Assignment) bool { return search.InExpr(a.Value) }
		return search.InTemplate(ph.Prompt) || slices.ContainsFunc(ph.Set, assigns) || ph.Ask != nil && search.InExpr(ph.Ask.Each) ||
			ph.Call != nil && slices.ContainsFunc(ph.Call.With, assigns) ||
			ph.Run != nil && (search.InTemplate(ph.Run.Stdin) || slices.ContainsFunc(ph.Run.Args, search.InTemplate))
	})
}

func (m *Mode) anyPhase(matches func(*spec.Mode, *spec.Phase) bool) bool {
	modes := []*spec.Mode{m.spec}
	for i := 0; i < len(modes); i++ {
		for _, ph := range modes[i].Phases {
			if matches(modes[i], ph) {
				return true
			}
			if ph.Call != nil && !slices.Contains(modes, ph.Call.Mode) {
				modes = append(modes, ph.Call.Mode)
			}
		}
	}
	return false
}

// An Input is a value that a run of the mode takes.
type Input struct {
	Field
	// Flags is empty for the subject, which takes the positional words.
	Flags []string
	// FromFile says that the flag takes a path, and the input that file's text.
	FromFile bool
}

// Subject is the name of the input that says what a run is about.
const Subject = spec.Subject

// Inputs lists the inputs in the order of the file.
func (m *Mode) Inputs() []Input {
	inputs := make([]Input, len(m.spec.Inputs))
	for i, in := range m.spec.Inputs {
		inputs[i] = Input{Field: fieldOf(&in.Field), Flags: slices.Clone(in.Flags), FromFile: in.FromFile}
	}
	return inputs
}

// A Seat is a place for one agent or, when List is set, for Min to Max of them.
type Seat struct {
	Name, Description, Role string
	List                    bool
	Min, Max                int
	// Required is false when the mode can do without the seat, or fills it from another.
	Required bool
	// MemberOf names the list seat in which this one stands for an entry.
	MemberOf string
	// A flag is empty when the seat has none.
	AgentFlag, ModelFlag, RoleFlag string
}

// Seats lists the seats in the order of the file.
func (m *Mode) Seats() []Seat {
	seats := make([]Seat, len(m.spec.Seats))
	for i, s := range m.spec.Seats {
		seats[i] = Seat{
			Name: s.Name, Description: s.Description, Role: s.Role, List: s.List, Min: s.Min, Max: s.Max,
			Required:  !s.Optional && s.Min > 0 && s.Default == nil,
			MemberOf:  listOf(m.spec, s),
			AgentFlag: s.AgentFlag, ModelFlag: s.ModelFlag, RoleFlag: s.RoleFlag,
		}
	}
	return seats
}

func listOf(m *spec.Mode, member *spec.Seat) string {
	for _, seat := range m.Seats {
		if slices.Contains(seat.Members, member.Name) {
			return seat.Name
		}
	}
	return ""
}
