package modetest

import (
	"path/filepath"
	"strings"

	"palabre/engine"
)

// A Route is one way out of a phase.
type Route struct {
	engine.Edge
	From string
	// Taken is set when a test that passed went this way.
	Taken bool
}

// A placedRoute is a route of a mode, or of one that it calls. prefix goes before its phases' names in a path.
type placedRoute struct {
	Route
	prefix, mode string
	// ownFile is set for the mode's own routes and those of its private modes.
	ownFile bool
}

func routesOf(mode *engine.Mode) (routes []placedRoute) {
	var walk func(prefix string, graph *engine.Graph, ownFile bool)
	var walkCallees func(prefix string, phases []engine.Phase, ownFile bool)
	walk = func(prefix string, graph *engine.Graph, ownFile bool) {
		for _, phase := range graph.Phases {
			for _, edge := range phase.Edges {
				routes = append(routes, placedRoute{Route{Edge: edge, From: phase.Name}, prefix, privateName(graph), ownFile})
			}
		}
		walkCallees(prefix, graph.Phases, ownFile)
	}
	walkCallees = func(prefix string, phases []engine.Phase, ownFile bool) {
		for _, phase := range phases {
			walkCallees(prefix+phase.Name+"/", phase.Branches, ownFile)
			if phase.Callee != nil {
				walk(prefix+phase.Name+"/", phase.Callee, ownFile && phase.Callee.Private)
			}
		}
	}
	walk("", mode.Graph(), true)
	return routes
}

// privateName tells the modes of one file apart.
func privateName(graph *engine.Graph) string {
	if graph.Private {
		return graph.Name
	}
	return ""
}

// Coverage lists, each once, the routes of the modes that were tested, of their private modes and of the files that they call.
// A built-in mode that is only called has tests of its own, and is left out.
func Coverage(results []Result) []Route {
	type identity struct{ file, mode, phase, label string }
	var routes []Route
	places := map[identity]int{}
	// byStep finds a route from the name that a mode's runs give it.
	byStep := map[*engine.Mode]map[[2]string]int{}
	for _, result := range results {
		if byStep[result.mode] == nil {
			byStep[result.mode] = map[[2]string]int{}
			for _, route := range routesOf(result.mode) {
				if !route.ownFile && strings.HasPrefix(route.File, engine.BuiltinPrefix) {
					continue
				}
				file, _ := filepath.Abs(route.File) // without a working directory no file would have loaded
				id := identity{file, route.mode, route.From, route.Label}
				if _, listed := places[id]; !listed {
					places[id] = len(routes)
					routes = append(routes, route.Route)
				}
				byStep[result.mode][[2]string{route.prefix + route.From, route.Label}] = places[id]
			}
		}
		for _, turn := range result.turns {
			if i, listed := byStep[result.mode][[2]string{turn.Phase, turn.Edge}]; listed && result.Problems == nil {
				routes[i].Taken = true
			}
		}
	}
	return routes
}
