package tui

import (
	"io"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"palabre/cmd/internal/tui/pretty"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
)

func testStage(now *time.Time) *stage {
	screen := &Screen{Theme: theme.With(termenv.Ascii, true, "en"), In: strings.NewReader(""), Out: io.Discard}
	inner := &engine.Graph{Phases: []engine.Phase{
		{Name: "vote", Action: "ask", Edges: []engine.Edge{{To: "count"}}},
		{Name: "count", Edges: []engine.Edge{{To: "vote"}, {To: "won"}, {To: "lost"}}},
		{Name: "won", Action: "end"},
		{Name: "lost", Action: "end"},
	}}
	graph := &engine.Graph{Phases: []engine.Phase{{Name: "diff", Action: "run"}, {Name: "poll", Action: "call", Callee: inner}}}
	s := &stage{
		Screen: screen, run: Run{Graph: graph}, canvas: newCanvas(io.Discard),
		transcript: pretty.NewTranscript(screen.Theme), now: func() time.Time { return *now },
	}
	s.update(engine.Event{Type: "start"})
	return s
}

func TestStageShowsEachCallAndThePlaceInTheGraph(t *testing.T) {
	now := time.Unix(0, 0)
	s := testStage(&now)
	first, second := engine.Key{Phase: "poll/vote", Visit: 2}, engine.Key{Phase: "poll/vote", Visit: 2, Index: 1, Attempt: 1}
	for _, step := range []engine.Step{
		{Kind: engine.PhaseEntered, Key: engine.Key{Phase: "diff", Visit: 1}},
		{Kind: engine.PhaseEntered, Key: engine.Key{Phase: "poll", Visit: 1}},
		{Kind: engine.PhaseEntered, Key: first},
		{Kind: engine.CallStarted, Key: first, Agent: "ada", Role: "critic"},
		{Kind: engine.CallStarted, Key: second, Agent: "李雷", Role: "scout"},
		{Kind: engine.CallText, Key: first, Text: "Half \x1b]0;ti"},
		{Kind: engine.CallText, Key: first, Text: "tle\aa reply"},
		{Kind: engine.CallActivity, Key: second, Text: "Read\n\x1b[2Jmain.go"},
	} {
		s.update(stepMsg(step))
	}
	now = now.Add(16 * time.Second)
	want := `| ada  critic
  Half a reply

| ada   16s   writing
| 李雷  16s   attempt 2 - Read main.go
+ diff -> * poll/vote #2 -> won | lost
  16s - ctrl+c cancel`
	if got := strings.Join(s.view(59, 23), "\n"); got != want {
		t.Errorf("got:\n%s", got)
	}
	for width := 1; width < 200; width += 7 {
		for height := 1; height < 30; height += 4 {
			for _, line := range s.view(width, height) {
				if width > 20 && ansi.StringWidth(line) > width {
					t.Errorf("%q is wider than %d", line, width)
				}
			}
		}
	}
}

func TestKeysTypedAheadNeverAnswerAnUnreadQuestion(t *testing.T) {
	say := engine.Choice{Name: "say", Text: "text", Fields: []engine.Field{{Name: "text"}}}
	for name, next := range map[string]engine.Gate{
		"form":     {Choices: []engine.Choice{{Name: "approve", Slash: []string{"approve"}}}},
		"question": {Prompt: "Delete it all?", Choices: []engine.Choice{say}},
	} {
		now := time.Unix(0, 0)
		s, answers := testStage(&now), make(chan answer, 1)
		yes := func() {
			s.update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("y")})
			s.update(tea.KeyMsg{Type: tea.KeyEnter})
		}
		s.update(gateMsg{engine.Gate{Choices: []engine.Choice{say}}, answers})
		yes()
		<-answers
		s.update(gateClosedMsg{})
		yes()
		s.update(gateMsg{next, answers})
		if len(answers) > 0 {
			t.Errorf("the %s was answered with %v", name, <-answers)
		}
	}
}

func TestWordsThatNameKeysAreTyped(t *testing.T) {
	now := time.Unix(0, 0)
	c := testStage(&now).newComposer(Prompt{})
	f := &frame{widget: c, canvas: newCanvas(io.Discard)}
	for _, word := range []string{"up", "end", "enter"} {
		f.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(word)})
	}
	if got := c.take(); got != "upendenter" {
		t.Errorf("got %q", got)
	}
}

func TestLongStreamKeepsItsEndInsideItsCodeBlock(t *testing.T) {
	c := &call{}
	c.follow(engine.Step{Kind: engine.CallText, Text: "```\n"})
	for range 5000 {
		c.follow(engine.Step{Kind: engine.CallText, Text: "# été\n"})
	}
	if len(c.text) > maxStreamedBytes || !strings.HasPrefix(c.text, "```\n# été\n") {
		t.Errorf("%d bytes: %.20q", len(c.text), c.text)
	}
}

func TestTimeLeftGoesByThePaceOfThisProcess(t *testing.T) {
	now := time.Unix(0, 0)
	s := testStage(&now)
	key := engine.Key{Phase: "poll", Visit: 1}
	s.update(stepMsg{Kind: engine.Progressed, Key: key, Total: 100, Done: 50})
	if got, want := s.barLines(80)[0], "##########.......... 50/100 done  poll"; got != want {
		t.Errorf("after a resume: %q", got)
	}
	now = now.Add(20 * time.Second)
	s.update(stepMsg{Kind: engine.Progressed, Key: key, Total: 100, Done: 59, Failed: 1})
	now = now.Add(5 * time.Second)
	if got, want := s.barLines(80)[0], "############........ 59/100 done - 1 failed - about 1m15s left  poll"; got != want {
		t.Errorf("ten items later: %q", got)
	}
}

func TestTheLinesOfBranchesStayInListOrder(t *testing.T) {
	now := time.Unix(0, 0)
	s := testStage(&now)
	for _, branch := range []string{"poll[10]", "poll[9]", "poll[2]"} {
		s.update(stepMsg{Kind: engine.CallStarted, Key: engine.Key{Phase: "poll/vote", Branch: branch, Visit: 1}, Agent: "ada"})
	}
	s.update(stepMsg{Kind: engine.BranchEnded, Key: engine.Key{Phase: "poll", Branch: "poll[2]", Visit: 1, Index: 2}})
	const want = "| poll[9]/vote  ada   0.0s  thinking\n| poll[10]/vote  ada  0.0s  thinking\n"
	if got := strings.Join(s.view(80, 6), "\n"); !strings.HasPrefix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}
