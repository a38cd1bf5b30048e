// Package draw writes the graph of a mode as text, Mermaid or DOT.
package draw

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"palabre/engine"
	"palabre/engine/text"
)

// Text lists each phase over its branches and its routes, in the order in which they are tried. Private modes follow.
func Text(g *engine.Graph) string {
	var out strings.Builder
	for _, mode := range withPrivateModes(g) {
		if mode != g {
			out.WriteString("\nprivate mode ")
		}
		fmt.Fprintf(&out, "%s starts at %s\n", mode.Name, mode.Start)
		for _, ph := range mode.Phases {
			writePhase(&out, ph)
		}
	}
	return out.String()
}

func writePhase(out *strings.Builder, ph engine.Phase) {
	out.WriteString("\n" + ph.Name)
	if facts := describe(ph); facts != nil {
		out.WriteString(": " + strings.Join(facts, ", "))
	}
	for _, branch := range ph.Branches {
		fmt.Fprintf(out, "\n  || %s: %s", branch.Name, strings.Join(describe(branch), ", "))
	}
	width := 0
	for _, e := range ph.Edges {
		width = max(width, len(e.To))
	}
	for _, e := range ph.Edges {
		out.WriteString(strings.TrimRight(fmt.Sprintf("\n  -> %-*s  %s", width, e.To, condition(ph, e)), " "))
	}
	out.WriteString("\n")
}

// Mermaid writes a flowchart, with a frame for each private mode. Nodes are numbered, since a phase may be called end, class or style.
func Mermaid(g *engine.Graph) string {
	var out strings.Builder
	out.WriteString("flowchart TD\n")
	count := 0
	for i, mode := range withPrivateModes(g) {
		if mode != g {
			fmt.Fprintf(&out, "  subgraph m%d [%s]\n", i, mermaidLabel([]string{mode.Name}))
		}
		count += writeMermaid(&out, Unfold(mode), count)
		if mode != g {
			out.WriteString("  end\n")
		}
	}
	return out.String()
}

// writeMermaid numbers the nodes from first, and returns how many there are.
func writeMermaid(out *strings.Builder, g *engine.Graph, first int) int {
	ids := map[string]string{}
	for i, ph := range g.Phases {
		ids[ph.Name] = fmt.Sprintf("p%d", first+i+1)
	}
	fmt.Fprintf(out, "  p%d((start))\n", first)
	for _, ph := range g.Phases {
		shape := shapeOf(ph).mermaid
		fmt.Fprintf(out, "  %s%s%s%s\n", ids[ph.Name], shape[0], mermaidLabel(nodeLines(ph)), shape[1])
	}
	fmt.Fprintf(out, "  p%d --> %s\n", first, ids[g.Start])
	for _, ph := range g.Phases {
		for _, e := range ph.Edges {
			arrow := "-->"
			if isError(e) {
				arrow = "-.->"
			}
			if label := condition(ph, e); label != "" {
				arrow += "|" + mermaidLabel(wrap(label)) + "|"
			}
			fmt.Fprintf(out, "  %s %s %s\n", ids[ph.Name], arrow, ids[e.To])
		}
	}
	return len(g.Phases) + 1
}

