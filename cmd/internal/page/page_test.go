package page

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"palabre/cmd/internal/draw"
	"palabre/engine"
	"palabre/engine/driver"
)

func TestLayoutOfAnyGraphIsClear(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		boxes := rapid.SliceOfN(rapid.Map(rapid.Float64Range(64, 200), func(width float64) *box { return &box{width: width} }), 1, 14).Draw(t, "boxes")
		var arcs []*arc
		for _, pair := range rapid.SliceOfNDistinct(rapid.IntRange(0, len(boxes)*len(boxes)-1), 0, 30, rapid.ID).Draw(t, "arcs") {
			arcs = append(arcs, &arc{from: boxes[pair/len(boxes)], to: boxes[pair%len(boxes)]})
		}
		width, height := arrange(boxes, arcs)
		placed := slices.Clone(boxes)
		for _, a := range arcs {
			if a.from == a.to {
				continue
			}
			if (a.from.row > a.to.row) != a.back || a.from.row == a.to.row {
				t.Fatalf("an arc goes from row %d to row %d, and back is %v", a.from.row, a.to.row, a.back)
			}
			if rows := a.chain[len(a.chain)-1].row - a.chain[0].row + 1; rows != len(a.chain) {
				t.Fatalf("an arc over %d rows has %d places", rows, len(a.chain))
			}
			placed = append(placed, a.chain[1:len(a.chain)-1]...)
		}
		for i, a := range placed {
			if a.x-a.width/2 < 0 || a.x+a.reach() > width || a.top()+boxHeight > height {
				t.Fatalf("%+v lies outside %v by %v", a, width, height)
			}
			for _, b := range placed[:i] {
				if a.row == b.row && a.x-a.width/2 < b.x+b.reach() && b.x-b.width/2 < a.x+a.reach() {
					t.Fatalf("%+v overlaps %+v", a, b)
				}
			}
		}
	})
}

func TestLayoutUncrossesArcs(t *testing.T) {
	b := make([]*box, 6)
	for i := range b {
		b[i] = &box{width: 64}
	}
	// As they are met, 3 comes before 4, and the arc from 2 to 3 crosses the one from 1 to 4.
	var arcs []*arc
	for _, ends := range [][2]int{{0, 1}, {0, 2}, {1, 3}, {1, 4}, {2, 3}, {2, 5}} {
		arcs = append(arcs, &arc{from: b[ends[0]], to: b[ends[1]]})
	}
	arrange(b, arcs)
	if b[1].x > b[2].x || b[4].x > b[3].x || b[3].x > b[5].x {
		t.Errorf("the rows are at %v %v and %v %v %v", b[1].x, b[2].x, b[4].x, b[3].x, b[5].x)
	}
}

func TestWalkKeepsEachModeApart(t *testing.T) {
	path := strings.Fields("a a/x a/y a/y/deep b b/left b/left/deep b/right a a/x")
	graphs := map[string]*engine.Graph{
		"":   {Phases: []engine.Phase{{Name: "a"}, {Name: "b", Branches: []engine.Phase{{Name: "left"}, {Name: "right"}}}}},
		"a/": {Phases: []engine.Phase{{Name: "x"}, {Name: "y"}}},
	}
	for prefix, want := range map[string]map[hop]int{
		"":   {{"a", "b"}: 1, {"b", "b/left"}: 1, {"b", "b/right"}: 1, {"b/left", "b/"}: 1, {"b/right", "b/"}: 1, {"b/", "a"}: 1},
		"a/": {{"x", "y"}: 1},
	} {
		if got := walkOf(draw.Unfold(graphs[prefix]), path, prefix).hops; !cmp.Equal(got, want) {
			t.Errorf("under %q: got %v", prefix, got)
		}
	}
}

func call(from, to int, usage *driver.Usage) *engine.Effect {
	return &engine.Effect{Action: "ask", StartedAt: time.Unix(int64(from), 0), EndedAt: time.Unix(int64(to), 0), Usage: usage}
}

func TestTimelineKeepsOverlapsAndDropsGaps(t *testing.T) {
	bars, busy := timelineOf([]*card{{effect: call(0, 6, nil)}, {effect: call(90_000, 90_002, nil)}, {effect: call(1, 3, nil)}, {effect: call(4, 8, nil)}})
	var got []string
	for _, b := range bars {
		got = append(got, fmt.Sprintf("%.0f+%.0f", b.Left, b.Width))
	}
	if want := []string{"0+60", "10+20", "40+40", "80+20"}; !slices.Equal(got, want) || busy != 10*time.Second {
		t.Errorf("got %v over %v", got, busy)
	}
}

func TestTallyNeverPassesAPartForTheWhole(t *testing.T) {
	priced := call(0, 61, &driver.Usage{InputTokens: 12_000, OutputTokens: 345, CostUSD: new(0.25)})
	unpriced, silent := call(0, 0, &driver.Usage{InputTokens: 1}), call(0, 2, nil)
	for _, c := range []struct {
		french bool
		calls  []*engine.Effect
		want   string
	}{
		{false, []*engine.Effect{priced}, "1 min 01 s|12,345|$0.25"},
		{true, []*engine.Effect{priced, unpriced}, "1 min 01 s|12 346|≥ 0,25 $"},
		{false, []*engine.Effect{priced, silent}, "1 min 03 s|≥ 12,345|≥ $0.25"},
		{true, []*engine.Effect{silent}, "2,0 s||"},
	} {
		tally := newLabels(c.french).tallyOf(c.calls)
		if got := strings.Join(strings.Fields(tally.Time+"|"+tally.Tokens+"|"+tally.Price), " "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestEveryLabelOfTheSkeletonExists(t *testing.T) {
	for _, use := range regexp.MustCompile(`\{\{t "(\w+)"`).FindAllStringSubmatch(skeleton, -1) {
		if pair := newLabels(false).words[use[1]]; pair[0] == "" || pair[1] == "" {
			t.Errorf("%s is %q", use[1], pair)
		}
	}
}

// A browser drops the whole style sheet when its hash is not the one that the policy names.
func TestPolicyAllowsTheStyleSheet(t *testing.T) {
	mode, diagnostics := engine.Loader{}.Mode(engine.BuiltinPrefix + "chat.yaml")
	if mode == nil {
		t.Fatal(diagnostics)
	}
	plan, err := mode.Plan(engine.Options{Agents: []engine.Agent{{Name: "x", Role: "critic"}}, Seats: map[string][]engine.Pick{"a": {{Agent: "x"}}}})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := Write(&out, &engine.Report{Plan: plan, Status: "running"}, false); err != nil {
		t.Fatal(err)
	}
	head, rest, _ := strings.Cut(out.String(), "<style>")
	style, _, _ := strings.Cut(rest, "</style>")
	hash := sha256.Sum256([]byte(style))
	if want := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "';"; !strings.Contains(html.UnescapeString(head), want) {
		t.Errorf("want %s in %s", want, head)
	}
}
