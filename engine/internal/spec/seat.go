package spec

import (
	"fmt"
	"slices"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
)

// MaxFanOut is the most calls that one visit to a phase can make side by side.
const MaxFanOut = 10_000

// A Seat is a place for one agent, or for a list of them.
type Seat struct {
	Ref
	Description, Role string
	List              bool
	Min, Max          int
	Unique, Optional  bool
	When, Default     *eval.Expr
	// Members are single seats that stand for the first entries of this list.
	Members                        []string
	AgentFlag, ModelFlag, RoleFlag string
	Config                         []string
}

// Capacity says how many agents the seat takes.
func (s *Seat) Capacity() string {
	switch {
	case s.Max == 1 && s.Min == 1:
		return "one agent"
	case s.Max == s.Min:
		return fmt.Sprintf("%d agents", s.Max)
	case s.Max == MaxFanOut:
		return fmt.Sprintf("%d or more agents", s.Min)
	}
	return fmt.Sprintf("%d to %d agents", s.Min, s.Max)
}

func (p *parser) seat(entry source.Pair, m *Mode, flags flagOwners) *Seat {
	s := &Seat{Ref: p.identifier(entry.Key, "seat"), Min: 1, Max: 1}
	n, owner := entry.Value, fmt.Sprintf("seat %q", s.Name)
	n.Pairs = slices.DeleteFunc(n.Pairs, func(pair source.Pair) bool {
		misplaced := pair.Key.Text == "agent" || pair.Key.Text == "model"
		if misplaced {
			p.Errorf(pair.Key.Pos, source.RuleUnknownKey, "a mode names no %s; give it in a preset, or when the mode is run", pair.Key.Text)
		}
		return misplaced
	})
	if !n.IsNull() && !p.Fields(n, owner, seatKeys...) {
		return s
	}
	s.Description = p.description(n)
	s.Role = p.role(n.Get("role")).Name
	s.Optional = p.Bool(n.Get("optional"), "optional", false)
	s.When, s.Default = p.expr(n.Get("when")), p.expr(n.Get("default"))
	s.Config = p.Strings(n.Get("config"), "config")
	s.List = n.Get("min") != nil || n.Get("max") != nil
	if s.List {
		s.Min = p.Int(n.Get("min"), "min", 0, MaxFanOut, 1)
		s.Max = p.Int(n.Get("max"), "max", max(s.Min, 1), MaxFanOut, MaxFanOut)
		s.Unique = p.Bool(n.Get("unique"), "unique", false)
		s.Members = p.members(n.Get("members"), m)
	}
	for _, pair := range n.Pairs {
		if !s.List && (pair.Key.Text == "unique" || pair.Key.Text == "members") {
			p.Errorf(pair.Key.Pos, source.RuleMisplacedKey, "%s is for a seat that holds a list; add min or max", pair.Key.Text)
		}
	}

	named := n.Get("flags")
	p.Fields(named, "flags", pickKeys...)
	flag := func(key, suffix string) string {
		name, pos := kebab(s.Name)+suffix, s.Pos
		if given := named.Get(key); given != nil {
			name, pos = p.word(given, "a flag"), given.Pos
		} else if _, taken := flags[name]; named != nil || taken || slices.Contains(ReservedFlags, name) {
			return "" // --seat still reaches it
		}
		p.claim(flags, name, owner, pos)
		return name
	}
	s.AgentFlag, s.ModelFlag, s.RoleFlag = flag("agent", ""), flag("model", "-model"), flag("role", "-role")
	return s
}

func (p *parser) members(n *source.Node, m *Mode) []string {
	var names []string
	for _, member := range p.List(n) {
		if seat := m.Seat(p.String(member, "a member")); seat == nil || seat.List || !seat.Optional {
			p.Errorf(member.Pos, source.RuleBadValue, "member %q must be an optional seat for one agent, declared above this one", member.Text)
		} else {
			names = append(names, seat.Name)
		}
	}
	return names
}
