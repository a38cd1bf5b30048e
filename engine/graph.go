package engine

import (
	"strings"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/spec"
)

// A Graph is the shape of a mode, for drawing it.
type Graph struct {
	// Name is the mode's. Private marks one that is declared under `modes`.
	Name    string
	Private bool
	Start   string
	Phases  []Phase
}

// A Phase is a node of a Graph.
type Phase struct {
	Name, Description string
	// Action is "ask", "wait", "relay", "run", "call", "branches", "merge", "end", or "" for none.
	Action string
	// Detail is what follows the action in the file: the seat, the mode, success or failure.
	Detail string
	// Each, Quorum, Parallel and Limit are expressions, or empty.
	Each, Quorum, Parallel, Limit string
	// Allow lists the grants of an ask.
	Allow []string
	// Branches have no edges of their own.
	Branches []Phase
	Edges    []Edge
	// Callee is the graph of the mode that a call runs.
	Callee *Graph
}

// An Edge is one way out of a Phase.
type Edge struct {
	// Label tells a phase's edges apart: "next[0]", "wait.approve" or "onError".
	Label string
	To    string
	// When is the guard, the command's name, "on error", or "" for a route that always matches.
	When string
	File string
	Line int
}

// Graph lists the phases in the order of the file.
func (m *Mode) Graph() *Graph { return graphOf(m.spec, map[*spec.Mode]*Graph{}) }

// graphOf builds one Graph for a mode, however many phases call it.
func graphOf(m *spec.Mode, built map[*spec.Mode]*Graph) *Graph {
	if built[m] != nil {
		return built[m]
	}
	g := &Graph{Name: m.Name, Private: m.Owner != nil, Start: m.Start.Name}
	built[m] = g
	for _, ph := range m.Phases {
		g.Phases = append(g.Phases, phaseOf(ph, built))
	}
	return g
}

func phaseOf(ph *spec.Phase, built map[*spec.Mode]*Graph) Phase {
	phase := Phase{
		Name: ph.Name, Description: ph.Description, Action: ph.Action,
		Each: oneLine(ph.Each), Quorum: oneLine(ph.Quorum), Parallel: oneLine(ph.Parallel), Limit: oneLine(ph.Limit),
	}
	switch {
	case ph.Ask != nil:
		phase.Detail = oneLine(ph.Ask.Agent)
		for _, grant := range ph.Ask.Allow {
			phase.Allow = append(phase.Allow, grant.Name)
		}
	case ph.Merge != nil:
		phase.Detail = oneLine(ph.Merge)
	case ph.Run != nil && ph.Run.Args[0].Spread != nil:
		phase.Detail = oneLine(ph.Run.Args[0].Spread)
	case ph.Run != nil:
		phase.Detail, _ = ph.Run.Args[0].Template.Constant()
	case ph.Call != nil:
		phase.Detail, phase.Callee = ph.Call.Mode.Name, graphOf(ph.Call.Mode, built)
	case ph.End != nil && ph.End.Success:
		phase.Detail = "success"
	case ph.End != nil:
		phase.Detail = "failure"
	}
	for _, branch := range ph.Branches {
		phase.Branches = append(phase.Branches, phaseOf(branch, built))
	}
	for _, e := range ph.Edges() {
		edge := Edge{Label: e.Label, To: e.To.Name, When: oneLine(e.When), File: e.To.Pos.File.Path, Line: e.To.Pos.Line}
		if e.Command != nil {
			edge.When = e.Command.Name
		} else if e.OnError {
			edge.When = "on error"
		}
		phase.Edges = append(phase.Edges, edge)
	}
	return phase
}

func oneLine(e *eval.Expr) string {
	if e == nil {
		return ""
	}
	if strings.Contains(e.Source, "\n") {
		return e.Tree.String()
	}
	return e.Source
}
