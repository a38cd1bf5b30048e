package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"palabre/cmd/internal/render"
	"palabre/cmd/internal/tui/pretty"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
	"palabre/engine/text"
)

const (
	// minPaneWidth is the width from which replies are shown side by side.
	minPaneWidth = 44
	// maxStreamedBytes bounds the text that is rendered for each frame.
	maxStreamedBytes = 8 << 10
)

// A call is the state of a running agent call, or of a program in a branch, built from the engine's steps.
type call struct {
	key         engine.Key
	agent, role string
	// command is empty for an agent call.
	command  string
	started  time.Time
	cleaner  text.Cleaner
	text     string
	writing  bool
	activity string
	effect   *engine.Effect
	// limitLeft is set while the call waits for a usage limit.
	limitLeft *time.Duration
	// lines is text as it was last rendered, at width; width is 0 once the text has changed.
	lines []string
	width int
}

func newCall(step engine.Step, now time.Time) *call {
	return &call{key: step.Key, agent: step.Agent, role: step.Role, command: step.Text, started: now}
}

// sameCall reports whether two keys are attempts at the same thing.
func sameCall(a, b engine.Key) bool {
	a.Attempt = b.Attempt
	return a == b
}

// name is what the call's line starts with.
func (c *call) name() string {
	if c.key.Branch == "" {
		return theme.Inline(c.agent)
	}
	place := c.key.Place()
	if c.key.Index > 0 && !strings.HasSuffix(place, "]") {
		place += fmt.Sprintf("[%d]", c.key.Index)
	}
	return strings.TrimSpace(place + "  " + theme.Inline(c.agent))
}

func (c *call) follow(step engine.Step) {
	switch step.Kind {
	case engine.CallText:
		c.activity, c.writing = "", true
		// Half of a JSON value says little, and the whole is shown in another form.
		if !step.Structured {
			c.show(c.text + c.cleaner.Next(step.Text))
		}
	case engine.CallActivity:
		c.activity = theme.Inline(step.Text)
	case engine.LimitAwaited:
		c.agent, c.limitLeft = step.Agent, &step.Left
		c.show("")
	case engine.CallEnded:
		c.effect = step.Effect
		if step.Effect.Output == nil {
			c.show(step.Effect.Text)
		}
	}
}

// show keeps only the end of a long text, and the code block in which that begins.
func (c *call) show(text string) {
	if len(text) > maxStreamedBytes {
		const fence = "```"
		cut := len(text) - maxStreamedBytes/2
		cut += strings.IndexByte(text[cut:cut+maxStreamedBytes/8], '\n') + 1
		inCode := strings.Count(text[:cut], fence)%2 == 1
		text = strings.ToValidUTF8(text[cut:], "")
		if inCode {
			text = fence + "\n" + text
		}
	}
	c.text, c.width = text, 0
}

// panes shows the end of the replies under way: all of them when they fit side by side, or else the first.
func (s *stage) panes(width, height int) []string {
	calls := slices.DeleteFunc(slices.Clone(s.calls), func(c *call) bool { return c.command != "" })
	if len(calls) == 0 || height < 3 {
		return nil
	}
	each := (width - 3*(len(calls)-1)) / len(calls)
	if len(calls) == 1 || each < minPaneWidth {
		return append(s.pane(calls[0], theme.Measure(width), height-1), "")
	}
	each = theme.Measure(each)
	var panes [][]string
	for _, c := range calls {
		panes = append(panes, s.pane(c, each, height-1))
	}
	return append(s.Columns(each, panes...), "")
}

func (s *stage) pane(c *call, width, height int) []string {
	heading := s.transcript.Pending()
	if heading == "" || !sameCall(c.key, s.opened) {
		heading = s.transcript.Heading(c.agent, c.role, c.key.Branch)
	}
	if c.width != width {
		c.lines, c.width = s.transcript.Body(c.text, width), width
	}
	return append([]string{s.Fit(heading, width)}, c.lines[max(len(c.lines)-height+1, 0):]...)
}

func (s *stage) callLine(c *call, shown []*call, width int) string {
	nameWidth := 0
	for _, other := range shown {
		nameWidth = max(nameWidth, ansi.StringWidth(other.name()))
	}
	style := s.Accent
	if c.command == "" {
		style = s.transcript.Speaker(c.agent)
	}
	mark, elapsed, doing := style.Render(s.spinner()), s.now().Sub(c.started), s.Say("thinking", "réfléchit")
	switch {
	case c.limitLeft != nil:
		return s.Fit(s.Warn.Render(s.Idle)+" "+style.Render(theme.Pad(c.name(), nameWidth))+"  "+s.Warn.Render(render.LimitWait(*c.limitLeft, s.French)), width)
	case c.command != "":
		doing = "$ " + theme.Inline(c.command)
	case c.effect != nil && c.effect.Failure != nil:
		mark, doing = s.Bad.Render(s.Failed), theme.Inline(c.effect.Failure.Message)
	case c.effect != nil:
		mark, doing = s.Good.Render(s.Done), s.Say("answered", "a répondu")
	case c.activity != "":
		doing = c.activity
	case c.writing:
		doing = s.Say("writing", "écrit")
	}
	if c.effect != nil {
		elapsed = c.effect.EndedAt.Sub(c.effect.StartedAt)
	} else if c.key.Attempt > 0 {
		doing = s.Facts(s.Sayf("attempt %d", "essai %d", c.key.Attempt+1), doing)
	}
	name := style.Render(theme.Pad(c.name(), nameWidth))
	return s.Fit(mark+" "+name+"  "+theme.Pad(pretty.Elapsed(elapsed), 5)+" "+s.Dim.Render(doing), width)
}

func (s *stage) spinner() string {
	return s.Spinner[int(s.now().Sub(s.started)/frameTime)%len(s.Spinner)]
}

// statusLines say where the run is in its graph and what it has spent, on one line when that fits.
func (s *stage) statusLines(width int) []string {
	key := s.Say("ctrl+c cancel", "ctrl+c annuler")
	if s.cancelling {
		key = s.Say("cancelling", "annulation") + s.Ellipsis
	}
	spent := s.Dim.Render(s.Facts(pretty.Elapsed(s.now().Sub(s.started)), s.transcript.Spent(s.usage), key))
	mark := s.Active
	if len(s.calls) == 0 {
		mark = s.spinner() // a program or a relay is at work
	}
	place := s.trail.view(s.Theme, mark, width)
	if line := place + "    " + spent; ansi.StringWidth(line) <= width {
		return []string{line}
	}
	return []string{place, s.Fit("  "+spent, width)}
}
