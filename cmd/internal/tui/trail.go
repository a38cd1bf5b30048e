package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
)

// A trail is a run's path through its graph. Phases that only route are left out.
type trail struct {
	behind []string
	here   engine.Key
	// ahead lists the phases that may come next.
	ahead []string
}

func (t *trail) enter(graph *engine.Graph, key engine.Key) {
	graph, phase := locate(graph, key.Phase)
	if phase.Action == "" || phase.Action == "call" && phase.Each == "" {
		return
	}
	if t.here.Phase != "" && t.here.Phase != key.Phase {
		const kept = 3
		t.behind = append(t.behind[max(len(t.behind)-kept+1, 0):], t.here.Phase)
	}
	t.here, t.ahead = key, nil
	seen := []string{phase.Name}
	for edges := slices.Clone(phase.Edges); len(edges) > 0; edges = edges[1:] {
		if name := edges[0].To; !slices.Contains(seen, name) {
			seen = append(seen, name)
			if _, next := locate(graph, name); next.Action == "" {
				edges = append(edges, next.Edges...)
			} else {
				t.ahead = append(t.ahead, name)
			}
		}
	}
}

// locate finds a phase named as in engine.Key, and the graph that holds it.
func locate(graph *engine.Graph, path string) (*engine.Graph, engine.Phase) {
	name, rest, nested := strings.Cut(path, "/")
	for _, phase := range graph.Phases {
		if phase.Name == name && nested && phase.Callee != nil {
			return locate(phase.Callee, rest)
		} else if phase.Name == name {
			return graph, phase
		}
	}
	return graph, engine.Phase{}
}

// view drops the oldest phases first when it is short of room.
func (t *trail) view(th *theme.Theme, mark string, width int) string {
	here := mark + " " + t.here.Phase
	if t.here.Visit > 1 {
		here += fmt.Sprintf(" #%d", t.here.Visit)
	}
	line, arrow := th.Accent.Bold(true).Render(here), " "+th.Arrow+" "
	if len(t.ahead) > 0 {
		line += th.Dim.Render(arrow + strings.Join(t.ahead, " | "))
	}
	for _, name := range slices.Backward(t.behind) {
		longer := th.Dim.Render(th.Done+" "+name+arrow) + line
		if ansi.StringWidth(longer) > width {
			break
		}
		line = longer
	}
	return th.Fit(line, width)
}
