package draw

import (
	"slices"
	"strings"

	"palabre/engine"
)

// actionJoin marks the node at which the branches of a phase meet.
const actionJoin = "join"

// Unfold returns a graph in which each named branch is a node, "checks/lint", between
// its phase and a node at which the branches meet. That one has the phase's routes.
func Unfold(g *engine.Graph) *engine.Graph {
	unfolded := *g
	unfolded.Phases = nil
	for _, ph := range g.Phases {
		if ph.Branches == nil {
			unfolded.Phases = append(unfolded.Phases, ph)
			continue
		}
		join := engine.Phase{Name: JoinOf(ph.Name), Action: actionJoin, Quorum: ph.Quorum, Edges: ph.Edges}
		branches := slices.Clone(ph.Branches)
		ph.Edges, ph.Branches, ph.Quorum = nil, nil, ""
		for i := range branches {
			branches[i].Name, branches[i].Edges = ph.Name+"/"+branches[i].Name, []engine.Edge{{To: join.Name}}
			ph.Edges = append(ph.Edges, engine.Edge{To: branches[i].Name})
		}
		unfolded.Phases = slices.Concat(unfolded.Phases, []engine.Phase{ph}, branches, []engine.Phase{join})
	}
	return &unfolded
}

// JoinOf names the node at which the branches of a phase meet.
func JoinOf(phase string) string { return phase + "/" }

// Title is what a node of an unfolded graph is called in a drawing.
func Title(node string) string {
	phase, branch, _ := strings.Cut(node, "/")
	if branch != "" {
		return branch
	}
	return phase
}

// withPrivateModes lists a graph, then those of the private modes that it calls, at any depth.
func withPrivateModes(g *engine.Graph) []*engine.Graph {
	all := []*engine.Graph{g}
	for i := 0; i < len(all); i++ {
		for _, ph := range Unfold(all[i]).Phases {
			if ph.Callee != nil && ph.Callee.Private && !slices.Contains(all, ph.Callee) {
				all = append(all, ph.Callee)
			}
		}
	}
	return all
}
