package engine

import (
	"cmp"
	"context"

	"palabre/engine/driver"
	"palabre/engine/internal/workspace"
)

// A batch is the programs whose changes are in one copy at the same time.
// Nobody can tell whose change is whose, so they are stored together or undone together.
type batch struct {
	records []*resultRecord
	done    bool
	// err is why the journal has not taken them.
	err error
}

// storeProgram appends a program's result. In a workspace, it first gives that its commit, or a failure.
func (f *frame) storeProgram(ctx context.Context, record *resultRecord) error {
	if f.ws == nil {
		return f.appendResult(record)
	}
	c := f.copy
	record.Commit = later(f.state, c.latest).Commit
	if f.phase.Run.Fresh || c.writers > 1 && !f.copyHasChanged(ctx) {
		f.leaveCopy(stepOfProgram(f.phase.Run))
		return f.appendResult(record)
	}
	c.batch = cmp.Or(c.batch, &batch{})
	own := c.batch
	own.records = append(own.records, record)
	f.leaveCopy(stepKeeps)
	c.await(f.branch, func() bool { return own.done || c.writers == 0 && !c.busy })
	if !own.done {
		f.commitBatch(ctx, own.records)
		// All are stored before any branch goes on from one.
		for _, member := range own.records {
			own.err = cmp.Or(own.err, f.appendResult(member))
		}
		if record.Changes != nil {
			c.latest = record.snapshot()
		}
		own.done, c.batch = true, nil
		c.notify()
	}
	return own.err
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

func (f *frame) commitBatch(ctx context.Context, records []*resultRecord) {
	var failure *Failure
	var keys []Key
	for _, record := range records {
		failure, keys = cmp.Or(failure, record.Failure), append(keys, record.Key)
	}
	c, message := f.copy, f.commitMessage(records[0].Args[0])
	var changes *workspace.State
	err := f.alone(c, func() (err error) {
		changes, err = c.commit(ctx, message)
		return err
	})
	if failure != nil && changes != nil {
		err = f.rescue(ctx, f.key, changes.Commit)
	}
	if err != nil {
		failure = failureOf(err)
	}
	c.dirty = failure != nil
	for _, record := range records {
		switch {
		case changes == nil && err == nil, record.Failure != nil:
		case failure != nil:
			record.Failure = undoneFailure(record, failure)
		default:
			record.Commit, record.Changes, record.Copy = changes.Commit, changes, c.name
			if len(records) > 1 {
				record.Batch = keys
			}
		}
	}
}

// undoneFailure is for a program that has ended well, in a batch that has not.
func undoneFailure(record *resultRecord, cause *Failure) *Failure {
	failure := failf(cause.Kind, "the changes of %s were undone: %s", record.Args[0], cause.Message)
	failure.Phase = record.Phase
	if !cause.stoppedMidway() {
		failure.Kind = driver.KindUnknown // this one did run, so it is not safe to run again
	}
	return failure
}
