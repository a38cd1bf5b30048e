package workspace

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Work names what a run has made, in the repository that holds Dir.
type Work struct {
	Dir, ID, Base, Commit string
	// From replaces Commit with what another of the run's refs holds, when it is not empty.
	From string
}

// open finds the work's commit, and returns a repository that lasts until done is called.
func (w *Work) open(ctx context.Context) (r repository, done func(), err error) {
	c, err := findCheckout(ctx, w.Dir)
	if err != nil {
		return r, nil, err
	}
	if w.From != "" {
		if w.Commit, err = c.resolve(ctx, w.ID, w.From); err != nil {
			return r, nil, err
		}
	}
	if err := c.require(ctx, w.Base, w.Commit); err != nil {
		return r, nil, err
	}
	scratch, err := os.MkdirTemp("", "palabre-")
	if err != nil {
		return r, nil, err
	}
	done = func() { _ = removeAll(scratch) } // the system cleans up what we cannot
	if r, err = newRepository(ctx, c, scratch); err != nil {
		done()
	}
	return r, done, err
}

// resolve takes the name of a copy, or its whole ref.
func (c *checkout) resolve(ctx context.Context, id, from string) (string, error) {
	refs, err := c.refsOf(ctx, id)
	if at, found := refs[copyRef(id, path.Base(from))]; found || err != nil {
		return at.commit, err
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		if own, is := strings.CutPrefix(name, copyRef(id, "")); is {
			names = append(names, own)
		}
	}
	return "", fmt.Errorf("run %s has no work called %q; it has %s", id, from, strings.Join(names, ", "))
}

// WritePatch writes the whole diff, in a form that `git apply` takes.
func (w Work) WritePatch(ctx context.Context, out io.Writer) error {
	r, done, err := w.open(ctx)
	if err != nil {
		return err
	}
	defer done()
	return r.stream(ctx, nil, out, "diff-tree", "-r", "--patch", "--binary", "--find-renames", w.Base, w.Commit)
}
