package check

import (
	"fmt"
	"slices"
	"strings"

	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/types"
	"palabre/engine/text"
)

// flow returns, for each phase that can be reached, what is known on every path into it.
func (c *checker) flow() map[*spec.Phase]facts {
	if c.graph.start == nil {
		return nil
	}
	report := c.Report
	c.Report = nil // the first passes know too much or too little to judge
	defer func() { c.Report = report }()

	entry := facts{}
	for _, v := range c.mode.Vars {
		if v.Default != nil {
			entry["vars."+v.Name] = true
		}
	}
	known := map[*spec.Phase]facts{c.graph.start: entry}
	for queue := []*spec.Phase{c.graph.start}; len(queue) > 0; queue = queue[1:] {
		entered := scope{phase: queue[0], facts: known[queue[0]]}
		untaken := c.assign(c.afterAction(entered))
		for _, e := range c.graph.edges[entered.phase] {
			taken := untaken
			switch {
			case e.OnError:
				taken = entered.knowing(facts{"session.error": true})
			case e.Command != nil:
				taken = untaken.knowing(fieldsOf(entered.phase, e.Command))
			default:
				taken, untaken = c.guard(e.When, untaken)
			}
			arriving := c.lasting(taken)
			earlier, reached := known[e.target]
			if reached {
				arriving = arriving.intersection(earlier)
			}
			if !reached || len(arriving) < len(earlier) {
				if known[e.target] = arriving; !slices.Contains(queue[1:], e.target) {
					queue = append(queue, e.target)
				}
			}
		}
	}
	return known
}

// lasting returns the facts that still hold in the next phase, with what they say of other phases spelt out.
func (c *checker) lasting(s scope) facts {
	counted := false
	kept := s.facts.where(func(path string) bool {
		root, _, _ := strings.Cut(path, ".")
		counted = counted || root == "visits"
		return slices.Contains([]string{"inputs", "seats", "vars", "phases", "visits", "session"}, root)
	})
	for _, ph := range c.mode.Phases {
		if counted && c.hasRun(ph, s) {
			kept["phases."+ph.Name] = true
		}
	}
	return kept
}

func (c *checker) afterAction(s scope) scope {
	own := "phases." + s.phase.Name
	s.facts = s.facts.without(own).union(facts{own: true})
	return s
}

// assign checks the phase's set, whose entries take effect one after another.
func (c *checker) assign(s scope) scope {
	for _, assignment := range s.phase.Set {
		want := types.Unknown
		if v := c.mode.Var(assignment.Name); v != nil {
			want = v.Schema.Type
		} else {
			c.Errorf(assignment.Pos, source.RuleUnknownName, "vars declares no variable %q; %s",
				assignment.Name, text.Hint(assignment.Name, spec.Names(c.mode.Vars)))
		}
		got := c.expect(assignment.Value, s, want, fmt.Sprintf("variable %q", assignment.Name))
		if s.facts = s.facts.without("vars." + assignment.Name); !got.Nullable && got.Kind != types.Nil {
			s = s.knowing(facts{"vars." + assignment.Name: true})
		}
	}
	return s
}

// hasRun reports whether ph has surely succeeded before this point. That follows from having been
// through another phase when ph lies on every path to that one, or on every path from it to here.
func (c *checker) hasRun(ph *spec.Phase, s scope) bool {
	if s.assumeRun || s.facts["phases."+ph.Name] {
		return true
	}
	for path := range s.facts {
		name, counted := strings.CutPrefix(path, "visits.")
		if !counted {
			continue
		}
		if visited := c.mode.Phase(name); visited != nil &&
			(!c.graph.reaches(visited, ph) || s.phase != nil && !c.graph.after(visited, ph)[s.phase]) {
			return true
		}
	}
	return false
}

// reportNotRun explains a read of a phase that may not have run.
func (c *checker) reportNotRun(ph *spec.Phase, at source.Pos, s scope) {
	test := fmt.Sprintf("visits.%s > 0", ph.Name)
	switch {
	case s.phase == nil:
		c.Warnf(at, source.RuleNotRun, "phase %q may not have run yet; write phases.%s?.", ph.Name, ph.Name)
		return
	case s.phase == ph && ph.OnError.Name == "":
		test = fmt.Sprintf("visits.%s > 1", ph.Name)
	case ph.OnError.Name != "":
		test = fmt.Sprintf("phases.%s != nil", ph.Name)
	}
	if !c.graph.after(ph, nil)[s.phase] && !s.exporting && !c.graph.damaged[ph] && !lacksNext(ph) {
		c.Errorf(at, source.RuleNotRun, "phase %q has never run when phase %q reads it; read an earlier phase, or mend the routes", ph.Name, s.phase.Name)
		return
	}
	c.Warnf(at, source.RuleNotRun, "phase %q may not have run when phase %q reads it; test %s first, or write phases.%s?.",
		ph.Name, s.phase.Name, test, ph.Name)
}
