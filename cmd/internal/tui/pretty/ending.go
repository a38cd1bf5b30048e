package pretty

import (
	"strings"
	"unicode"

	"palabre/cmd/internal/render"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
	"palabre/engine/journal"
)

func (t *Transcript) done(e engine.Event, width int) []string {
	style, mark, verdict := t.Bad, t.Failed, t.Say("Failed", "Échec")
	switch e.Status {
	case journal.Completed:
		verdict = t.Sayf("Finished: %s", "Terminé : %s", t.Translate(Words(e.Outcome)))
		if e.ExitCode == 0 {
			style, mark = t.Good, t.Done
		}
	case journal.Cancelled:
		style, mark, verdict = t.Warn, t.Alert, t.Say("Cancelled", "Annulé")
	case journal.Suspended:
		style, mark, verdict = t.Warn, t.Idle, t.Sayf("Waiting at %s", "En attente à %s", t.Translate(Words(e.Outcome)))
	}
	lines := spaced(t.result(e, width))
	lines = append(lines, spaced(theme.Hang(style.Render(mark)+" ", theme.Wrap(width-2,
		theme.Span{Text: verdict + "  ", Style: style.Bold(true)}, theme.Span{Text: t.Spent(e.Usage), Style: t.Dim})))...)
	// These are left for the terminal to wrap, so that they can be copied.
	for _, fact := range render.WorkFacts(e, t.French) {
		shown := theme.Inline(fact.Text)
		if fact.IsNextStep {
			shown = t.Bold.Render(shown)
		}
		lines = append(lines, "  "+t.Dim.Render(fact.Label)+shown)
	}
	if e.OutputPath != "" {
		lines = append(lines, "  "+t.Dim.Render(t.Say("Export: ", "Export : "))+theme.Inline(e.OutputPath))
	}
	if command := render.ResumeCommand(e, t.failed, true); command != "" {
		lines = append(lines, "  "+t.Dim.Render(t.Say("Resume: ", "Reprendre : "))+t.Bold.Render(theme.Inline(command)))
	}
	return lines
}

// result shows what the mode returns, unless that only repeats the last reply.
func (t *Transcript) result(done engine.Event, width int) []string {
	content := t.shown.Result(done)
	if content == "" {
		return nil
	}
	return append([]string{t.Accent.Bold(true).Render(t.Bar + " " + t.Say("Result", "Résultat"))}, t.Body(content, width)...)
}

// Words spells an identifier for reading: outOfTurns gives "out of turns".
func Words(name string) string {
	var words strings.Builder
	previous := ' '
	for _, r := range theme.Inline(name) {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			words.WriteString(" " + string(unicode.ToLower(r)))
		} else {
			words.WriteRune(r)
		}
		previous = r
	}
	return words.String()
}
