package home

import (
	"context"
	"errors"
	"strings"

	"palabre/cmd/internal/terminal"
	"palabre/cmd/internal/tui"
	"palabre/engine"
)

// An inputOf names one input of one mode.
type inputOf struct{ mode, input string }

// askFile asks for the path of an input that comes from a file. With none, the input keeps a value that came from elsewhere.
func (sc *screens) askFile(ctx context.Context, mode *engine.Mode, in engine.Input, before any) tui.Question[any] {
	id := inputOf{mode.Path(), in.Name}
	typed := sc.inputFiles[id]
	if typed != "" {
		before = nil
	}
	read := func(typed string) (any, error) {
		path := strings.TrimSpace(typed)
		switch {
		case path == "-", path == "" && before == nil && in.Required:
			return nil, errors.New(sc.Say("Give the path of a file.", "Indiquez le chemin d'un fichier."))
		case path == "":
			return before, nil
		}
		content, err := terminal.Terminal{}.ReadFile(ctx, path)
		if err != nil {
			return nil, err
		}
		return in.ParseFile(path, content)
	}
	field := sc.Line(sc.Title(in.Name)+sc.Say(" (a file)", " (un fichier)"), &typed).Description(sc.Translate(in.Description)).
		Validate(func(typed string) error { _, err := read(typed); return tui.InlineError(err) })
	return tui.Question[any]{Field: field, Answer: func() any {
		sc.inputFiles[id] = strings.TrimSpace(typed)
		value, _ := read(typed) // the form has checked it
		return value
	}}
}
