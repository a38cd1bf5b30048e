package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// This file holds all that is written to the user's repository, besides objects.

// copyRef is out of the way of `git branch`. That of Main says where the run has left its branch.
func copyRef(id, name string) string { return "refs/" + Branch(id) + "/" + name }

func branchRef(id string) string { return "refs/heads/" + Branch(id) }

type ref struct {
	commit string
	// worktree is where a branch is checked out, or empty.
	worktree string
}

// refsOf returns the branch of a run and the refs of its copies, by their full names.
func (c *checkout) refsOf(ctx context.Context, id string) (map[string]ref, error) {
	output, err := c.run(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)", branchRef(id), copyRef(id, ""))
	refs := map[string]ref{}
	for line := range strings.Lines(output) {
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); len(fields) == 3 {
			refs[fields[0]] = ref{fields[1], fields[2]}
		}
	}
	return refs, err
}

func (c *checkout) setRef(ctx context.Context, name, commit string) error {
	return c.updateRefs(ctx, "update "+name+" "+commit)
}

// updateRefs does all the commands or none. The identity is for the log of a ref, where git has none.
func (c *checkout) updateRefs(ctx context.Context, commands ...string) error {
	_, err := c.with("GIT_COMMITTER_NAME=palabre", "GIT_COMMITTER_EMAIL=palabre@localhost").
		feed(ctx, strings.Join(commands, "\n")+"\n", "update-ref", "-m", "palabre", "--no-deref", "--stdin")
	return err
}

// moveBranch leaves a branch alone once the user has checked it out or committed to it, and never moves it back.
func (c *checkout) moveBranch(ctx context.Context, id, commit string) error {
	refs, err := c.refsOf(ctx, id)
	if err != nil {
		return err
	}
	branch, own := refs[branchRef(id)], copyRef(id, Main)
	// A replay that has stopped midway is behind the journal.
	if last := refs[own].commit; last != "" && last != commit {
		if _, err := c.run(ctx, "merge-base", "--is-ancestor", commit, last); err == nil {
			commit = last
		}
	}
	const wayOut = "give it another name with `git branch -m %[1]s <name>`, then resume"
	switch {
	case branch.commit == commit && refs[own].commit == commit:
		return nil
	case branch.commit == commit:
	case branch.worktree != "":
		return fmt.Errorf("the branch %s is checked out in %s, so the run cannot move it; switch to another, or "+wayOut, Branch(id), branch.worktree)
	case branch.commit != "" && branch.commit != refs[own].commit:
		return fmt.Errorf("the branch %s has been moved, and the run would undo that; "+wayOut, Branch(id))
	}
	// The branch goes first: if it alone has moved, the next call finds it where it belongs.
	return c.updateRefs(ctx, strings.TrimSpace("update "+branchRef(id)+" "+commit+" "+branch.commit), "update "+own+" "+commit)
}

// removeLocks clears what a killed git has left on the run's refs. The lock of the journal says that none is at work.
func (c *checkout) removeLocks(id string) {
	locks, _ := fs.Glob(os.DirFS(c.common), copyRef(id, "*.lock")) // the pattern is well formed
	for _, lock := range append(locks, branchRef(id)+".lock") {
		_ = os.Remove(filepath.Join(c.common, lock)) // git names one that stays
	}
}

// require fails unless the repository has these commits, by these very names. They come from a journal, which may be anybody's.
func (c *checkout) require(ctx context.Context, commits ...string) error {
	found, err := c.feed(ctx, strings.Join(commits, "\n")+"\n", "cat-file", "--batch-check")
	if err != nil {
		return err
	}
	lines := strings.Split(found, "\n")
	for i, commit := range commits {
		if !strings.HasPrefix(lines[i], commit+" commit ") {
			return fmt.Errorf("the repository at %s does not have the run's commit %.12q; the run is from another clone, or its refs were deleted", c.dir, commit)
		}
	}
	return nil
}

// Delete removes the copies and the refs of a run, and its branch if that is still at base. It reports whether the branch stays.
func (g Git) Delete(ctx context.Context, dir, id, base string) (branchStays bool, err error) {
	folder, err := g.runFolder(id)
	if err != nil {
		return false, err
	}
	if err := removeAll(folder); err != nil {
		return false, err
	}
	c, err := findCheckout(ctx, dir)
	if err != nil {
		return false, nil //nolint:nilerr // with no repository there is no ref
	}
	refs, err := c.refsOf(ctx, id)
	var commands []string
	for name, at := range refs {
		if strings.HasPrefix(name, branchRef(id)) && (at.commit != base || at.worktree != "") {
			branchStays = true
		} else {
			commands = append(commands, "delete "+name+" "+at.commit)
		}
	}
	if commands == nil {
		return branchStays, err
	}
	return branchStays, c.updateRefs(ctx, commands...)
}
