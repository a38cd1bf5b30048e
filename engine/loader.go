package engine

import (
	"maps"
	"slices"
	"strings"

	"palabre/engine/internal/check"
	"palabre/engine/internal/events"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/types"
)

// BuiltinPrefix starts the path of a file that is bundled in the binary, as in "builtin:name.yaml".
const BuiltinPrefix = spec.BuiltinPrefix

// CheckName says why a new mode or preset could not have this name, or returns nil.
func CheckName(name string) error { return spec.CheckName(name) }

// Preload starts to read what every mode needs, on another core, and returns at once. It only makes the first load faster.
func Preload() {
	go func() {
		spec.Prelude(Loader{}.sources(""))
		events.Of("start")
	}()
}

// A Loader reads and checks mode, preset and eval files.
type Loader struct {
	// Find returns the path of the mode that a call or a preset names.
	// When it is nil, only the built-in modes have names.
	Find func(name string) (path string, err error)
	// FindPreset returns the path of the preset that a variant names. When it is nil, presets have only paths.
	FindPreset func(name string) (path string, err error)
	// DefaultMode, when it is set, names the mode of a variant that has none.
	DefaultMode func() string
	// Modes, when it is set, lists the paths of the modes that a preset without `mode` may be meant for.
	Modes func() []string
	// Roles, when it is set, lists the roles that Options.Roles will hold, which a preset may name.
	Roles func() []string
	// Overlay, when it is set, is asked for each file before the disk is, as for the unsaved text of an editor.
	Overlay func(path string) (text string, ok bool)
}

// ReadSource is the function of that name, with the loader's Overlay.
func (l Loader) ReadSource(path string) (string, error) { return l.read(path, "") }

// Mode loads the mode at path with all that it uses. The mode is nil when a diagnostic is an error.
func (l Loader) Mode(path string) (*Mode, Diagnostics) {
	report := &source.Report{}
	files := l.sources(path)
	var parsed *spec.Mode
	if strings.HasPrefix(path, BuiltinPrefix) {
		parsed = parseMode(files, report) // a test has checked it, and it uses no other file
	} else {
		parsed, _ = l.checkedMode(files, report)
	}
	if parsed == nil || report.Errors() > 0 {
		return nil, diagnosticsOf(report)
	}
	return &Mode{spec: parsed, sources: files}, diagnosticsOf(report)
}

func (l Loader) sources(entry string) *sources { return newSources(entry, &l) }

// checkedMode returns nil when the file has nothing that can be checked. ending is the type of a finished call to the mode.
func (l Loader) checkedMode(files *sources, report *source.Report) (parsed *spec.Mode, ending *types.Type) {
	parsed = parseMode(files, report)
	if parsed == nil {
		return nil, types.Unknown
	}
	ending = check.Mode(parsed, report)
	l.blameChildren(parsed, report)
	return parsed, ending
}

// readEntry reports a file that cannot be read.
func readEntry(files *sources, report *source.Report) (content string, ok bool) {
	content, err := files.Read(files.Entry, "")
	if err != nil {
		report.Errorf(source.NewFile(files.Entry, "").Start(), source.RuleFile, "%v", err)
	}
	return content, err == nil
}

func parseMode(files *sources, report *source.Report) *spec.Mode {
	content, ok := readEntry(files, report)
	if !ok {
		return nil
	}
	return (&spec.Loader{Files: files, Report: report}).Mode(files.Entry, content)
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
	files := l.sources(path)
	content, ok := readEntry(files, report)
	if !ok {
		return nil
	}
	parsed := spec.ParsePreset(source.NewFile(path, content), report)
	if parsed == nil {
		return nil
	}
	preset := &Preset{spec: parsed}
	if parsed.Mode.Name == "" {
		l.checkRoles(parsed, &spec.Mode{}, report)
		if l.Modes != nil && report.Errors() == 0 {
			l.checkFitsSomeMode(parsed, report)
		}
		return preset
	}
	var err error
	if preset.modePath, err = spec.Resolve(files, path, parsed.Mode.Name); err == nil {
		_, err = files.Read(preset.modePath, "")
	}
	if err != nil {
		l.checkRoles(parsed, &spec.Mode{}, report)
		report.Errorf(parsed.Mode.Pos, source.RuleBadPreset, "%s", source.HintOf(err))
	} else if mode, _ := l.checkedMode(l.sources(preset.modePath), report); mode != nil {
		l.checkRoles(parsed, mode, report)
		check.Filling(mode, parsed.Seats, parsed.Inputs, source.RuleBadPreset, report)
	}
	return preset
}

// checkRoles asks for the roles of the config only when the files do not explain them all.
func (l Loader) checkRoles(preset *spec.Preset, mode *spec.Mode, report *source.Report) {
	declared, trial := slices.Concat(slices.Sorted(maps.Keys(preset.Roles)), slices.Sorted(maps.Keys(mode.Roles))), &source.Report{}
	check.Roles(preset.Seats, declared, trial)
	if trial.Errors() > 0 && l.Roles != nil {
		declared = append(declared, l.Roles()...)
	}
	check.Roles(preset.Seats, declared, report)
}

// checkFitsSomeMode warns when a preset without `mode` fits none of the modes that have one of its seats.
// One that shares no seat with any is for a mode that lies elsewhere.
func (l Loader) checkFitsSomeMode(preset *spec.Preset, report *source.Report) {
	var closest []source.Finding
	for _, path := range l.Modes() {
		mode, findings := parseMode(l.sources(path), &source.Report{}), &source.Report{}
		if mode == nil || !slices.ContainsFunc(preset.Seats, func(seat spec.PresetSeat) bool { return mode.Seat(seat.Name) != nil }) {
			continue
		}
		check.Filling(mode, preset.Seats, preset.Inputs, source.RuleBadPreset, findings)
		if findings.Errors() == 0 {
			return
		}
		if closest == nil || findings.Errors() < len(closest) {
			closest = findings.Findings()
		}
	}
	for _, finding := range closest {
		report.Warnf(finding.Pos, finding.Rule, "the preset names no mode and fits none; %s", source.Hint{Text: finding.Message, Fix: finding.Fix})
	}
}
