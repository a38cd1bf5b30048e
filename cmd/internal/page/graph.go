package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"palabre/cmd/internal/draw"
	"palabre/engine"
)

// A figure is the graph of the run's mode, or of one that it called, with the path taken.
type figure struct {
	// Caller is the phase that called the mode, or empty.
	Caller        string
	Width, Height int
	Nodes         []node
	Lines         []line
	Routes        []route
}

type node struct {
	Name, Note, Description string
	X, Y, Width, Height     int
	Visits                  int
	End, Last               bool
}

func (n node) Middle() int { return n.X + n.Width/2 }

// A line stands for all the routes from one phase to another.
type line struct {
	Path, Title string
	Taken       bool
}

type route struct {
	From, To, When string
	Taken          int
}

type hop struct{ from, to string }

// A walk is the part of a run's path that lies in one mode.
type walk struct {
	visits map[string]int
	hops   map[hop]int
	last   string
}

// walkOf follows a path through the unfolded graph of one mode.
func walkOf(graph *engine.Graph, path []string, prefix string) walk {
	w := walk{visits: map[string]int{}, hops: map[hop]int{}}
	nodes := map[string]bool{}
	for _, phase := range graph.Phases {
		nodes[phase.Name] = true
	}
	var previous, branches []string
	enter := func(node string, from []string) {
		w.visits[node]++
		for _, earlier := range from {
			w.hops[hop{earlier, node}]++
		}
	}
	for _, entered := range path {
		name, inside := strings.CutPrefix(entered, prefix)
		switch {
		case !inside:
			previous, branches = nil, nil
		case !nodes[name]:
		case strings.Contains(name, "/"):
			enter(name, previous)
			branches = append(branches, name)
		default:
			if branches != nil {
				join := draw.JoinOf(previous[0])
				enter(join, branches)
				previous = []string{join}
			}
			enter(name, previous)
			previous, branches, w.last = []string{name}, nil, name
		}
	}
	return w
}

// figuresOf draws a graph, then those of the calls that the run entered.
func figuresOf(graph *engine.Graph, path []string, prefix string) []figure {
	graph = draw.Unfold(graph)
	w := walkOf(graph, path, prefix)
	figures := []figure{figureOf(graph, w)}
	figures[0].Caller = strings.TrimSuffix(prefix, "/")
	for _, phase := range graph.Phases {
		if phase.Callee != nil && w.visits[phase.Name] > 0 {
			figures = append(figures, figuresOf(phase.Callee, path, prefix+phase.Name+"/")...)
		}
	}
	return figures
}

func figureOf(graph *engine.Graph, w walk) (f figure) {
	boxes := map[string]*box{}
	var ordered []*box
	for _, phase := range graph.Phases {
		n := nodeOf(phase, w)
		f.Nodes = append(f.Nodes, n)
		boxes[phase.Name] = &box{width: float64(n.Width)}
		ordered = append(ordered, boxes[phase.Name])
		if phase.Name == graph.Start {
			ordered[0], ordered[len(ordered)-1] = ordered[len(ordered)-1], ordered[0]
		}
	}
	var arcs []*arc
	places := map[hop]int{}
	for _, phase := range graph.Phases {
		for _, edge := range phase.Edges {
			h := hop{phase.Name, edge.To}
			if at, known := places[h]; known {
				f.Routes[at].When += "\n" + cmp.Or(edge.When, "…")
				continue
			}
			places[h] = len(arcs)
			arcs = append(arcs, &arc{from: boxes[h.from], to: boxes[h.to]})
			f.Routes = append(f.Routes, route{From: draw.Title(h.from), To: draw.Title(h.to), When: edge.When, Taken: w.hops[h]})
		}
	}
	width, height := arrange(ordered, arcs)
	f.Width, f.Height = int(math.Ceil(width)), int(math.Ceil(height))
	for i := range f.Nodes {
		b := boxes[graph.Phases[i].Name]
		f.Nodes[i].X, f.Nodes[i].Y, f.Nodes[i].Width = int(math.Round(b.x-b.width/2)), int(b.top()), int(b.width)
	}
	start := boxes[graph.Start]
	f.Lines = []line{{Path: fmt.Sprintf("M%.1f %.1fV%.1f", start.x, margin, start.top()-arrowLength), Taken: true}}
	for i, a := range arcs {
		r := f.Routes[i]
		drawn := line{Path: a.path(), Title: strings.TrimSpace(r.From + " → " + r.To + "\n" + r.When), Taken: r.Taken > 0}
		// The path taken is painted last, over the lines that it crosses.
		if drawn.Taken {
			f.Lines = append(f.Lines, drawn)
		} else {
			f.Lines = slices.Insert(f.Lines, 0, drawn)
		}
	}
	return f
}

