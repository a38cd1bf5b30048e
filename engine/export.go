package engine

import (
	"fmt"
	"slices"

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
	}
	// The file will be shown on terminals, and JSON can bring in what no driver has cleaned.
	markdown = asLines(text.Clean(markdown))
	if markdown == "" || f.report.Notes == nil {
		return markdown
	}
	// No template can leave these out, since they change what the replies prove.
	markdown += "\n## " + f.env.Label("builtin:notes", "Notes on this run") + "\n\n"
	for _, note := range f.report.Notes {
		markdown += "- " + eval.Cell(note) + "\n"
	}
	return markdown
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
