package engine

import (
	"strings"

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
	markdown = text.Clean(markdown)
	if strings.TrimSpace(markdown) == "" {
		return ""
	}
	return strings.TrimRight(markdown, "\n") + "\n"
}

// view evaluates the mode's view. A field that cannot be worked out where the run stands is nil.
func (f *frame) view() map[string]any {
	view := make(map[string]any, len(f.mode.View))
	for _, field := range f.mode.View {
		view[field.Name], _ = f.env.Value(field.Value)
	}
	return view
}
