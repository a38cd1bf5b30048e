package draw

import (
	"html"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"palabre/engine"
)

const guard = `a == "<b>|#1; \N &lt; ]` + "`\x1b[31m\n"

var awkward = &engine.Graph{Start: "node", Phases: []engine.Phase{
	{Name: "node", Edges: []engine.Edge{{Label: "next[0]", To: "end", When: guard}}},
	{Name: "end", Action: "end", Detail: "success"},
}}

func TestGuardsStayTextInMermaid(t *testing.T) {
	const want = `p1 -->|"when a == #34;#60;b#62;#124;#35;1#59; #92;N #38;lt#59; ]#96;"| p2` + "\n"
	if got := Mermaid(awkward); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s\nwant it to end with\n%s", got, want)
	}
}

func TestGuardsStayTextInDOT(t *testing.T) {
	drawing := DOT(awkward)
	if want := `"node" -> "end" [label=" when a == \"<b>|#1; \\N &amp;lt; ]` + "` \"];"; !strings.Contains(drawing, want) {
		t.Errorf("got\n%s\nwant it to hold\n%s", drawing, want)
	}
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed")
	}
	dot := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	dot.Stdin = strings.NewReader(drawing)
	svg, err := dot.Output()
	shown := html.UnescapeString(string(regexp.MustCompile(`when a[^<]*`).Find(svg)))
	if want, _, _ := strings.Cut("when "+guard, "\x1b"); err != nil || strings.TrimSpace(shown) != want {
		t.Errorf("Graphviz shows %q, %v; want %q", shown, err, want)
	}
}
