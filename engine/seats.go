package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/spec"
	"palabre/engine/text"
)

// seating says who sits where.
type seating struct {
	Seats map[string][]Agent `json:"seats"`
	// Idle lists the seats whose `when` does not hold, and Derived those that their `default` filled.
	Idle    []string `json:"idle,omitempty"`
	Derived []string `json:"derived,omitempty"`
}

func (s seating) inUse(m *spec.Mode) []Agent {
	var agents []Agent
	for _, seat := range m.Seats {
		if slices.Contains(s.Idle, seat.Name) || listOf(m, seat) != "" {
			continue
		}
		for _, agent := range s.Seats[seat.Name] {
			if !slices.Contains(agents, agent) {
				agents = append(agents, agent)
			}
		}
	}
	return agents
}

// A seatFiller fills the seats in the order of the file, so that a seat's default can read earlier ones.
type seatFiller struct {
	seating
	mode  *spec.Mode
	opts  Options
	roles roles
	// layers holds the picks of the options, then those of the preset.
	layers []map[string][]Pick
	env    *eval.Env
}

func fillSeats(m *spec.Mode, inputs values, known roles, opts Options) (seating, error) {
	f := &seatFiller{
		seating: seating{Seats: map[string][]Agent{}}, mode: m, opts: opts, roles: known,
		layers: []map[string][]Pick{opts.Seats, opts.Preset.Seats()}, env: eval.NewEnv(m.Library, "en"),
	}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(opts.Seats)) {
		if m.Seat(name) == nil {
			problems = append(problems, fmt.Errorf("mode %q has no seat %q; %s", m.Name, name, text.Hint(name, spec.Names(m.Seats))))
		}
	}
	f.env.Set("inputs", map[string]any(inputs))
	f.env.Set("agents", known.agentValues(opts.Agents))
	for _, seat := range m.Seats {
		// What a later seat derives from a broken one would only repeat the error.
		if listOf(m, seat) == "" && (problems == nil || seat.Default == nil && seat.When == nil) {
			f.env.Set("seats", known.seatValues(m, f.seating))
			if err := f.fill(seat); err != nil {
				problems = append(problems, err)
			}
		}
	}
	return f.seating, errors.Join(problems...)
}

func (f *seatFiller) fill(seat *spec.Seat) error {
	needed, err := f.env.Bool(seat.When)
	if err != nil {
		return err
	}
	agents, err := f.choose(seat)
	if !needed {
		f.Seats[seat.Name] = agents
		f.Idle = append(f.Idle, seat.Name)
		return nil
	}
	missing := func(format string, args ...any) error {
		return &MissingError{Seat: seat.Name, Message: fmt.Sprintf(format, args...)}
	}
	switch {
	case err != nil:
		return err
	case len(agents) == 0 && (seat.Optional || seat.Min == 0):
	case len(agents) == 0:
		return missing("seat %q is empty", seat.Name)
	case len(agents) < seat.Min && seat.Unique:
		return missing("seat %q takes %s, all different, not %d", seat.Name, seat.Capacity(), len(agents))
	case len(agents) < seat.Min || len(agents) > seat.Max:
		return missing("seat %q takes %s, not %d", seat.Name, seat.Capacity(), len(agents))
	}
	f.Seats[seat.Name] = agents
	for i, member := range seat.Members[:min(len(seat.Members), len(agents))] {
		f.Seats[member] = agents[i : i+1]
	}
	return nil
}

// choose returns the agents of one seat, with their models and roles.
func (f *seatFiller) choose(seat *spec.Seat) ([]Agent, error) {
	picks, layer := f.named(seat)
	if seat.Members != nil {
		picks = f.withMembers(seat, picks, layer)
	}
	if picks == nil && seat.Default != nil {
		value, err := f.env.Value(seat.Default)
		if err != nil {
			return nil, err
		}
		picks = picksOf(value)
		f.Derived = append(f.Derived, seat.Name)
		for i := range picks {
			picks[i].Role = cmp.Or(seat.Role, picks[i].Role)
		}
	}
	var agents []Agent
	for _, pick := range picks {
		agent, err := f.agent(seat, f.withModelAndRole(seat, pick))
		if err != nil {
			return nil, fmt.Errorf("seat %q: %w", seat.Name, err)
		}
		sameAgent := func(a Agent) bool { return a.Name == agent.Name && (a.Model == agent.Model || agent.Model == "") }
		if !seat.Unique || !slices.ContainsFunc(agents, sameAgent) {
			agents = append(agents, agent)
		}
	}
	return agents, nil
}

