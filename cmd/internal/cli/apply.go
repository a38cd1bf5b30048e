package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"palabre/cmd/internal/render"
	"palabre/engine"
	"palabre/engine/journal"
)

type applyCmd struct {
	ID   string `arg:"" help:"${id}"`
	From string `placeholder:"REF" help:"Apply other work that the run has kept, such as another coder's."`
}

type appliedWork struct {
	V     int      `json:"v"`
	ID    string   `json:"id"`
	Files []string `json:"files"`
}

func (appliedWork) SchemaName() string { return "applied" }

func (c *applyCmd) Run(ctx context.Context, a *app) error {
	stored, err := a.Read(ctx, c.ID)
	if err != nil {
		return err
	}
	c.ID = stored.ID
	files, err := a.Checkout().Apply(ctx, stored.Report, c.From)
	if failure, ok := errors.AsType[*engine.Failure](err); ok && failure.Kind == engine.KindConflict {
		return fmt.Errorf("%w; to settle that by hand, commit your changes and run: git merge %s", err, stored.Work.RefOf(c.From))
	}
	switch {
	case err != nil:
		return err
	case c.From == "" && hasOnlyOtherWork(stored.Work):
		return fmt.Errorf("run %s has nothing on its branch; to take work that it has kept apart, add --from with one of: %s", c.ID, strings.Join(otherNames(stored.Work), ", "))
	case stored.Status != journal.Completed:
		a.Warnf("run %s has not finished, so this is its work so far", c.ID)
	case files == nil:
	case !stored.Success:
		a.Warnf("run %s ended as %s, which is a failure", c.ID, stored.Outcome)
	}
	switch {
	case a.JSON:
		return a.PrintJSON(appliedWork{V: 1, ID: c.ID, Files: append([]string{}, files...)})
	case files == nil && c.From == "" && len(stored.Work.Files) == 0:
		a.Printf("Run %s has changed no file, so there is nothing to apply.", c.ID)
	case files == nil:
		a.Printf("Your checkout has this work already.")
	default:
		a.Printf("Applied to %d file(s); nothing is staged or committed.", len(files))
	}
	for _, file := range files {
		a.Printf("  %s", render.FileName(file))
	}
	return nil
}

// hasOnlyOtherWork reports whether all that a run has changed is kept apart from its branch.
func hasOnlyOtherWork(work *engine.Work) bool {
	return work != nil && len(work.Files) == 0 && work.Others != nil
}

// otherNames lists what --from takes.
func otherNames(work *engine.Work) (names []string) {
	for _, other := range work.Others {
		names = append(names, path.Base(other.Ref))
	}
	return names
}
