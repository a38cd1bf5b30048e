package pretty

import (
	"palabre/cmd/internal/render"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
)

func (t *Transcript) programStart(e engine.Event, width int) []string {
	command := theme.Wrap(width-2, theme.Span{Text: e.Command, Style: t.Code}, theme.Span{Text: "  " + render.Place(e), Style: t.Dim})
	return spaced(theme.Hang(t.Accent.Render("$")+" ", command))
}

func (t *Transcript) programEnd(e engine.Event, width int) (lines []string) {
	for _, line := range render.ProgramOutput(e) {
		lines = append(lines, theme.Hang("  ", theme.Wrap(width-2, theme.Span{Text: line, Style: t.Dim}))...)
	}
	style, mark := t.Warn, t.Alert
	if render.ProgramSucceeded(e) {
		style, mark = t.Good, t.Done
	}
	return append(lines, theme.Hang("  ", t.Note(style, mark, render.ProgramEnding(e, t.French), width-2))...)
}
