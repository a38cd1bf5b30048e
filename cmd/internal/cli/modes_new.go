package cli

import (
	"path/filepath"

	"palabre/cmd/internal/scaffold"
)

type modesNewCmd struct {
	Name    string `arg:"" help:"The new mode's name, which becomes a command."`
	From    string `placeholder:"MODE" help:"Copy this mode and its tests instead of the starter." xor:"origin"`
	Extends string `placeholder:"MODE" help:"Start a mode that extends this one, with a copy of its tests." xor:"origin"`
}

func (c modesNewCmd) Run(a *app) error {
	written, err := scaffold.Mode(a.Catalog(), c.Name, scaffold.Origin{Copy: c.From, Extend: c.Extends})
	if err != nil {
		return err
	}
	for _, path := range written {
		a.Printf("Wrote %s", filepath.ToSlash(a.Catalog().Shorten(path)))
	}
	a.Printf("\nCheck it:  palabre validate\nTest it:   palabre test %s\nRun it:    palabre %[1]s --help", c.Name)
	return nil
}