func nodeOf(phase engine.Phase, w walk) node {
	n := node{
		Name: draw.Title(phase.Name), Note: phase.Action, Description: phase.Description, Height: boxHeight,
		Visits: w.visits[phase.Name], End: phase.Action == "end", Last: phase.Name == w.last,
	}
	switch {
	case phase.Each != "":
		n.Note = phase.Action + " each"
	case phase.Allow != nil:
		n.Note = shorten("ask: "+strings.Join(phase.Allow, ", "), 20)
	case phase.Action != "ask" && phase.Detail != "":
		n.Note = shorten(phase.Action+": "+phase.Detail, 20)
	}
	if n.Visits > 1 {
		n.Note = strings.TrimSpace(fmt.Sprintf("%s ×%d", n.Note, n.Visits))
	}
	// The font is monospaced, so the width of a text follows from its length.
	const nameEm, noteEm, padding, least = 7.9, 6.7, 22, 64
	n.Width = max(least, padding+int(max(nameEm*float64(len(n.Name)), noteEm*float64(utf8.RuneCountInString(n.Note)))))
	return n
}

// arrowLength is the room that a line leaves for its head.
const arrowLength = 7.0

// path is the arc as SVG. It runs straight through rows and bends only between them, so it never crosses a box.
func (a *arc) path() string {
	if a.from == a.to {
		x, y := a.from.x+a.from.width/2, a.from.top()+boxHeight/2
		return fmt.Sprintf("M%.1f %.1fh8c%.1f 0 %.1[3]f 20 0 20h-1", x, y-10, loopWidth-6)
	}
	type point struct{ x, y float64 }
	var points []point
	for i, upper := range a.chain[:len(a.chain)-1] {
		lower := a.chain[i+1]
		points = append(points,
			point{upper.port(upper.below, lower, a.back), upper.top() + boxHeight},
			point{lower.port(lower.above, upper, a.back), lower.top()})
	}
	head := -arrowLength
	if a.back {
		slices.Reverse(points)
		head = arrowLength
	}
	// The line ends with a short straight part, which sets the direction of its head.
	points[len(points)-1].y += head * 1.3
	var d strings.Builder
	command := "M"
	for pair := range slices.Chunk(points, 2) {
		from, to := pair[0], pair[1]
		middle := (from.y + to.y) / 2
		fmt.Fprintf(&d, "%s%.1f %.1fC%.1f %.1f %.1f %.1f %.1f %.1f", command, from.x, from.y, from.x, middle, to.x, middle, to.x, to.y)
		command = "L"
	}
	fmt.Fprintf(&d, "v%.1f", -head*0.3)
	return d.String()
}

// port is where the line to one neighbour meets the box. The lines of a side are spread in the order
// of their other ends; of two between the same boxes, the one that goes back is on the right.
func (b *box) port(side []*box, neighbour *box, back bool) float64 {
	place, shared := 0, 0
	for _, other := range side {
		if other.x < neighbour.x {
			place++
		} else if other == neighbour {
			shared++
		}
	}
	if back {
		place += shared - 1
	}
	return b.x + portGap*(float64(place)-float64(len(side)-1)/2)
}
