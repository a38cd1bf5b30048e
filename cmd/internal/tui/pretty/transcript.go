package pretty

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"palabre/cmd/internal/render"
	"palabre/cmd/internal/tui/markdown"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
	"palabre/engine/driver"
)

// A Transcript turns events into lines. It knows the types of event, and no mode.
type Transcript struct {
	*theme.Theme
	speakers []string
	effects  map[engine.Key]*engine.Effect
	shown    render.Shown
	failed   engine.Event
	// label says what the next call is, as its opening event had it.
	label string
	// heading is that of the call under way, until it is printed.
	heading string
	// announced says that the next reply has its heading already.
	announced bool
	// echoed is the line that the user has just typed, which the mode may send back.
	echoed string
	// listed holds the gates whose commands were shown.
	listed map[string]bool
}

// NewTranscript starts the transcript of one run.
func NewTranscript(t *theme.Theme) *Transcript {
	return &Transcript{Theme: t, effects: map[engine.Key]*engine.Effect{}, listed: map[string]bool{}}
}

// Step keeps what a call took, to show it under the reply.
func (t *Transcript) Step(step engine.Step) {
	if step.Kind == engine.CallEnded {
		t.effects[step.Effect.Key] = step.Effect
	}
}

// Add returns the lines of an event, for a terminal that wide.
func (t *Transcript) Add(e engine.Event, width int) []string {
	if e.Quiet && e.Command != "" {
		return nil
	}
	width = theme.Measure(width)
	switch e.Type {
	case "start":
		return t.start(e, width)
	case "turn-start":
		t.label = t.Sayf("turn %d/%d", "tour %d/%d", e.Turn, e.TotalTurns)
	case "ask-response-start":
		t.label = t.Sayf("answer %d/%d", "réponse %d/%d", e.Response, e.TotalResponses)
	case "summary-start":
		t.label = t.Say("summary", "synthèse")
	case "chat-consultation-start":
		t.label = t.Say("second opinion", "second avis")
	case "thinking-start":
		t.heading, t.label, t.announced = t.Heading(e.Agent, e.Role, e.Branch, t.label), "", false
	case "message", "ask-response", "summary-message", "chat-message", "chat-consultation":
		return t.reply(e, width)
	case "chat-user-message":
		if e.Content != t.echoed {
			return t.Echo(e.Content, width)
		}
	case "chat-agents":
		return spaced(t.Note(t.Plain, t.Dot, t.agentList(e.Agents), width))
	case "chat-agent-changed":
		return spaced(t.Note(t.Plain, t.Arrow, t.Sayf("Now talking with %s (%s).", "Vous parlez maintenant avec %s (%s).", e.Agent, e.Role), width))
	case "program-start":
		return t.programStart(e, width)
	case "program-end":
		return t.programEnd(e, width)
	case "notice":
		t.shown.Notice(e)
		return spaced(t.Note(t.Accent, t.Dot, render.Message(e), width))
	case "warning":
		return spaced(t.Note(t.Warn, t.Alert, render.Message(e), width))
	case "error":
		return t.failure(e, width)
	case "done":
		return t.done(e, width)
	}
	return nil
}

func spaced(lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return append([]string{""}, lines...)
}

// Speaker is the colour of an agent, which it keeps for the whole run.
func (t *Transcript) Speaker(agent string) lipgloss.Style {
	if !slices.Contains(t.speakers, agent) {
		t.speakers = append(t.speakers, agent)
	}
	return t.Voice(slices.Index(t.speakers, agent)).Bold(true)
}

// Heading is the line above a reply.
func (t *Transcript) Heading(agent string, facts ...string) string {
	return t.Speaker(agent).Render(t.Bar+" "+theme.Inline(agent)) + "  " + t.Dim.Render(t.Facts(facts...))
}

// Pending is the heading of the call that the events have opened, or "".
func (t *Transcript) Pending() string { return t.heading }

// Announce returns the pending heading, which the reply then leaves out.
func (t *Transcript) Announce(width int) []string {
	if t.heading == "" {
		return nil
	}
	lines := []string{"", t.Fit(t.heading, width)}
	t.heading, t.announced = "", true
	return lines
}

