package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/atomicfile"
)

// The new files are made in this folder of the checkout, from which a rename can put each in its place.
const (
	readyFolder = ".palabre-apply"
	readyFiles  = readyFolder + "/files/"
)

// Apply merges the work into the files of the checkout, and returns those that it has changed. After an error it has changed none.
// The index and HEAD stay as they are.
func (w Work) Apply(ctx context.Context) ([]string, error) {
	r, done, err := w.open(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	defer func() { _ = removeAll(filepath.Join(r.checkout.dir, readyFolder)) }() // the next apply tries again
	staged, now, err := w.present(ctx, r)
	if err != nil {
		return nil, err
	}
	merged, err := r.mergeTrees(ctx, now, w.Commit)
	if err != nil {
		return nil, err
	}
	c, err := r.changeOf(ctx, now, merged)
	if err != nil || c.all == nil {
		return nil, err
	}
	if err := r.prepare(ctx, c, merged); err != nil {
		return nil, err
	}
	// From here on, stopping would leave half of it.
	ctx = context.WithoutCancel(ctx)
	if err := c.putInPlace(r.checkout.dir); err != nil {
		written := slices.DeleteFunc(r.checkout.filesOn(c.added), func(file string) bool { return !slices.Contains(c.added, file) })
		undoErr := errors.Join(removeFrom(r.checkout.dir, written), staged.feedPaths(ctx, slices.Concat(c.modified, c.removed), "checkout-index", "--force"))
		if undoErr != nil {
			return nil, &PartialError{fmt.Sprintf("%v; some files could not be put back (%v): get them with `git restore --source=%s -- <file>`", err, undoErr, now)}
		}
		return nil, err
	}
	return c.all, nil
}

// A change holds the paths that differ between two trees.
type change struct{ all, added, modified, removed []string }

func (r repository) changeOf(ctx context.Context, from, to string) (c change, err error) {
	fields, err := r.list(ctx, "diff-tree", "-r", "-z", "--name-status", from, to)
	for entry := range slices.Chunk(fields, 2) {
		status, path := entry[0], entry[len(entry)-1]
		c.all = append(c.all, path)
		switch status {
		case "A":
			c.added = append(c.added, path)
		case "D":
			c.removed = append(c.removed, path)
		default:
			c.modified = append(c.modified, path)
		}
	}
	return c, err
}

// withoutFilters is for the files that the work adds, which no filter has seen in the workspace.
func (r repository) withoutFilters(g git) git {
	g.options = configOptions("core.sparseCheckout=false")
	for key := range r.settings {
		if strings.HasPrefix(key, "filter.") {
			g.options = append(g.options, "-c", key+"=")
		}
	}
	return g
}

// prepare writes the new and the changed files of a tree under readyFiles, with the checkout's line ends.
func (r repository) prepare(ctx context.Context, c change, tree string) error {
	for _, path := range c.removed {
		switch info, err := os.Lstat(filepath.Join(r.checkout.dir, path)); {
		case err != nil:
			return fmt.Errorf("the work removes %s, which is outside your sparse checkout; add its folder with `git sparse-checkout add`", path)
		case info.IsDir():
			return fmt.Errorf("the work removes the submodule %s, which may hold changes of yours; remove it yourself first, with `git rm`", path)
		}
	}
	merged := r.withoutFilters(r.checkout.with("GIT_INDEX_FILE=" + filepath.Join(r.dir, "merged.index")))
	attributes, err := merged.feed(ctx, strings.Join(c.modified, "\x00"), "check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return err
	}
	for entry := range slices.Chunk(splitNUL(attributes), 3) {
		filter := "filter." + entry[len(entry)-1]
		if cmp.Or(r.settings[filter+".process"], r.settings[filter+".smudge"], "cat") != "cat" {
			return fmt.Errorf("the work changes %s as git stores it, not as the filter %s shows it to you; "+
				"to take the rest, pipe its diff to `git apply --exclude=%[1]s`", entry[0], entry[len(entry)-1])
		}
	}
	if _, err := merged.run(ctx, "read-tree", tree); err != nil {
		return err
	}
	folder := filepath.Join(r.checkout.dir, readyFolder)
	if err := errors.Join(removeAll(folder), writeFile(filepath.Join(folder, ".gitignore"), "*\n")); err != nil {
		return err
	}
	return merged.feedPaths(ctx, slices.Concat(c.added, c.modified), "checkout-index", "--prefix="+readyFiles)
}

// putInPlace leaves each file as it was or as it is to be, wherever the process is killed. So a second apply can finish the first.
func (c change) putInPlace(top string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := removeFrom(top, c.removed); err != nil {
		return err
	}
	for _, file := range slices.Concat(c.added, c.modified) {
		if info, err := root.Lstat(file); err == nil && info.IsDir() {
			return fmt.Errorf("the work has a file %s, and your folder of that name holds more than git tracks; move that away", file)
		}
		if err := root.MkdirAll(path.Dir(file), 0o777); err != nil {
			return err
		}
		if err := atomicfile.RenameIn(root, readyFiles+file, file); err != nil {
			return err
		}
	}
	return nil
}

// present commits the checkout as it is now on top of the work's base, so that only what has changed since then can clash.
func (w Work) present(ctx context.Context, r repository) (staged git, commit string, err error) {
	if _, err := r.checkout.head(ctx); err != nil {
		return staged, "", err
	}
	if staged, err = r.checkout.stage(ctx, r.dir); err != nil {
		return staged, "", err
	}
	touched, err := r.changeOf(ctx, w.Base, w.Commit)
	if err != nil {
		return staged, "", err
	}
	if err := r.checkout.trustNothing(ctx, staged); err != nil {
		return staged, "", err
	}
	// An untracked or ignored file that stands where the work goes is the user's too.
	add := []string{"update-index", "--add", "--replace"}
	if err := cmp.Or(
		r.withoutFilters(staged).feedPaths(ctx, r.checkout.filesOn(touched.added), add...),
		staged.feedPaths(ctx, r.checkout.filesOn(slices.Concat(touched.modified, touched.removed)), add...),
	); err != nil {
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

// trustNothing has a staged index look at the files that the user has told git to take as unchanged, so that no change to one is overwritten.
func (c *checkout) trustNothing(ctx context.Context, staged git) error {
	entries, err := staged.list(ctx, "ls-files", "-z", "-v")
	var hidden []string
	for _, entry := range entries {
		if path := entry[len("H "):]; entry[0] != 'H' && exists(filepath.Join(c.dir, path)) {
			hidden = append(hidden, path)
		}
	}
	return cmp.Or(err, staged.feedPaths(ctx, hidden, "update-index", "--no-assume-unchanged"), staged.feedPaths(ctx, hidden, "update-index", "--no-skip-worktree"))
}

// A PartialError is the one failure of Apply after which the checkout has changed.
type PartialError struct{ message string }

func (e *PartialError) Error() string { return e.message }
