package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/spec"
	"palabre/engine/text"
)

// This file is what a run prints for a person or a program, besides its events.

// The formats that every mode has, unless it declares its own of that name.
const (
	formatText     = "text"
	formatResult   = "result"
	formatMarkdown = "markdown"
)

// Formats names what Report.Format can give for a run of the mode.
func (m *Mode) Formats() []string {
	names := []string{formatText, formatResult, formatMarkdown}
	for _, format := range m.spec.Formats {
		if !slices.Contains(names, format.Name) {
			names = append(names, format.Name)
		}
	}
	return names
}

// ErrUnfinished is what Report.Format returns for a run that has reached no end. Such a run has only "markdown", its export.
var ErrUnfinished = errors.New("the run has not finished")

// Format returns one of the mode's Formats. Unless it is empty, it ends with a line break. It is not safe for concurrent use.
func (r *Report) Format(name string) (string, error) {
	mode := r.Plan.mode
	switch {
	case !slices.Contains(mode.Formats(), name):
		return "", fmt.Errorf("mode %q has no format %q; %s", mode.Name(), name, text.Hint(name, mode.Formats()))
	case name == formatMarkdown && (r.ended == nil || mode.spec.Format(name) == nil):
		return r.Markdown, nil
	case r.ended == nil:
		return "", ErrUnfinished
	}
	printed, err := r.ended.format(name)
	if err != nil {
		return "", fmt.Errorf("format %q failed: %w", name, err)
	}
	return asLines(printed), nil
}

// asLines gives a text one line break at its end, or nothing when it is blank.
func asLines(s string) string {
	if strings.TrimSpace(s) == "" {
		return ""
	}
	return strings.TrimRight(s, "\n") + "\n"
}

func (f *frame) format(name string) (string, error) {
	switch declared := f.mode.Format(name); {
	case declared != nil && declared.JSON != nil:
		return f.jsonFormat(declared)
	case declared != nil:
		rendered, err := f.env.Render(declared.Template)
		return text.Clean(rendered), err
	case name == formatResult:
		encoded, err := jsonval.Encode(f.result)
		return string(encoded), err
	case f.result != nil:
		return text.Clean(f.env.Readable(f.result, nil)), nil
	case f.phase.End.Success && len(f.messages) > 0:
		return text.Clean(f.readable.of(f.messages[len(f.messages)-1].Text)), nil
	}
	return "", nil
}

func (f *frame) jsonFormat(format *spec.Format) (string, error) {
	value, err := f.env.Value(format.JSON)
	if err != nil {
		return "", err
	}
	if format.Schema != nil {
		if problems := format.Schema.Compiled.Check(value); problems != nil {
			return "", format.JSON.Errorf("%v", doesNotFit(value, problems))
		}
	}
	encoded, err := jsonval.Encode(value)
	return string(encoded), err
}
