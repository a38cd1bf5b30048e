package pretty

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
	"palabre/engine/journal"
)

func (t *Transcript) done(e engine.Event, width int) []string {
	style, mark, verdict := t.Bad, t.Failed, t.Say("Failed", "Échec")
	switch e.Status {
	case journal.Completed:
		if verdict = t.Sayf("Finished: %s", "Terminé : %s", Words(e.Outcome)); e.ExitCode == 0 {
			style, mark = t.Good, t.Done
		}
	case journal.Cancelled:
		style, mark, verdict = t.Warn, t.Alert, t.Say("Cancelled", "Annulé")
	case journal.Suspended:
		style, mark, verdict = t.Warn, t.Idle, t.Sayf("Waiting at %s", "En attente à %s", Words(e.Outcome))
	}
	lines := spaced(t.result(e.Result, width))
	lines = append(lines, spaced(theme.Hang(style.Render(mark)+" ", theme.Wrap(width-2,
		theme.Span{Text: verdict + "  ", Style: style.Bold(true)}, theme.Span{Text: t.Spent(e.Usage), Style: t.Dim})))...)
	// These two are left for the terminal to wrap, so that they can be copied.
	if e.OutputPath != "" {
		lines = append(lines, "  "+t.Dim.Render(t.Say("Export: ", "Export : "))+theme.Inline(e.OutputPath))
	}
	if e.SessionID != "" && e.Status != journal.Completed {
		lines = append(lines, "  "+t.Dim.Render(t.Say("Resume: ", "Reprendre : "))+t.Bold.Render("palabre resume "+theme.Inline(e.SessionID)))
	}
	return lines
}

// result shows what the mode returns, unless that only repeats a reply.
func (t *Transcript) result(raw json.RawMessage, width int) []string {
	var value any
	if json.Unmarshal(raw, &value) != nil || value == nil || t.repeats(value) {
		return nil
	}
	content, isText := value.(string)
	if !isText {
		content = string(raw)
	}
	return append([]string{t.Accent.Bold(true).Render(t.Bar + " " + t.Say("Result", "Résultat"))}, t.Body(content, width)...)
}

func (t *Transcript) repeats(value any) bool {
	switch value := value.(type) {
	case string:
		return t.replies[value]
	case []any:
		return slices.ContainsFunc(value, t.repeats)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), t.repeats)
	}
	return false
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
