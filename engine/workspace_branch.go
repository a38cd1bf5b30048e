package engine

import (
	"cmp"
	"context"

	"palabre/engine/internal/workspace"
)

// actInOwnCopy does the action of a branch in a copy that starts from its parent's commit.
func (f *frame) actInOwnCopy(ctx context.Context) (map[string]any, error) {
	c, from := f.ws.copyNamed(workspace.CopyName(f.name)), f.state
	f.copy = c
	f.env.Detach()
	f.showWorkspace(f.state)
	value, err := f.act(ctx)
	c.final, c.changed = f.state, f.state != from
	// A rerun gives reused work a ref of its own, so that it outlives the earlier run.
	if c.changed && f.storageErr == nil && (!f.replaying || f.plan.header.Rerun != nil) {
		err = cmp.Or(err, f.publish(ctx))
	}
	if err == nil {
		value["workspace"] = f.workspaceValue(f.state)
	}
	if c.folder != nil && !f.ws.keepsCopies && !c.unsaved && f.storageErr == nil {
		c.at = ""
		_ = f.alone(c, c.folder.Remove) // the run tries again when it ends
	}
	return value, err
}

// restoreEndedCopies makes the folders that the results of branches name hold those results, also after a resume.
func (f *frame) restoreEndedCopies(ctx context.Context) error {
	if !f.ws.keepsCopies {
		return nil
	}
	for _, c := range f.ws.sortedCopies() {
		if c.final == nil || c.unsaved {
			continue
		}
		c.await(f.branch, func() bool { return !c.busy })
		if c.at == "" {
			if err := f.buildCopy(ctx, c, c.final.Commit, stepDrops); err != nil {
				return err
			}
		}
		if err := f.restore(ctx, c, c.final.Commit); err != nil {
			return err
		}
	}
	return nil
}
