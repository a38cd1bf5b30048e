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

// Text lists each phase over its routes, in the order in which they are tried.
func Text(name string, g *engine.Graph) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s starts at %s\n", name, g.Start)
	for _, ph := range g.Phases {
		out.WriteString("\n" + ph.Name)
		if facts := describe(ph); facts != nil {
			out.WriteString(": " + strings.Join(facts, ", "))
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
	return out.String()
}

// Mermaid writes a flowchart. Nodes are numbered, since a phase may be called end, class or style.
func Mermaid(_ string, g *engine.Graph) string {
	ids := map[string]string{}
	for i, ph := range g.Phases {
		ids[ph.Name] = fmt.Sprintf("p%d", i+1)
	}
	var out strings.Builder
	out.WriteString("flowchart TD\n  p0((start))\n")
	for _, ph := range g.Phases {
		shape := shapeOf(ph).mermaid
		fmt.Fprintf(&out, "  %s%s%s%s\n", ids[ph.Name], shape[0], mermaidLabel(nodeLines(ph)), shape[1])
	}
	fmt.Fprintf(&out, "  p0 --> %s\n", ids[g.Start])
	for _, ph := range g.Phases {
		for _, e := range ph.Edges {
			arrow := "-->"
			if isError(e) {
				arrow = "-.->"
			}
			if label := condition(ph, e); label != "" {
				arrow += "|" + mermaidLabel(wrap(label)) + "|"
			}
			fmt.Fprintf(&out, "  %s %s %s\n", ids[ph.Name], arrow, ids[e.To])
		}
	}
	return out.String()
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

// DOT writes a graph for Graphviz.
func DOT(name string, g *engine.Graph) string {
	var out strings.Builder
	fmt.Fprintf(&out, "digraph %s {\n", dotLabel([]string{name}))
	out.WriteString("  node [fontname=\"Helvetica\", fontsize=11];\n  edge [fontname=\"Helvetica\", fontsize=10];\n")
	out.WriteString("  \"(start)\" [shape=point, width=0.15];\n")
	for _, ph := range g.Phases {
		fmt.Fprintf(&out, "  %q [%s, label=%s];\n", ph.Name, shapeOf(ph).dot, dotLabel(nodeLines(ph)))
	}
	fmt.Fprintf(&out, "  \"(start)\" -> %q;\n", g.Start)
	for _, ph := range g.Phases {
		for _, e := range ph.Edges {
			attributes := ""
			if label := condition(ph, e); isError(e) {
				attributes = " [label=" + dotLabel([]string{" " + label + " "}) + ", style=dashed]"
			} else if label != "" {
				attributes = " [label=" + dotLabel(padded(wrap(label))) + "]"
			}
			fmt.Fprintf(&out, "  %q -> %q%s;\n", ph.Name, e.To, attributes)
		}
	}
	return out.String() + "}\n"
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
	case "end":
		return shape{`shape=box, style="rounded,bold"`, [2]string{"([", "])"}}
	}
	return shape{"shape=box", [2]string{"[", "]"}}
}

func nodeLines(ph engine.Phase) []string {
	lines := []string{ph.Name}
	for _, fact := range describe(ph) {
		lines = append(lines, wrap(fact)...)
	}
	return lines
}

func describe(ph engine.Phase) (facts []string) {
	if ph.Action != "" {
		facts = append(facts, oneLine(ph.Action+" "+ph.Detail))
	}
	if ph.Each != "" {
		facts = append(facts, oneLine("each "+ph.Each))
	}
	if ph.Limit != "" {
		facts = append(facts, oneLine("limit "+ph.Limit))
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