// mermaidLabel writes as an entity each character that Mermaid, Markdown or HTML would read.
func mermaidLabel(lines []string) string {
	var out strings.Builder
	for i, line := range lines {
		if i > 0 {
			out.WriteString("<br>")
		}
		for _, r := range line {
			if strings.ContainsRune("\"#&<>`|\\*$%:;", r) {
				fmt.Fprintf(&out, "#%d;", r)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return `"` + out.String() + `"`
}

// DOT writes a graph for Graphviz, with a frame for each private mode.
func DOT(g *engine.Graph) string {
	var out strings.Builder
	fmt.Fprintf(&out, "digraph %s {\n", dotLabel([]string{g.Name}))
	out.WriteString("  node [fontname=\"Helvetica\", fontsize=11];\n  edge [fontname=\"Helvetica\", fontsize=10];\n")
	for _, mode := range withPrivateModes(g) {
		if mode == g {
			writeDOT(&out, Unfold(mode), "")
			continue
		}
		fmt.Fprintf(&out, "  subgraph %q {\n  label=%q; fontname=\"Helvetica\"; style=rounded;\n", "cluster "+mode.Name, mode.Name)
		writeDOT(&out, Unfold(mode), mode.Name+" ")
		out.WriteString("  }\n")
	}
	return out.String() + "}\n"
}

// writeDOT puts prefix before the names of the nodes.
func writeDOT(out *strings.Builder, g *engine.Graph, prefix string) {
	fmt.Fprintf(out, "  %q [shape=point, width=0.15];\n", prefix+"(start)")
	for _, ph := range g.Phases {
		fmt.Fprintf(out, "  %q [%s, label=%s];\n", prefix+ph.Name, shapeOf(ph).dot, dotLabel(nodeLines(ph)))
	}
	fmt.Fprintf(out, "  %q -> %q;\n", prefix+"(start)", prefix+g.Start)
	for _, ph := range g.Phases {
		for _, e := range ph.Edges {
			attributes := ""
			if label := condition(ph, e); isError(e) {
				attributes = " [label=" + dotLabel([]string{" " + label + " "}) + ", style=dashed]"
			} else if label != "" {
				attributes = " [label=" + dotLabel(padded(wrap(label))) + "]"
			}
			fmt.Fprintf(out, "  %q -> %q%s;\n", prefix+ph.Name, prefix+e.To, attributes)
		}
	}
}

// dotLabel escapes & too, since Graphviz reads entities in every label.
func dotLabel(lines []string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)
	return `"` + escape.Replace(strings.Join(lines, "\n")) + `"`
}

// padded keeps a label clear of its arrow.
func padded(lines []string) []string {
	for i, line := range lines {
		lines[i] = " " + line + " "
	}
	return lines
}

type shape struct {
	dot     string
	mermaid [2]string
}

func shapeOf(ph engine.Phase) shape {
	switch ph.Action {
	case "":
		return shape{"shape=hexagon", [2]string{"{{", "}}"}}
	case "wait":
		return shape{"shape=parallelogram", [2]string{"[/", "/]"}}
	case "call":
		return shape{"shape=component", [2]string{"[[", "]]"}}
	case "branches":
		return shape{"shape=trapezium", [2]string{"[/", `\]`}}
	case actionJoin:
		return shape{"shape=invtrapezium", [2]string{`[\`, "/]"}}
	case "end":
		return shape{`shape=box, style="rounded,bold"`, [2]string{"([", "])"}}
	}
	return shape{"shape=box", [2]string{"[", "]"}}
}

func nodeLines(ph engine.Phase) []string {
	lines := []string{Title(ph.Name)}
	for _, fact := range describe(ph) {
		lines = append(lines, wrap(fact)...)
	}
	return lines
}

func describe(ph engine.Phase) (facts []string) {
	if ph.Action != "" {
		facts = append(facts, oneLine(ph.Action+" "+ph.Detail))
	}
	if ph.Allow != nil {
		facts = append(facts, "allow "+oneLine(strings.Join(ph.Allow, ", ")))
	}
	for _, key := range [][2]string{{"each", ph.Each}, {"parallel", ph.Parallel}, {"quorum", ph.Quorum}, {"limit", ph.Limit}} {
		if key[1] != "" {
			facts = append(facts, oneLine(key[0]+" "+key[1]))
		}
	}
	return facts
}

func isError(e engine.Edge) bool { return e.Label == "onError" }

// condition says when an edge is taken, or nothing when it always is.
func condition(ph engine.Phase, e engine.Edge) string {
	switch {
	case isError(e):
		return e.When
	case strings.HasPrefix(e.Label, "wait."):
		return "on " + e.When
	case e.When != "":
		return oneLine("when " + e.When)
	case slices.ContainsFunc(ph.Edges, func(other engine.Edge) bool { return other.When != "" && !isError(other) }):
		return "otherwise"
	}
	return ""
}

func oneLine(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		}
		return r
	}, text.Clean(s)))
}

// wrap breaks a long label at spaces, so that one guard does not stretch the whole drawing.
func wrap(label string) (lines []string) {
	const width = 44
	for i, word := range strings.Split(label, " ") {
		if last := len(lines) - 1; i > 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
