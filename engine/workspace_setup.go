package engine

import (
	"cmp"
	"context"
	"errors"

	"palabre/engine/driver"
	"palabre/engine/internal/fault"
)

// setupPhase names the setup in events, after the phase that needs it. No phase can have that name.
const setupPhase = "workspace.setup"

// A brokenSetup is one that works on the run's base and fails on a later commit. That is the fault of the work, so a mode can catch it.
type brokenSetup struct{ *Failure }

// buildCopy makes a copy's folder anew. If the commit breaks the setup, the folder is left at the base, set up, so that an agent can mend that.
func (f *frame) buildCopy(ctx context.Context, c *workCopy, commit string, kind stepKind) error {
	err := f.buildAt(ctx, c, commit)
	failure, _ := errors.AsType[*Failure](err)
	if failure == nil || failure.Kind != KindSetupFailed || commit == f.ws.layout.Base {
		return err
	}
	if err := f.buildAt(ctx, c, f.ws.layout.Base); err != nil {
		return err
	}
	c.used = true
	if kind == stepFresh {
		return &brokenSetup{failf(driver.KindSpawnFailed, "with these changes, %s", failure.Message)}
	}
	f.send(f.key, Warning("the setup fails with the changes so far, so the workspace is set up as it was at the start"))
	return nil
}

func (f *frame) buildAt(ctx context.Context, c *workCopy, commit string) error {
	if c.folder == nil {
		c.folder = f.ws.store.Copy(c.name)
	}
	c.at, c.dirty, c.used = "", false, false
	err := f.alone(c, func() error { return c.folder.Build(ctx, commit) })
	if err == nil && f.ws.setup != nil && c.folder.RunsSetup() {
		c.busy = true
		err = f.runSetup(ctx, c)
		err = cmp.Or(f.alone(c, func() error { return c.folder.EndSetup(ctx) }), err)
	}
	if err == nil {
		c.at = commit
	}
	return workspaceFailure(ctx, err)
}

func (f *frame) runSetup(ctx context.Context, c *workCopy) error {
	key := Key{Phase: f.key.Phase + "/" + setupPhase, Branch: f.name}
	effect := f.execute(ctx, Program{Key: key, Args: f.ws.setup, Dir: f.ws.layout.Dir(c.name)}, 0, false)
	f.send(key, programEndEvent(effect))
	switch result := effect.Program; {
	case effect.Failure != nil:
		return failf(KindSetupFailed, "the setup of the workspace failed: %s", effect.Failure.Message)
	case result.ExitCode != 0:
		return failf(KindSetupFailed, "the setup of the workspace, %s, exited with code %d (%s); fix that, or copy what it lacks into the workspace",
			shownCommand(effect.Args), result.ExitCode, cmp.Or(fault.LastLines(cmp.Or(result.Stderr, result.Stdout)), "it said nothing"))
	}
	return nil
}