// Body formats a reply, whole or in part.
func (t *Transcript) Body(content string, width int) []string {
	return theme.Hang("  ", markdown.Render(t.Theme, content, width-2))
}

func (t *Transcript) reply(e engine.Event, width int) []string {
	if t.heading == "" && !t.announced {
		t.heading = t.Heading(e.Agent, e.Role, e.Branch)
	}
	lines := t.Announce(width)
	if !e.Quiet {
		lines = append(lines, t.Body(render.ReplyText(e), width)...)
		t.shown.Reply(e)
	}
	t.announced = false
	if effect := t.effects[e.Key]; effect != nil {
		lines = append(lines, theme.Hang("  ", theme.Wrap(width-2, theme.Span{Text: t.callFigures(effect), Style: t.Dim}))...)
	}
	return lines
}

// Echo shows what the user has typed.
func (t *Transcript) Echo(line string, width int) []string {
	t.echoed = line
	return spaced(theme.Hang(t.Accent.Render(t.Pointer)+" ", theme.Wrap(theme.Measure(width)-2, theme.Span{Text: line, Style: t.Bold})))
}

// Question shows the prompt of a gate, unless it is being asked again.
func (t *Transcript) Question(gate *engine.Gate, width int) []string {
	if gate.Refused != nil {
		return nil
	}
	return spaced(theme.Hang(t.Accent.Bold(true).Render("?")+" ", markdown.Render(t.Theme, gate.Prompt, theme.Measure(width)-2)))
}

// Choices lists the commands of a gate, the first time that it is met.
func (t *Transcript) Choices(gate *engine.Gate, width int) []string {
	if t.listed[gate.Phase] {
		return nil
	}
	t.listed[gate.Phase] = true
	var lines []string
	for _, choice := range gate.Choices {
		if len(choice.Slash) > 0 {
			lines = append(lines, t.Fit("  "+t.Accent.Render(theme.Pad(Usage(choice), 18))+" "+t.Dim.Render(t.Translate(choice.Description)), width))
		}
	}
	return spaced(lines)
}

// Usage is render.SlashUsage on one clean line.
func Usage(choice engine.Choice) string { return theme.Inline(render.SlashUsage(choice)) }

func (t *Transcript) agentList(agents []engine.Agent) string {
	var names []string
	for _, agent := range agents {
		names = append(names, agent.Name+" ("+agent.Role+")")
	}
	return strings.Join(names, ", ")
}

func (t *Transcript) start(e engine.Event, width int) []string {
	const mostLines = 4
	subject := theme.Wrap(width, theme.Span{Text: e.Mode + "  ", Style: t.Accent.Bold(true)}, theme.Span{Text: theme.Inline(e.Topic), Style: t.Bold})
	if len(subject) > mostLines {
		subject = append(subject[:mostLines-1], t.Dim.Render(t.Ellipsis))
	}
	var spans []theme.Span
	for _, agent := range e.Agents {
		spans = append(spans, theme.Span{Text: agent.Name, Style: t.Speaker(agent.Name)}, theme.Span{Text: " " + agent.Role + "   ", Style: t.Dim})
	}
	if e.FilesCount > 0 {
		spans = append(spans, theme.Span{Text: t.Count(e.FilesCount, "file", "fichier"), Style: t.Dim})
	}
	return spaced(append(subject, theme.Wrap(width, spans...)...))
}

func (t *Transcript) failure(e engine.Event, width int) []string {
	t.heading, t.failed = "", e
	if e.Kind == driver.KindCancelled {
		return nil // done says so
	}
	lines := t.Note(t.Bad, t.Failed, render.Message(e), width)
	facts := t.Facts(e.Agent, string(e.Kind), t.retryAfter(e.RetryAfter))
	return spaced(append(lines, theme.Hang("  ", theme.Wrap(width-2, theme.Span{Text: facts, Style: t.Dim}))...))
}

func (t *Transcript) retryAfter(after driver.RetryAfter) string {
	switch {
	case after.At != "":
		return t.Sayf("try again at %s", "réessayez à %s", after.At)
	case after.Seconds > 0:
		return t.Sayf("try again in %g s", "réessayez dans %g s", after.Seconds)
	}
	return ""
}
