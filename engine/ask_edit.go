package engine

import (
	"cmp"
	"context"
	"fmt"

	"palabre/engine/driver"
	"palabre/engine/internal/workspace"
)

// This file makes a transaction of each call in a workspace. An ask that can write has one slot, and is alone in its copy.

func (a *fanOut) writes() bool { return a.ws != nil && (a.allow.Edit || a.allow.Shell) }

func (a *fanOut) workspaceOfCall() *driver.Workspace {
	if a.ws == nil {
		return nil
	}
	return &driver.Workspace{Root: a.ws.layout.Root(a.copy.name), Cache: a.ws.layout.Cache(a.copy.name), Origin: a.plan.header.Session.Dir}
}

// enterCopyToAsk makes the copy ready for the calls, and returns what is to be done after the last.
func (a *fanOut) enterCopyToAsk(ctx context.Context) (leave func()) {
	if a.halt == nil {
		a.stop(a.enterCopy(ctx, stepDrops))
	}
	if a.ws == nil || a.halt != nil {
		return func() {}
	}
	return func() {
		a.leaveCopy(stepDrops)
		switch s := a.slots[0]; {
		case !a.writes():
			a.dropStrayEdits(ctx)
		case s.reply != nil && a.storageErr == nil:
			a.stop(a.publish(ctx))
		case s.edits != nil:
			a.stop(a.rescue(ctx, s.key, s.edits.Commit))
		}
	}
}

// dropStrayEdits follows calls that may only read. Nothing holds a `cli` agent to that.
func (a *fanOut) dropStrayEdits(ctx context.Context) {
	c := a.copy
	if c.users > 0 || c.batch != nil || c.busy || ctx.Err() != nil {
		return
	}
	var dropped []string
	a.stop(a.alone(c, func() (err error) {
		dropped, err = c.reset(ctx, c.at)
		return err
	}))
	if dropped != nil {
		a.send(a.key, Warning(fmt.Sprintf("phase %q does not allow edit, so the changes to %s were dropped", a.key.Place(), workspace.Some(dropped))))
	}
}

// beginAttempt puts the files back as they were before the ask or, for a repair, as the refused reply left them.
func (a *fanOut) beginAttempt(ctx context.Context, s *slot) error {
	if !a.writes() {
		return nil
	}
	if commit := cmp.Or(s.edits, a.state).Commit; !a.copy.holds(commit) {
		if _, err := a.copy.reset(ctx, commit); err != nil {
			return err
		}
	}
	a.copy.dirty = true
	return workspaceFailure(ctx, a.copy.folder.Begin(a.allow.Edit))
}

// endAttempt commits what the agent has changed, however its call ended. It returns askErr, unless the commit fails.
func (a *fanOut) endAttempt(ctx context.Context, s *slot, askErr error) (*workspace.State, error) {
	if a.ws == nil || !a.allow.Edit {
		return nil, askErr
	}
	changes, err := a.copy.commit(ctx, a.commitMessage(s.agent.Name))
	a.copy.dirty = askErr != nil
	return changes, cmp.Or(err, askErr)
}

// stateAfter is nil without a workspace.
func (a *fanOut) stateAfter(end callEnd) *snapshot {
	if end.changes != nil {
		return &snapshot{State: end.changes}
	}
	return cmp.Or(end.slot.edits, a.state)
}

// keepsEdits reports whether the run, or a repair, can go on from the files that a call has left.
func (r *resultRecord) keepsEdits() bool {
	return r.Failure == nil || r.Failure.Kind == KindInvalidOutput
}

// keepEdits gives a ref to the edits of a failed call. Those of a refused reply have one in case their repair never ends.
func (a *fanOut) keepEdits(ctx context.Context, s *slot, record *resultRecord) {
	switch {
	case !record.keepsEdits():
		a.rescueEdits(ctx, s, record.Changes)
	case record.Failure != nil && record.Changes != nil:
		ctx = context.WithoutCancel(ctx)
		a.stop(workspaceFailure(ctx, a.ws.store.Publish(ctx, a.copy.name+".draft", record.Commit)))
	}
}

func (a *fanOut) rescueEdits(ctx context.Context, s *slot, changes *workspace.State) {
	if changes != nil {
		a.stop(a.rescue(ctx, s.key, changes.Commit))
	}
}
