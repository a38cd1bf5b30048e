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

// An usher fills the seats in the order of the file, so that a seat's default can read earlier ones.
type usher struct {
	seating
	mode *spec.Mode
	opts Options
	// layers holds the picks of the options, then those of the preset.
	layers []map[string][]Pick
	env    *eval.Env
}

func fillSeats(m *spec.Mode, inputs values, opts Options) (seating, error) {
	u := &usher{
		seating: seating{Seats: map[string][]Agent{}}, mode: m, opts: opts,
		layers: []map[string][]Pick{opts.Seats, opts.Preset.Seats()}, env: eval.NewEnv(m.Library, "en"),
	}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(opts.Seats)) {
		if m.Seat(name) == nil {
			problems = append(problems, fmt.Errorf("mode %q has no seat %q; %s", m.Name, name, text.Hint(name, spec.Names(m.Seats))))
		}
	}
	u.env.Set("inputs", map[string]any(inputs))
	u.env.Set("agents", agentValues(opts.Agents))
	for _, seat := range m.Seats {
		// What a later seat derives from a broken one would only repeat the error.
		if listOf(m, seat) == "" && (problems == nil || seat.Default == nil && seat.When == nil) {
			u.env.Set("seats", seatValues(m, u.seating))
			if err := u.fill(seat); err != nil {
				problems = append(problems, err)
			}
		}
	}
	return u.seating, errors.Join(problems...)
}

func (u *usher) fill(seat *spec.Seat) error {
	needed, err := u.env.Bool(seat.When)
	if err != nil {
		return err
	}
	agents, err := u.choose(seat)
	if !needed {
		u.Seats[seat.Name], u.Idle = agents, append(u.Idle, seat.Name)
		return nil
	}
	switch {
	case err != nil:
		return err
	case len(agents) == 0 && (seat.Optional || seat.Min == 0):
	case len(agents) == 0:
		return fmt.Errorf("seat %q is empty; %s", seat.Name, howToFill(seat))
	case len(agents) < seat.Min && seat.Unique:
		return fmt.Errorf("seat %q takes %s, all different, not %d; %s", seat.Name, seat.Capacity(), len(agents), howToFill(seat))
	case len(agents) < seat.Min || len(agents) > seat.Max:
		return fmt.Errorf("seat %q takes %s, not %d; %s", seat.Name, seat.Capacity(), len(agents), howToFill(seat))
	}
	u.Seats[seat.Name] = agents
	for i, member := range seat.Members[:min(len(seat.Members), len(agents))] {
		u.Seats[member] = agents[i : i+1]
	}
	return nil
}

func howToFill(seat *spec.Seat) string {
	how := fmt.Sprintf("fill it with --seat %s=<agent>", seat.Name)
	if seat.AgentFlag != "" {
		how = fmt.Sprintf("fill it with --%s", seat.AgentFlag)
	}
	if seat.Config != nil {
		return how + ", a preset, or defaults." + seat.Config[0] + " in the config"
	}
	return how + " or a preset"
}

// choose returns the agents of one seat, with their models and roles.
func (u *usher) choose(seat *spec.Seat) ([]Agent, error) {
	picks, layer := u.named(seat)
	if seat.Members != nil {
		picks = u.withMembers(seat, picks, layer)
	}
	if picks == nil && seat.Default != nil {
		value, err := u.env.Value(seat.Default)
		if err != nil {
			return nil, err
		}
		picks, u.Derived = picksOf(value), append(u.Derived, seat.Name)
		for i := range picks {
			picks[i].Role = cmp.Or(seat.Role, picks[i].Role)
		}
	}
	var agents []Agent
	for _, pick := range picks {
		agent, err := u.agent(seat, u.restyled(seat, pick))
		if err != nil {
			return nil, fmt.Errorf("seat %q: %w", seat.Name, err)
		}
		if !seat.Unique || !slices.ContainsFunc(agents, func(a Agent) bool { return a.Name == agent.Name && (a.Model == agent.Model || agent.Model == "") }) {
			agents = append(agents, agent)
		}
	}
	return agents, nil
}

// named returns the agents that the first layer to name any gives a seat, and that layer. The config comes last.
func (u *usher) named(seat *spec.Seat) (picks []Pick, layer int) {
	for layer, seats := range u.layers {
		picks = slices.DeleteFunc(slices.Clone(seats[seat.Name]), func(p Pick) bool { return p.Agent == "" })
		if len(picks) > 0 {
			return picks, layer
		}
	}
	_, stored, _ := lookUp(u.opts, seat.Config)
	return picksOf(stored), len(u.layers)
}

// restyled applies the picks that give only a model or a role: the options' over the pick's own, the preset's under.
func (u *usher) restyled(seat *spec.Seat, pick Pick) Pick {
	for layer, seats := range u.layers {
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
func (u *usher) withMembers(seat *spec.Seat, list []Pick, listLayer int) []Pick {
	var members []Pick
	replace := list == nil
	for i, name := range seat.Members {
		picks, layer := u.named(u.mode.Seat(name))
		replace = replace || layer < listLayer
		if layer == len(u.layers) && i < len(list) {
			picks = list[i:]
		}
		if len(picks) > 0 {
			members = append(members, u.restyled(u.mode.Seat(name), picks[0]))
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

func (u *usher) agent(seat *spec.Seat, pick Pick) (Agent, error) {
	at := slices.IndexFunc(u.opts.Agents, func(a Agent) bool { return a.Name == pick.Agent })
	if at < 0 {
		var names []string
		for _, agent := range u.opts.Agents {
			names = append(names, agent.Name)
		}
		return Agent{}, fmt.Errorf("there is no agent %q; %s", pick.Agent, text.Hint(pick.Agent, names))
	}
	agent := u.opts.Agents[at]
	role, err := checkRole(pick.Role)
	agent.Role, agent.Model = cmp.Or(role, seat.Role, agent.Role), cmp.Or(pick.Model, agent.Model)
	// A seat that can borrow an agent from an earlier one borrows the model that was chosen for it too.
	for _, earlier := range u.inUse(u.mode) {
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
