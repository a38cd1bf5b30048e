package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"palabre/engine/internal/eval"
	"palabre/engine/text"
)

// plainExport is the prelude's part that serves a mode without an export of its own.
const plainExport = "export"

// export renders the mode's export. A template that fails, as one written for a finished
// run may on a partial one, gives way to the plain transcript: no reply is lost to it.
func (f *frame) export() string {
	markdown, err := f.env.Render(f.mode.Export)
	if err != nil && f.report.Failure == nil && f.report.Gate == nil && !f.inspecting {
		f.send(Key{}, Warning("the export is a plain transcript, since its template failed: "+err.Error()))
	}
	if err != nil || f.mode.Export == nil {
		if markdown, err = f.env.Render(f.mode.Library.Parts[plainExport]); err != nil {
			f.send(Key{}, Warning("there is no export: "+err.Error()))
			return ""
		}
		markdown = asLines(markdown) + f.listSection("builtin:gateAnswers", "Answers at gates", f.gateAnswers())
	}
	// The file will be shown on terminals, and JSON can bring in what no driver has cleaned.
	markdown = asLines(text.Clean(markdown))
	if markdown == "" {
		return ""
	}
	// No template can leave these out, since they change what the replies prove.
	return markdown + f.listSection("builtin:notes", "Notes on this run", f.report.Notes)
}

// listSection is empty without items. Its title is a message of the prelude, or english where a stored prelude lacks that.
func (f *frame) listSection(message, english string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	var section strings.Builder
	section.WriteString("\n## " + f.env.Label(message, english) + "\n\n")
	for _, item := range items {
		section.WriteString("- " + eval.Cell(item) + "\n")
	}
	return section.String()
}

// gateAnswers lists what a person has answered. It does not repeat a text that is in the transcript.
func (f *frame) gateAnswers() (answers []string) {
	recorded := map[string]bool{}
	for _, message := range f.messages {
		recorded[message.Text] = true
	}
	for _, effect := range f.effects {
		if effect.Command == nil {
			continue
		}
		parts := []string{effect.Phase + ": " + effect.Command.Name}
		for _, name := range slices.Sorted(maps.Keys(effect.Command.Fields)) {
			if value := eval.Text(effect.Command.Fields[name]); value != "" && !recorded[value] {
				parts = append(parts, name+": "+value)
			}
		}
		answers = append(answers, strings.Join(parts, "; "))
	}
	return answers
}

func (f *frame) notes() (notes []string) {
	if rerun := f.plan.Rerun(); rerun != nil {
		notes = append(notes, rerun.Notice(), rerun.Warning())
	}
	for _, t := range f.takeovers {
		if t.answered(f.effects) {
			notes = append(notes, fmt.Sprintf("Fallback: %s took over from %s in phase %s (%s).", t.By.Label(), t.Agent.Label(), t.Place(), t.Kind), f.twoVoices(t))
		}
	}
	return distinct(slices.DeleteFunc(notes, func(note string) bool { return note == "" }))
}

// view evaluates the mode's view. A field that cannot be worked out where the run stands is nil.
func (f *frame) view() map[string]any {
	view := make(map[string]any, len(f.mode.View))
	for _, field := range f.mode.View {
		view[field.Name], _ = f.env.Value(field.Value)
	}
	return view
}
