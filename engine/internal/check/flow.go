package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/types"
	"palabre/engine/text"
)

// flow returns, for each phase that can be reached, what is known on every path into it.
// It leaves in c.along what is known on each edge.
func (c *checker) flow() map[*spec.Phase]facts {
	if c.graph.start == nil {
		return nil
	}
	report := c.Report
	c.Report = nil // the facts are not final during these passes, so report nothing
	defer func() { c.Report = report }()

	entry := facts{}
	for _, v := range c.mode.Vars {
		if v.Default != nil && v.Schema.Type.Nullable {
			entry["vars."+v.Name] = notNil
		}
	}
	known, along := map[*spec.Phase]facts{c.graph.start: entry}, map[*edge]facts{}
	for queue := []*spec.Phase{c.graph.start}; len(queue) > 0 && c.spend(1+len(known[queue[0]])/10); queue = queue[1:] {
		entered := scope{phase: queue[0], facts: known[queue[0]]}
		untaken := c.assign(c.afterAction(entered))
		for _, e := range c.graph.edges[entered.phase] {
			var taken scope
			taken, untaken = c.take(e, entered, untaken)
			along[e] = c.carriedOver(taken.facts)
			arriving := along[e].forget("visits." + e.target.Name)
			earlier, reached := known[e.target]
			if reached {
				arriving = earlier.or(arriving)
			}
			if !reached || !maps.Equal(arriving, earlier) {
				known[e.target] = arriving
				if !slices.Contains(queue[1:], e.target) {
					queue = append(queue, e.target)
				}
			}
		}
	}
	c.along = along
	return known
}

// take returns what is known when the run takes an edge, and what is left for the edges after it.
func (c *checker) take(e *edge, entered, untaken scope) (taken, rest scope) {
	switch {
	case e.OnError:
		entered.facts = entered.facts.forget("session.error").forget("phases." + entered.phase.Name)
		return entered.knowing(facts{"session.error": notNil}), untaken
	case e.Command != nil:
		return commandGiven(e.Command, untaken)
	}
	return c.guard(e.When, untaken)
}

// commandGiven returns the scopes in which the wait has taken the command, and in which it has taken another.
func commandGiven(command *spec.Command, s scope) (taken, other scope) {
	key := "phases." + s.phase.Name + "." + spec.CommandField
	return s.knowing(facts{key: oneOf(command.Name)}), s.knowing(facts{key: {except: []any{command.Name}}})
}

// carriedOver returns the facts that still hold in the next phase.
func (c *checker) carriedOver(known facts) facts {
	for key := range known {
		if name, left := strings.CutPrefix(key, leftPrefix); left && known["phases."+name] == nil {
			if ph := c.mode.Phase(name); ph != nil && ph.OnError.Name == "" {
				known = known.and(facts{"phases." + name: notNil})
			}
		}
	}
	return known.without(func(key string) bool {
		return known[key] != notNil && isVolatile(key) || strings.HasPrefix(key, "defs.")
	})
}

func (c *checker) afterAction(s scope) scope {
	own := "phases." + s.phase.Name
	done := facts{own: notNil}
	if addsToTranscript(s.phase) {
		done[transcriptNotEmpty] = notNil
	}
	s.facts = s.facts.forget(own).and(done)
	s.acted = true
	return s
}

// assign checks the phase's set, whose entries take effect one after another.
func (c *checker) assign(s scope) scope {
	for _, assignment := range s.phase.Set {
		what, got := fmt.Sprintf("variable %q", assignment.Name), types.Unknown
		switch v := c.mode.Var(assignment.Name); {
		case v != nil:
			got = c.expectSchema(assignment.Value, s, v.Schema, source.RuleTypeMismatch, what)
		case !slices.Contains(c.mode.Unread, "vars"):
			c.Errorf(assignment.Pos, source.RuleUnknownName, "vars declares no variable %q; %s", assignment.Name, c.variableHint(assignment.Name))
			fallthrough
		default:
			c.expression(assignment.Value, s)
		}
		s.facts = s.facts.forget("vars." + assignment.Name)
		if !got.Nullable && got.Kind != types.Nil {
			s = s.knowing(facts{"vars." + assignment.Name: notNil})
		}
	}
	return s
}

func (c *checker) variableHint(name string) string {
	if bare, prefixed := strings.CutPrefix(name, "vars."); prefixed {
		return fmt.Sprintf("under set, write only %s", bare)
	}
	if len(c.mode.Vars) == 0 {
		return fmt.Sprintf("declare it first, as in `vars: {%s: {type: integer, default: 0}}`", name)
	}
	return text.Hint(name, spec.Names(c.mode.Vars))
}
