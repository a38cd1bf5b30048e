package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"palabre/cmd/internal/install"
)

type modesAddCmd struct {
	Source string   `arg:"" help:"A git URL or a path. #branch, #tag or #commit may follow."`
	Names  []string `arg:"" optional:"" name:"name" help:"The modes to take. Default: all."`
}

func (c modesAddCmd) Run(ctx context.Context, a *app) error {
	project, err := install.ProjectOf(a.Catalog())
	if err != nil {
		return err
	}
	added, err := project.Add(ctx, install.ParseSource(c.Source, a.Dir), c.Names)
	return errors.Join(a.printAdded(project, added), err)
}

type modesUpdateCmd struct {
	Names []string `arg:"" optional:"" name:"mode" help:"The modes to update. Default: all that were added."`
}

func (c modesUpdateCmd) Run(ctx context.Context, a *app) error {
	project, err := install.ProjectOf(a.Catalog())
	if err != nil {
		return err
	}
	added, err := project.Update(ctx, c.Names)
	return errors.Join(a.printAdded(project, added), err)
}

type addedModes struct {
	V     int             `json:"v"`
	Modes []install.Added `json:"modes"`
}

func (addedModes) SchemaName() string { return "modes-added" }

func (a *app) printAdded(project install.Project, added []install.Added) error {
	switch {
	case added == nil:
		return nil
	case a.JSON:
		return a.PrintJSON(addedModes{V: 1, Modes: added})
	}
	var rows [][]string
	var needApproval []string
	for _, mode := range added {
		rows = append(rows, []string{mode.Status, mode.Name, fmt.Sprintf("%.12s", mode.Commit), strings.Join(mode.Files, ", ")})
		if mode.Removed != nil {
			rows = append(rows, []string{"removed", "", "", strings.Join(mode.Removed, ", ")})
		}
		if mode.Acts && mode.Status != "unchanged" {
			needApproval = append(needApproval, mode.Name)
		}
	}
	if err := a.PrintColumns(rows); err != nil {
		return err
	}
	record := a.Catalog().Shorten(filepath.Join(string(project), install.RecordFile))
	a.Printf("\nThe files are in %s, and their source is recorded in %s. Nothing was run or approved.", strings.TrimSuffix(record, ".lock.json"), record)
	if needApproval != nil {
		a.Printf("Read %s first: a mode that acts, or replaces a built-in one, needs your approval to run.", strings.Join(needApproval, ", "))
	}
	return nil
}
