package engine

import (
	"context"

	"palabre/engine/internal/spec"
	"palabre/engine/internal/workspace"
)

// A workCopy is one folder of the workspace, which is built when a step first needs it.
// Branches that neither edit nor merge share that of their parent.
type workCopy struct {
	name   string
	folder workspace.Copy
	// at is the commit that the folder holds, or empty until it is built. dirty says that it may hold more, and used that a step has been in it.
	at          string
	dirty, used bool
	// unsaved marks an edit that is in no ref.
	unsaved bool
	// latest is the last commit of a program in any of its branches, and final where the branch that owns it has ended.
	latest, final *snapshot
	published     string
	// changed says that its branch has made a commit.
	changed bool

	// users counts the steps at work in it, and writers those whose changes count. batch holds the programs
	// that wait for the writers to end. busy is set while git or the setup has the folder.
	users, writers int
	busy           bool
	batch          *batch
	waiting        []*branch
}

// await sleeps until ready holds. Whatever changes the copy's counts must call notify.
func (c *workCopy) await(b *branch, ready func() bool) {
	for !ready() {
		c.waiting = append(c.waiting, b)
		b.sleep()
	}
}

func (c *workCopy) notify() {
	for _, b := range c.waiting {
		b.wake()
	}
	c.waiting = nil
}

// alone does work on a copy that no step writes in, while the branches of other copies go on.
func (b *branch) alone(c *workCopy, work func() error) (err error) {
	c.busy = true
	b.perform(!b.host.Serial, func() { err = work() })
	c.busy = false
	c.notify()
	return err
}

func (c *workCopy) reset(ctx context.Context, commit string) (dropped []string, err error) {
	c.dirty = true
	if dropped, err = c.folder.Reset(ctx, commit); err == nil {
		c.at, c.dirty = commit, false
	}
	return dropped, workspaceFailure(ctx, err)
}

func (c *workCopy) holds(commit string) bool { return !c.dirty && c.at == commit }

func (b *branch) restore(ctx context.Context, c *workCopy, commit string) error {
	if c.holds(commit) {
		return nil
	}
	return b.alone(c, func() error {
		_, err := c.reset(ctx, commit)
		return err
	})
}

// commit goes to its end after a cancellation too. Its state is nil if nothing has changed.
func (c *workCopy) commit(ctx context.Context, message string) (*workspace.State, error) {
	ctx = context.WithoutCancel(ctx)
	state, err := c.folder.Commit(ctx, message)
	if err != nil {
		c.unsaved, c.dirty = true, true
		return nil, workspaceFailure(ctx, err)
	}
	if state != nil {
		c.at = state.Commit
	}
	return state, nil
}

func (c *workCopy) publish(ctx context.Context, ws *runWorkspace, commit string) error {
	if c.published == commit {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if err := ws.store.Publish(ctx, c.name, commit); err != nil {
		return workspaceFailure(ctx, err)
	}
	c.published = commit
	return nil
}

// A stepKind says what becomes of the changes of a step.
type stepKind int

const (
	stepDrops stepKind = iota
	stepKeeps
	// stepFresh drops them too, and starts from a folder that holds nothing of earlier steps.
	stepFresh
)

func stepOfProgram(run *spec.Run) stepKind {
	if run.Fresh {
		return stepFresh
	}
	return stepKeeps
}

// enterCopy brings the branch's folder to its last stored commit, unless other steps are writing in it. leaveCopy must follow.
func (f *frame) enterCopy(ctx context.Context, kind stepKind) error {
	if f.ws == nil {
		return nil
	}
	if err := f.restoreEndedCopies(ctx); err != nil {
		return err
	}
	c := f.copy
	c.await(f.branch, func() bool { return !c.busy && c.batch == nil })
	if err := f.interrupted(ctx); err != nil {
		return err
	}
	if c.writers == 0 {
		commit := later(f.state, c.latest).Commit
		if c.at == "" || kind == stepFresh && c.used {
			if err := f.buildCopy(ctx, c, commit, kind); err != nil {
				return err
			}
		}
		if err := f.restore(ctx, c, commit); err != nil {
			return err
		}
		if err := c.folder.Begin(kind == stepKeeps); err != nil {
			return workspaceFailure(ctx, err)
		}
	}
	c.used, c.dirty = true, kind == stepFresh
	c.count(kind, 1)
	return nil
}

func (b *branch) leaveCopy(kind stepKind) {
	if b.ws != nil {
		b.copy.count(kind, -1)
	}
}

func (c *workCopy) count(kind stepKind, change int) {
	c.users += change
	if kind == stepKeeps {
		c.writers += change
	}
	c.notify()
}