// named returns the agents that the first layer to name any gives a seat, and that layer. The config comes last.
func (f *seatFiller) named(seat *spec.Seat) (picks []Pick, layer int) {
	for layer, seats := range f.layers {
		picks = slices.DeleteFunc(slices.Clone(seats[seat.Name]), func(p Pick) bool { return p.Agent == "" })
		if len(picks) > 0 {
			return picks, layer
		}
	}
	_, stored, _ := lookUp(f.opts, seat.Config)
	return picksOf(stored), len(f.layers)
}

// withModelAndRole applies the picks that name no agent. Those of the options replace
// the pick's own model and role; those of the preset only fill in what it lacks.
func (f *seatFiller) withModelAndRole(seat *spec.Seat, pick Pick) Pick {
	for layer, seats := range f.layers {
		for _, style := range seats[seat.Name] {
			if style.Agent == "" && layer == 0 {
				pick.Model, pick.Role = cmp.Or(style.Model, pick.Model), cmp.Or(style.Role, pick.Role)
			} else if style.Agent == "" {
				pick.Model, pick.Role = cmp.Or(pick.Model, style.Model), cmp.Or(pick.Role, style.Role)
			}
		}
	}
	return pick
}

// withMembers lets the members make the list when one is named in an earlier layer than the list,
// or nothing names the list. A member's model and role follow its agent into the list.
func (f *seatFiller) withMembers(seat *spec.Seat, list []Pick, listLayer int) []Pick {
	var members []Pick
	replace := list == nil
	for i, name := range seat.Members {
		picks, layer := f.named(f.mode.Seat(name))
		replace = replace || layer < listLayer
		if layer == len(f.layers) && i < len(list) {
			picks = list[i:]
		}
		if len(picks) > 0 {
			members = append(members, f.withModelAndRole(f.mode.Seat(name), picks[0]))
		}
	}
	if replace {
		return members
	}
	for i := range list {
		if at := slices.IndexFunc(members, func(p Pick) bool { return p.Agent == list[i].Agent }); at >= 0 {
			list[i].Model, list[i].Role = cmp.Or(list[i].Model, members[at].Model), cmp.Or(list[i].Role, members[at].Role)
		}
	}
	return list
}

func findAgent(agents []Agent, name string) (Agent, error) {
	var names []string
	for _, agent := range agents {
		if agent.Name == name {
			return agent, nil
		}
		names = append(names, agent.Name)
	}
	return Agent{}, fmt.Errorf("there is no agent %q; %s", name, text.Hint(name, names))
}

func (f *seatFiller) agent(seat *spec.Seat, pick Pick) (Agent, error) {
	agent, err := findAgent(f.opts.Agents, pick.Agent)
	if err != nil {
		return Agent{}, err
	}
	role, err := f.roles.find(pick.Role)
	agent.Role, agent.Model = cmp.Or(role, seat.Role, agent.Role), cmp.Or(pick.Model, agent.Model)
	// A seat that can borrow an agent from an earlier one borrows the model that was chosen for it too.
	for _, earlier := range f.inUse(f.mode) {
		if seat.Default != nil && earlier.Name == agent.Name {
			agent.Model = cmp.Or(agent.Model, earlier.Model)
		}
	}
	return agent, err
}

// picksOf reads a name, an agent, or a list of either.
func picksOf(value any) []Pick {
	switch v := value.(type) {
	case nil:
		return nil
	case []any:
		var picks []Pick
		for _, item := range v {
			picks = append(picks, picksOf(item)...)
		}
		return picks
	case map[string]any:
		return []Pick{{Agent: eval.Text(v["name"]), Model: eval.Text(v["model"]), Role: eval.Text(v["role"])}}
	}
	return []Pick{{Agent: eval.Text(value)}}
}
