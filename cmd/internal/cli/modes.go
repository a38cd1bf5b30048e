package cli

import (
	"encoding/json"
	"io"
	"os"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/terminal"
	"palabre/engine"
	"palabre/engine/text"
)

type modesCmd struct {
	List   modesListCmd   `cmd:"" default:"1" help:"List the modes of the project, of your home folder and of palabre."`
	Show   modesShowCmd   `cmd:"" help:"Print the YAML of a mode."`
	New    modesNewCmd    `cmd:"" help:"Start a mode in .palabre/modes, with a test that passes."`
	Add    modesAddCmd    `cmd:"" help:"Copy modes from a git repository or a folder into the project."`
	Update modesUpdateCmd `cmd:"" help:"Fetch the modes that were added again, as their sources have them now."`
}

type modesListCmd struct{}

type modeCatalog struct {
	V     int         `json:"v"`
	Modes []modeEntry `json:"modes"`
}

func (modeCatalog) SchemaName() string { return "modes" }

type modeEntry struct {
	Name        string        `json:"name"`
	Description string        `json:"description"`
	Scope       catalog.Scope `json:"scope"`
	Path        string        `json:"path"`
	Valid       bool          `json:"valid"`
	Waits       bool          `json:"waits"`
	SideEffects bool          `json:"sideEffects"`
	Inputs      []inputEntry  `json:"inputs"`
	Seats       []seatEntry   `json:"seats"`
	Formats     []string      `json:"formats,omitempty"`
}

type inputEntry struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Required    bool            `json:"required"`
	Flags       []string        `json:"flags"`
	Schema      json.RawMessage `json:"schema"`
}

type seatEntry struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Required    bool   `json:"required"`
	Min         int    `json:"min"`
	Max         int    `json:"max"`
}

func (modesListCmd) Run(a *app) error {
	doc := modeCatalog{V: 1}
	rows := [][]string{{"MODE", "FROM", "DESCRIPTION"}}
	for _, found := range a.Catalog().Modes() {
		mode, _ := a.Catalog().Loader().Mode(found.Path)
		entry := describeMode(found, mode)
		about := entry.Description
		if !entry.Valid {
			about = "has mistakes; see palabre validate " + a.Catalog().Shorten(found.Path)
		}
		doc.Modes = append(doc.Modes, entry)
		rows = append(rows, []string{entry.Name, string(entry.Scope), about})
	}
	if a.JSON {
		return a.PrintJSON(doc)
	}
	return a.PrintColumns(rows)
}

// describeMode takes nil for a mode that has mistakes.
func describeMode(found catalog.Entry, mode *engine.Mode) modeEntry {
	entry := modeEntry{Name: found.Name, Scope: found.Scope, Path: found.Path, Inputs: []inputEntry{}, Seats: []seatEntry{}}
	if mode == nil {
		return entry
	}
	entry.Valid, entry.Description, entry.Waits, entry.SideEffects = true, mode.Description(), mode.Waits(), mode.HasSideEffects()
	entry.Formats = mode.Formats()
	for _, in := range mode.Inputs() {
		entry.Inputs = append(entry.Inputs, inputEntry{in.Name, in.Description, in.Required, append([]string{}, in.Flags...), in.Schema})
	}
	for _, seat := range mode.Seats() {
		entry.Seats = append(entry.Seats, seatEntry{seat.Name, seat.Description, seat.Required, seat.Min, seat.Max})
	}
	return entry
}

type modesShowCmd struct {
	Name   string `arg:"" help:"The mode's name."`
	Merged bool   `help:"Print it merged with the modes that it extends."`
}

func (c modesShowCmd) Run(a *app) error {
	if c.Merged {
		mode, _, err := a.Catalog().Mode(c.Name)
		if err == nil {
			_, err = io.WriteString(a.Out, text.Clean(mode.Merged()))
		}
		return err
	}
	path, err := a.Catalog().ModePath(c.Name)
	if err != nil {
		return err
	}
	yaml, err := engine.ReadSource(path)
	if err != nil {
		return err
	}
	if terminal.IsTTY(a.Out) {
		yaml = text.Clean(yaml)
	} else if saved, err := os.ReadFile(path); err == nil {
		yaml = string(saved) // a copy keeps its encoding and line ends
	}
	_, err = io.WriteString(a.Out, yaml)
	return err
}
