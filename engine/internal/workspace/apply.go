package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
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

func (r repository) writePatch(ctx context.Context, out io.Writer, from, to string, options ...string) error {
	return r.stream(ctx, nil, out, slices.Concat([]string{"diff-tree", "-r", "--patch", "--binary"}, options, []string{from, to})...)
}

// WritePatch writes the whole diff, in a form that `git apply` takes.
func (w Work) WritePatch(ctx context.Context, out io.Writer) error {
	r, done, err := w.open(ctx)
	if err != nil {
		return err
	}
	defer done()
	return r.writePatch(ctx, out, w.Base, w.Commit, "--find-renames")
}

// Apply merges the work into the files of the checkout, and returns those that it has changed. After an error it has changed none.
// The index and HEAD stay as they are.
func (w Work) Apply(ctx context.Context) ([]string, error) {
	r, done, err := w.open(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	staged, now, err := w.present(ctx, r)
	if err != nil {
		return nil, err
	}
	merged, err := r.mergeTrees(ctx, now, w.Commit)
	if err != nil {
		return nil, err
	}
	files, err := r.changedPaths(ctx, now, merged)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	var patch strings.Builder
	if err := r.writePatch(ctx, &patch, now, merged); err != nil {
		return nil, err
	}
	apply := []string{"apply", "--whitespace=nowarn"}
	if _, err := r.checkout.feed(ctx, patch.String(), append(apply, "--check")...); err != nil {
		return nil, err
	}
	// From here on, stopping would leave half of it.
	ctx = context.WithoutCancel(ctx)
	if _, err := r.checkout.feed(ctx, patch.String(), apply...); err != nil {
		return nil, r.undo(ctx, err, staged, now, merged)
	}
	return files, nil
}

func (r repository) changedPaths(ctx context.Context, from, to string, options ...string) ([]string, error) {
	return r.list(ctx, slices.Concat([]string{"diff-tree", "-r", "-z", "--name-only"}, options, []string{from, to})...)
}

// present commits the checkout as it is now on top of the work's base, so that only what has changed since then can clash.
func (w Work) present(ctx context.Context, r repository) (staged git, commit string, err error) {
	if _, err := r.checkout.head(ctx); err != nil {
		return staged, "", err
	}
	if staged, err = r.checkout.stage(ctx, r.dir); err != nil {
		return staged, "", err
	}
	touched, err := r.changedPaths(ctx, w.Base, w.Commit)
	if err != nil {
		return staged, "", err
	}
	// An untracked or ignored file that stands where the work goes is the user's too.
	if err := staged.feedPaths(ctx, r.checkout.filesOn(touched), "update-index", "--add", "--replace"); err != nil {
		return staged, "", err
	}
	tree, err := staged.run(ctx, "write-tree")
	if err != nil {
		return staged, "", err
	}
	commit, err = r.commit(ctx, "The checkout", tree, w.Base)
	return staged, commit, err
}

// filesOn returns the files and links of the checkout that are at these paths, or stand where one of their folders would be.
func (c *checkout) filesOn(paths []string) (files []string) {
	for _, whole := range paths {
		part := ""
		for step := range strings.SplitSeq(whole, "/") {
			part = path.Join(part, step)
			info, err := os.Lstat(filepath.Join(c.dir, part))
			if err != nil {
				break
			}
			if !info.IsDir() {
				files = append(files, part)
				break
			}
		}
	}
	return files
}

// undo puts the files back after git has failed midway, as on a full disk.
func (r repository) undo(ctx context.Context, cause error, staged git, before, after string) error {
	added, addedErr := r.changedPaths(ctx, before, after, "--diff-filter=A")
	others, othersErr := r.changedPaths(ctx, before, after, "--diff-filter=a")
	written := slices.DeleteFunc(r.checkout.filesOn(added), func(file string) bool { return !slices.Contains(added, file) })
	err := errors.Join(addedErr, othersErr, removeFrom(r.checkout.dir, written), staged.feedPaths(ctx, others, "checkout-index", "--force"))
	if err != nil {
		return &PartialError{fmt.Sprintf("%v; some files could not be put back (%v): get them with `git restore --source=%s -- <file>`", cause, err, before)}
	}
	return cause
}

// A PartialError is the one failure of Apply after which the checkout has changed.
type PartialError struct{ message string }

func (e *PartialError) Error() string { return e.message }
