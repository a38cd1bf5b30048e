package tui

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"palabre/cmd/internal/tui/pretty"
	"palabre/engine"
)

const frameTime = 80 * time.Millisecond

type (
	stepMsg engine.Step
	tickMsg struct{}
)

func (stepMsg) quiet() {}

// The stage is the moving part of a run: the calls under way, the place in the graph, and the open gate.
type stage struct {
	*Screen
	run        Run
	canvas     *canvas
	transcript *pretty.Transcript
	now        func() time.Time

	// calls are those of the present visit whose replies are not in the transcript yet, and what each branch is doing.
	calls []*call
	bars  []*bar
	// opened is the call whose heading the transcript holds.
	opened  engine.Key
	trail   trail
	usage   engine.Usage
	started time.Time

	gate     *openGate
	answered engine.Command
	// composer outlives its gate, to keep its history and what is typed while an agent answers.
	composer                  *composer
	ticking, cancelling, over bool
}

func (s *stage) update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case engine.Event:
		s.event(msg)
	case stepMsg:
		s.step(engine.Step(msg))
	case tickMsg:
		s.ticking = false
	case gateMsg:
		cmd = s.open(msg)
	case gateClosedMsg:
		s.gate, s.started = nil, s.now()
	default:
		cmd = s.input(msg)
	}
	if s.ticking || s.gate != nil || s.over {
		return cmd
	}
	s.ticking = true
	return tea.Batch(cmd, tea.Tick(frameTime, func(time.Time) tea.Msg { return tickMsg{} }))
}

func (s *stage) event(event engine.Event) {
	switch event.Type {
	case "start":
		s.started = s.now()
	case "thinking-start":
		s.opened = event.Key
	case "thinking-end":
		s.calls = slices.DeleteFunc(s.calls, func(c *call) bool { return sameCall(c.key, event.Key) })
	case "done":
		s.over = true
	}
	s.canvas.print(s.transcript.Add(event, s.canvas.width))
}

func (s *stage) step(step engine.Step) {
	s.transcript.Step(step)
	s.followBars(step)
	inBranch := func(c *call) bool { return c.key.Branch == step.Branch }
	starts := step.Kind == engine.CallStarted || step.Kind == engine.ProgramStarted && step.Branch != ""
	if starts {
		// The setup of a workspace has no phase of its own, so it ends when its branch starts something else.
		s.calls = slices.DeleteFunc(s.calls, func(c *call) bool { return inBranch(c) && c.command != "" })
	}
	at := slices.IndexFunc(s.calls, func(c *call) bool { return sameCall(c.key, step.Key) })
	switch {
	case step.Kind == engine.PhaseEntered && step.Branch == "":
		s.trail.enter(s.run.Graph, step.Key)
		s.calls = nil
	case step.Kind == engine.PhaseEntered, step.Kind == engine.BranchEnded:
		s.calls = slices.DeleteFunc(s.calls, inBranch)
	case at < 0 && (starts || step.Kind == engine.LimitAwaited):
		added := newCall(step, s.now())
		added.follow(step)
		s.addCall(added)
	case starts:
		s.calls[at] = newCall(step, s.now())
	case at >= 0:
		s.calls[at].follow(step)
	}
	if step.Kind == engine.CallEnded {
		s.usage = step.Usage
	}
}

// addCall puts a call after those of its own branch and of earlier ones.
func (s *stage) addCall(c *call) {
	at := sort.Search(len(s.calls), func(i int) bool { return compareBranches(s.calls[i].key.Branch, c.key.Branch) > 0 })
	s.calls = slices.Insert(s.calls, at, c)
}

// compareBranches puts sort[9] before sort[10], so that a branch's line keeps its place.
func compareBranches(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "["), strings.Split(b, "["), func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Index(a, "]"), strings.Index(b, "]")), cmp.Compare(a, b))
	})
}

func (s *stage) input(msg tea.Msg) tea.Cmd {
	if s.gate != nil && s.gate.dialog != nil {
		cmd := s.gate.dialog.update(msg)
		s.settle()
		return cmd
	}
	key, isKey := msg.(tea.KeyMsg)
	switch {
	case isKey && key.Type == tea.KeyCtrlC:
		s.cancel()
	case isKey && s.composer != nil:
		// Enter holds the text for the next gate, and any other key takes it back.
		s.composer.ending = ending{}
		s.composer.update(key)
	}
	return nil
}

func (s *stage) cancel() {
	s.cancelling = true
	s.run.Cancel()
}

func (s *stage) view(width, height int) []string {
	switch {
	case s.over, s.started.IsZero(), s.gate != nil && s.gate.dialog == nil:
		return nil
	case s.gate != nil:
		return s.gate.dialog.view(width, height)
	}
	var below []string
	shown := s.calls
	if most := max(height/2, 1); len(shown) > most {
		shown = shown[:most-1]
	}
	for _, c := range shown {
		below = append(below, s.callLine(c, shown, width))
	}
	if hidden := len(s.calls) - len(shown); hidden > 0 {
		below = append(below, s.Dim.Render(s.Sayf("  %d more", "  %d de plus", hidden)))
	}
	below = slices.Concat(below, s.barLines(width), s.statusLines(width))
	if s.composer != nil && s.composer.area.Value() != "" {
		below = append(below, s.composer.rows(width)...)
	}
	// A drawing that fills the window would spill into the scrollback when the window shrinks.
	return append(s.panes(width, height*2/3-len(below)), below...)
}
