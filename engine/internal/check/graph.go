package check

import (
	"slices"
	"strings"

	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/text"
)

type phaseSet = map[*spec.Phase]bool

// A graph is a mode's phases with the edges whose targets exist.
type graph struct {
	start *spec.Phase
	edges map[*spec.Phase][]edge
	// damaged marks the phases that have lost an edge to a mistake.
	damaged phaseSet
	reached map[[2]*spec.Phase]phaseSet
}

type edge struct {
	spec.Edge
	target *spec.Phase
}

func newGraph(m *spec.Mode) *graph {
	g := &graph{start: m.Phase(m.Start.Name), edges: map[*spec.Phase][]edge{}, damaged: phaseSet{}, reached: map[[2]*spec.Phase]phaseSet{}}
	for _, ph := range m.Phases {
		g.damaged[ph] = ph.Damaged
		for _, e := range ph.Edges() {
			target := m.Phase(e.To.Name)
			if target == nil {
				// Going on with the phase that was probably meant spares a train of findings.
				target = m.Phase(text.Closest(e.To.Name, spec.Names(m.Phases)))
			}
			if target == nil {
				g.damaged[ph] = true
			} else {
				g.edges[ph] = append(g.edges[ph], edge{e, target})
			}
		}
	}
	return g
}

// after returns the phases that can be entered after from, on paths where skipped never succeeds.
func (g *graph) after(from, skipped *spec.Phase) phaseSet {
	key := [2]*spec.Phase{from, skipped}
	if g.reached[key] == nil {
		seen := phaseSet{}
		for queue := []*spec.Phase{from}; len(queue) > 0; queue = queue[1:] {
			for _, e := range g.edges[queue[0]] {
				if !seen[e.target] && (queue[0] != skipped || e.OnError) {
					seen[e.target], queue = true, append(queue, e.target)
				}
			}
		}
		g.reached[key] = seen
	}
	return g.reached[key]
}

func (g *graph) reaches(to, skipped *spec.Phase) bool {
	return to == g.start || g.after(g.start, skipped)[to]
}

func (c *checker) checkGraph() {
	c.checkTarget(c.mode.Start)
	whole := c.graph.start != nil
	for _, ph := range c.mode.Phases {
		for _, e := range ph.Edges() {
			c.checkTarget(e.To)
		}
		c.checkRoutes(ph)
		if whole && c.graph.reaches(ph, nil) && (c.graph.damaged[ph] || lacksNext(ph)) {
			whole = false
		}
	}
	for _, ph := range c.mode.Phases {
		switch {
		case lacksNext(ph) && ph.Wait != nil:
			c.Errorf(ph.Pos, source.RuleDeadEnd, "phase %q needs next, or a `to` in each of its commands", ph.Name)
		case lacksNext(ph):
			c.Errorf(ph.Pos, source.RuleDeadEnd, "phase %q leads nowhere; give it next, or make it an end", ph.Name)
		case !whole:
		case !c.graph.reaches(ph, nil):
			c.Errorf(ph.Pos, source.RuleUnreachable, "no route from %q leads to phase %q; add one, or remove the phase", c.graph.start.Name, ph.Name)
		case c.graph.after(ph, nil)[ph] && !c.canFinish(ph) && c.firstOfCycle(ph):
			c.Errorf(ph.Pos, source.RuleDeadEnd, "the run can never leave the cycle through %q; add a route to an end", ph.Name)
		}
	}
	c.checkCycles()
}

func (c *checker) checkTarget(to spec.Ref) {
	if to.Name != "" && c.mode.Phase(to.Name) == nil {
		c.Errorf(to.Pos, source.RuleUnknownPhase, "there is no phase %q; %s", to.Name, text.Hint(to.Name, spec.Names(c.mode.Phases)))
	}
}

func lacksNext(ph *spec.Phase) bool {
	if ph.End != nil || ph.Damaged || len(ph.Next) > 0 {
		return false
	}
	return ph.Wait == nil || slices.ContainsFunc(ph.Wait, func(c *spec.Command) bool { return c.To.Name == "" })
}

func (c *checker) canFinish(from *spec.Phase) bool {
	for ph := range c.graph.after(from, nil) {
		if ph.End != nil || ph.Wait != nil {
			return true
		}
	}
	return false
}

func (c *checker) firstOfCycle(ph *spec.Phase) bool {
	first := slices.IndexFunc(c.mode.Phases, func(other *spec.Phase) bool {
		return c.graph.after(ph, nil)[other] && c.graph.after(other, nil)[ph]
	})
	return c.mode.Phases[first] == ph
}

// checkCycles reports each cycle that passes neither a limit nor a wait.
func (c *checker) checkCycles() {
	done := phaseSet{}
	var path []*spec.Phase
	var visit func(*spec.Phase)
	visit = func(ph *spec.Phase) {
		if at := slices.Index(path, ph); at >= 0 {
			c.Errorf(ph.Pos, source.RuleUnboundedCycle, "nothing bounds the cycle %s -> %s; give one of its phases a limit",
				strings.Join(spec.Names(path[at:]), " -> "), ph.Name)
			return
		}
		if done[ph] || ph.Limit != nil || ph.Action == spec.ActionWait {
			return
		}
		path = append(path, ph)
		for _, e := range c.graph.edges[ph] {
			visit(e.target)
		}
		path, done[ph] = path[:len(path)-1], true
	}
	for _, ph := range c.mode.Phases {
		visit(ph)
	}
}
