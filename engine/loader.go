package engine

import (
	"palabre/engine/internal/check"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
)

// BuiltinPrefix starts the path of a file that is bundled in the binary, as in "builtin:name.yaml".
const BuiltinPrefix = "builtin:"

// A Loader reads and checks mode and preset files.
type Loader struct {
	// Find returns the path of the mode that a call or a preset names.
	// When it is nil, only the built-in modes have names.
	Find func(name string) (path string, err error)
}

// Mode loads the mode at path with all that it uses. The mode is nil when a diagnostic is an error.
func (l Loader) Mode(path string) (*Mode, Diagnostics) {
	report := &source.Report{}
	mode := loadMode(newSources(path, &disk{find: l.Find}), report)
	return mode, diagnosticsOf(report)
}

func loadMode(files *sources, report *source.Report) *Mode {
	content, err := files.Read(files.Entry, "")
	if err != nil {
		report.Errorf(source.NewFile(files.Entry, "").Start(), source.RuleFile, "%v", err)
		return nil
	}
	before := report.Errors()
	loader := spec.Loader{Files: files, Report: report}
	parsed := loader.Mode(files.Entry, content)
	if parsed != nil {
		check.Mode(parsed, report)
	}
	if parsed == nil || report.Errors() > before {
		return nil
	}
	return &Mode{spec: parsed, sources: files}
}

// Preset loads the preset at path, and checks it against its mode when it names one.
// The preset is nil when a diagnostic is an error.
func (l Loader) Preset(path string) (*Preset, Diagnostics) {
	report := &source.Report{}
	preset := l.loadPreset(path, report)
	if report.Errors() > 0 {
		preset = nil
	}
	return preset, diagnosticsOf(report)
}

func (l Loader) loadPreset(path string, report *source.Report) *Preset {
	files := newSources(path, &disk{find: l.Find})
	content, err := files.Read(path, "")
	if err != nil {
		report.Errorf(source.NewFile(path, "").Start(), source.RuleFile, "%v", err)
		return nil
	}
	parsed := spec.ParsePreset(source.NewFile(path, content), report)
	if parsed == nil {
		return nil
	}
	preset := &Preset{spec: parsed}
	if parsed.Mode.Name == "" {
		return preset
	}
	if preset.modePath, err = spec.Resolve(files, path, parsed.Mode.Name); err == nil {
		_, err = files.Read(preset.modePath, "")
	}
	if err != nil {
		report.Errorf(parsed.Mode.Pos, source.RuleBadPreset, "%v", err)
	} else if mode := loadMode(newSources(preset.modePath, files.origin), report); mode != nil {
		check.Filling(mode.spec, parsed.Seats, parsed.Inputs, source.RuleBadPreset, report)
	}
	return preset
}
