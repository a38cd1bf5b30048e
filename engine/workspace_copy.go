package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"palabre/engine/internal/fault"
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

	// users counts the steps at work in it, and writers those whose changes count. committing counts the programs
	// that wait for the writers to end. busy is set while git or the setup has the folder.
	users, writers, committing int
	busy                       bool
	batch                      *batch
	waiting                    []*branch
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

func (c *workCopy) restore(ctx context.Context, commit string) (err error) {
	if c.dirty || c.at != commit {
		_, err = c.reset(ctx, commit)
	}
	return err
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
	if err := f.buildEndedCopies(ctx); err != nil {
		return err
	}
	c := f.copy
	c.await(f.branch, func() bool { return !c.busy && c.committing == 0 })
	if err := f.interrupted(ctx); err != nil {
		return err
	}
	if c.writers == 0 {
		commit := later(f.state, c.latest).Commit
		if c.at == "" || kind == stepFresh && c.used {
			if err := f.buildCopy(ctx, c, commit); err != nil {
				return err
			}
		}
		if err := f.alone(c, func() error { return c.restore(ctx, commit) }); err != nil {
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

// buildCopy makes a copy's folder anew, and runs the setup in it.
func (f *frame) buildCopy(ctx context.Context, c *workCopy, commit string) error {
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

// setupPhase names the setup in events, after the phase that needs it. No phase can have that name.
const setupPhase = "workspace.setup"

func (f *frame) runSetup(ctx context.Context, c *workCopy) error {
	key := Key{Phase: f.key.Phase + "/" + setupPhase, Branch: f.name}
	effect := f.execute(ctx, Program{Key: key, Args: f.ws.setup, Dir: f.ws.layout.Dir(c.name)}, 0)
	f.send(effect.Key, programEndEvent(effect))
	const wayOut = "fix it, or give the workspace what it lacks with `copy`"
	switch result := effect.Program; {
	case effect.Failure != nil:
		return failf(KindSetupFailed, "the setup of the workspace failed: %s", effect.Failure.Message)
	case result.ExitCode != 0:
		return failf(KindSetupFailed, "the setup of the workspace, %s, exited with code %d (%s); "+wayOut,
			shownCommand(effect.Args), result.ExitCode, cmp.Or(fault.LastLines(cmp.Or(result.Stderr, result.Stdout)), "it said nothing"))
	}
	return nil
}

// actInOwnCopy does the action of a branch in a copy that starts from its parent's commit.
func (f *frame) actInOwnCopy(ctx context.Context) (map[string]any, error) {
	c, from := f.ws.copyNamed(workspace.CopyName(f.name)), f.state
	f.copy = c
	f.env.Detach()
	f.showWorkspace(f.state)
	value, err := f.act(ctx)
	if f.state != from && f.storageErr == nil && !f.replaying {
		err = cmp.Or(err, f.publish(ctx))
	}
	if err == nil {
		value["workspace"] = f.workspaceValue(f.state)
	}
	c.final, c.changed = f.state, f.state != from
	if c.folder != nil && !f.ws.keepsCopies && !c.unsaved && f.storageErr == nil {
		_ = f.alone(c, c.folder.Remove) // the run tries again when it ends
	}
	return value, err
}

// buildEndedCopies brings back, after a resume, the folders that the results of branches name.
func (f *frame) buildEndedCopies(ctx context.Context) error {
	if !f.ws.keepsCopies {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(f.ws.copies)) {
		c := f.ws.copies[name]
		if c.final == nil {
			continue
		}
		c.await(f.branch, func() bool { return !c.busy })
		if c.at == "" {
			if err := f.buildCopy(ctx, c, c.final.Commit); err != nil {
				return err
			}
		}
	}
	return nil
}

// showCopyAtGate brings the folder up to date for a person whom the prompt sends there.
func (f *frame) showCopyAtGate(ctx context.Context, prompt string) error {
	if f.ws == nil || !strings.Contains(prompt, f.ws.layout.Folder) {
		return nil
	}
	err := f.enterCopy(ctx, stepKeeps)
	if err == nil {
		f.leaveCopy(stepKeeps)
	}
	return err
}

// rescueAfterGate keeps what a person has changed in the folder meanwhile. It is no step, so the run does not go on from it.
func (f *frame) rescueAfterGate(ctx context.Context) error {
	if f.ws == nil || f.copy.at == "" || f.copy.dirty {
		return nil
	}
	state, err := f.copy.commit(ctx, f.commitMessage("a person"))
	if state == nil {
		return err
	}
	return f.rescue(ctx, f.key, state.Commit)
}
