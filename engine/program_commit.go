package engine

import (
	"context"

	"palabre/engine/driver"
	"palabre/engine/internal/workspace"
)

// A batch is the programs whose changes are in one copy at the same time.
// Nobody can tell whose change is whose, so they are committed together or undone together.
type batch struct {
	// failure is that of the first program to fail.
	failure *Failure
	done    bool
	changes *workspace.State
}

// commitProgram ends a program's step in a workspace. It gives the record its commit, or a failure.
func (f *frame) commitProgram(ctx context.Context, record *resultRecord) {
	if f.ws == nil {
		return
	}
	c := f.copy
	record.Commit = later(f.state, c.latest).Commit
	if f.phase.Run.Fresh || c.writers > 1 && !f.copyHasChanged(ctx) {
		f.leaveCopy(stepOfProgram(f.phase.Run))
		return
	}
	if c.batch == nil {
		c.batch = &batch{}
	}
	own := c.batch
	if own.failure == nil {
		own.failure = record.Failure
	}
	c.committing++
	f.leaveCopy(stepKeeps)
	c.await(f.branch, func() bool { return own.done || c.writers == 0 && !c.busy })
	if !own.done {
		f.commitBatch(ctx, own, record.Args[0])
	}
	c.committing--
	c.notify()
	switch {
	case own.failure == nil && own.changes != nil:
		record.Commit, record.Changes, record.Copy = own.changes.Commit, own.changes, c.name
	case own.failure != nil && record.Failure == nil && (own.changes != nil || c.unsaved):
		record.Failure = failf(own.failure.Kind, "the changes of %s were undone: %s", record.Args[0], own.failure.Message)
		if own.failure.neverStarted() || own.failure.Kind == KindInvalidOutput {
			record.Failure.Kind = driver.KindUnknown // this one did run, so it is not safe to run again
		}
	}
}

// copyHasChanged lets a program that has only read end without waiting for the others.
func (f *frame) copyHasChanged(ctx context.Context) (changed bool) {
	f.perform(!f.host.Serial, func() {
		var err error
		changed, err = f.copy.folder.Changed(ctx)
		changed = changed || err != nil
	})
	return changed
}

func (f *frame) commitBatch(ctx context.Context, own *batch, program string) {
	c, message := f.copy, f.commitMessage(program)
	err := f.alone(c, func() (err error) {
		own.changes, err = c.commit(ctx, message)
		return err
	})
	if own.failure != nil && own.changes != nil {
		err = f.rescue(ctx, f.key, own.changes.Commit)
	}
	if err != nil {
		own.failure = failureOf(err)
	}
	c.dirty = own.failure != nil
	own.done, c.batch = true, nil
}
