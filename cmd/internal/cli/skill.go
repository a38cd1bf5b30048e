package cli

import (
	"context"
	"errors"
	"slices"

	"palabre/cmd/internal/skill"
	"palabre/cmd/internal/terminal"
)

type skillCmd struct {
	Install string `xor:"action" placeholder:"AGENT" help:"Add the skill for codex or claude."`
	Sync    bool   `xor:"action" help:"Refresh the copies that differ."`
	DryRun  bool   `aliases:"check" help:"Say what would be written, and write nothing."`
	Yes     bool   `help:"Do not ask."`
}

type skillCatalog struct {
	V      int          `json:"v"`
	Copies []skill.Copy `json:"copies"`
}

func (skillCatalog) SchemaName() string { return "skill" }

func (c skillCmd) Run(ctx context.Context, a *app) error {
	if a.Home == "" {
		return errors.New("there is no home folder for the skill; set HOME")
	}
	if c.Install != "" || c.Sync {
		out := a.Terminal
		if a.JSON {
			out.Out = a.Err
		}
		if err := c.write(ctx, a, out); err != nil || !a.JSON {
			return err
		}
	}
	copies := skill.Copies(a.Home, a.Dir)
	if a.JSON {
		return a.PrintJSON(skillCatalog{1, copies})
	}
	if len(copies) == 0 {
		a.Printf("The skill is not installed. Add it with `palabre skill --install claude` or `--install codex`.")
	}
	var rows [][]string
	for _, found := range copies {
		rows = append(rows, []string{string(found.State), found.Folder})
	}
	return a.PrintColumns(rows)
}

func (c skillCmd) write(ctx context.Context, a *app, out terminal.Terminal) error {
	targets := skill.Copies(a.Home, a.Dir)
	if c.Install != "" {
		target, err := skill.For(c.Install, a.Home)
		if err != nil {
			return err
		}
		targets = []skill.Copy{target}
	}
	targets = slices.DeleteFunc(targets, func(target skill.Copy) bool { return target.State == skill.Current })
	if len(targets) == 0 {
		out.Printf("Nothing to write: no copy is out of date.")
		return nil
	}
	for _, target := range targets {
		out.Printf("To write: %s (%s)", target.Folder, target.State)
	}
	switch {
	case c.Yes && !c.DryRun:
	case !c.DryRun && !out.Interactive():
		return errors.New("there is no terminal to ask on; add --yes to write")
	case c.DryRun || !out.Confirm(ctx, "Write?"):
		out.Printf("Nothing was written.")
		return nil
	}
	var failures error
	for _, target := range targets {
		backup, err := target.Write(a.Home, a.Now())
		if backup != "" {
			out.Printf("Saved the old text as %s", backup)
		}
		if err == nil {
			out.Printf("Wrote %s", target.Folder)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
