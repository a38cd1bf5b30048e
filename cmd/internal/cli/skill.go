package cli

import (
	"context"
	"errors"
	"slices"

	"palabre/cmd/internal/skill"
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
	if a.home == "" {
		return errors.New("there is no home folder for the skill; set HOME")
	}
	if c.Install != "" || c.Sync {
		prose := *a
		if a.flags.JSON {
			prose.stdout = a.stderr
		}
		if err := c.write(ctx, &prose); err != nil || !a.flags.JSON {
			return err
		}
	}
	copies := skill.Copies(a.home, a.dir)
	if a.flags.JSON {
		return a.printJSON(skillCatalog{1, copies})
	}
	if len(copies) == 0 {
		a.printf("The skill is not installed. Add it with `palabre skill --install claude` or `--install codex`.")
	}
	var rows [][]string
	for _, found := range copies {
		rows = append(rows, []string{string(found.State), found.Folder})
	}
	return a.printColumns(rows)
}

func (c skillCmd) write(ctx context.Context, a *app) error {
	targets := skill.Copies(a.home, a.dir)
	if c.Install != "" {
		target, err := skill.For(c.Install, a.home)
		if err != nil {
			return err
		}
		targets = []skill.Copy{target}
	}
	targets = slices.DeleteFunc(targets, func(target skill.Copy) bool { return target.State == skill.Current })
	if len(targets) == 0 {
		a.printf("Nothing to write: no copy is out of date.")
		return nil
	}
	for _, target := range targets {
		a.printf("To write: %s (%s)", target.Folder, target.State)
	}
	switch {
	case c.Yes && !c.DryRun:
	case !c.DryRun && !a.interactive():
		return errors.New("there is no terminal to ask on; add --yes to write")
	case c.DryRun || !a.confirm(ctx, "Write?"):
		a.printf("Nothing was written.")
		return nil
	}
	var failures error
	for _, target := range targets {
		backup, err := target.Write(a.home, a.now())
		if backup != "" {
			a.printf("Saved the old text as %s", backup)
		}
		if err == nil {
			a.printf("Wrote %s", target.Folder)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
