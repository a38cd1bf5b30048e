package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// markerSuffix ends the name of the file that asks for a copy to be rescued. It holds the copy's extras.
const markerSuffix = ".json"

type gitCopy struct {
	store *store
	// git works in root, with gitDir, which lies outside it.
	git
	name, root, gitDir, marker string
	head                       string
	// extras are the paths that were brought or that setup has made.
	extras []string
	// ignored lists what git ignored at the latest look, and ignoredBefore at the start of the step.
	ignored, ignoredBefore []string
}

func (s *store) newCopy(name string) *gitCopy {
	stem := filepath.Join(s.layout.Folder, name)
	c := &gitCopy{store: s, name: name, root: s.layout.Root(name), gitDir: stem + ".git", marker: stem + markerSuffix}
	c.git = s.with("GIT_DIR="+c.gitDir, "GIT_WORK_TREE="+c.root)
	c.dir, c.options = c.root, slices.Concat(c.options, configOptions("checkout.workers=0"))
	return c
}

func (c *gitCopy) Build(ctx context.Context, commit string) error {
	if err := c.removeFiles(); err != nil {
		return err
	}
	c.head, c.extras, c.ignored, c.ignoredBefore = commit, nil, nil, nil
	if err := errors.Join(os.MkdirAll(c.root, 0o700), os.MkdirAll(c.store.layout.Cache(c.name), 0o700), c.writeGitDirs(c.gitDir)); err != nil {
		return err
	}
	if _, err := c.run(ctx, "read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	for _, path := range c.store.bring {
		if err := bring(ctx, c.store.checkout.dir, c.root, path); err != nil {
			return fmt.Errorf("%s cannot be copied into the workspace: %w", path, err)
		}
	}
	if err := c.settle(commit); err != nil || c.store.bring == nil {
		return err
	}
	return c.EndSetup(ctx)
}

func (c *gitCopy) RunsSetup() bool { return true }

func (c *gitCopy) EndSetup(ctx context.Context) error {
	if err := c.findExtras(ctx); err != nil {
		return err
	}
	_, err := c.Reset(ctx, c.head)
	return err
}

// findExtras takes each file that is not in the commit as an extra, so that a new one beside them still counts.
// Where there are thousands, as in a node_modules that git does not ignore, it takes their folders.
func (c *gitCopy) findExtras(ctx context.Context) error {
	const most = 1000
	made, err := c.status(ctx, "--untracked-files=all")
	if len(made.untracked) > most {
		made, err = c.status(ctx, "--untracked-files=normal")
	}
	for _, path := range slices.Concat(made.untracked, made.ignored) {
		c.extras = append(c.extras, strings.TrimSuffix(path, "/"))
	}
	return err
}

// changes are how a copy differs from its head, without the extras.
type changes struct{ modified, deleted, untracked, ignored []string }

func (c changes) all() []string { return slices.Concat(c.modified, c.deleted, c.untracked) }

func (c *gitCopy) status(ctx context.Context, untracked string) (found changes, err error) {
	// If a link had taken the folder's place, a reset would follow it.
	if resolved, err := filepath.EvalSymlinks(c.root); err != nil || resolved != c.root {
		return found, fmt.Errorf("the folder %s has been removed or replaced", c.root)
	}
	// Looking into a submodule would start a git that reads its config.
	entries, err := c.list(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all", "--ignored=matching", untracked)
	for _, entry := range entries {
		switch path := entry[len("XY "):]; {
		case entry[1] == 'D':
			found.deleted = append(found.deleted, path)
		case entry[1] != '?' && entry[1] != '!':
			found.modified = append(found.modified, path)
		case within(path, c.extras): // a .gitignore can overrule info/exclude
		case entry[1] == '!':
			found.ignored = append(found.ignored, path)
		default:
			found.untracked = append(found.untracked, path)
		}
	}
	return found, err
}

// changes lists each file. A repository that was started in a subfolder becomes plain files, or git would store none of them.
func (c *gitCopy) changes(ctx context.Context) (changes, error) {
	for {
		found, err := c.status(ctx, "--untracked-files=all")
		nested := slices.IndexFunc(found.untracked, func(path string) bool { return strings.HasSuffix(path, "/") })
		if err != nil || nested < 0 {
			c.ignored = found.ignored
			return found, err
		}
		if err := removeAll(filepath.Join(c.root, found.untracked[nested], ".git")); err != nil {
			return found, err
		}
	}
}

func (c *gitCopy) Changed(ctx context.Context) (bool, error) {
	found, err := c.status(ctx, "--untracked-files=all")
	return found.all() != nil, err
}

func (c *gitCopy) Commit(ctx context.Context, message string) (*State, error) {
	before := c.head
	if err := c.commit(ctx, message); err != nil || c.head == before {
		return nil, err
	}
	state, err := c.store.compare(ctx, c.store.layout.Base, c.head)
	return &state, err
}

func (c *gitCopy) commit(ctx context.Context, message string) error {
	found, err := c.changes(ctx)
	if err != nil {
		return err
	}
	if found.all() == nil {
		return c.settle(c.head)
	}
	if err := c.feedPaths(ctx, found.deleted, "update-index", "--force-remove"); err != nil {
		return err
	}
	if err := c.feedPaths(ctx, slices.Concat(found.modified, found.untracked), "update-index", "--add", "--remove", "--replace"); err != nil {
		return err
	}
	tree, err := c.run(ctx, "write-tree")
	if err != nil {
		return err
	}
	commit, err := c.store.commit(ctx, message, tree, c.head)
	if err != nil {
		return err
	}
	return c.settle(commit)
}

func (c *gitCopy) Reset(ctx context.Context, commit string) ([]string, error) {
	if err := c.mark(false); err != nil {
		return nil, err
	}
	found, err := c.changes(ctx)
	if err != nil {
		return nil, err
	}
	dropped := found.all()
	differs := dropped != nil || commit != c.head
	if differs {
		if _, err := c.run(ctx, "read-tree", "--reset", "-u", commit); err != nil {
			return nil, err
		}
	}
	if differs || c.strays(found) != nil {
		if err := c.removeStrays(ctx); err != nil {
			return nil, err
		}
	}
	return dropped, c.settle(commit)
}

// strays are the files that are in no commit, and were not there before the step.
func (c *gitCopy) strays(found changes) []string {
	strays := slices.Clone(found.untracked)
	for _, path := range found.ignored {
		if _, before := slices.BinarySearch(c.ignoredBefore, path); !before {
			strays = append(strays, path)
		}
	}
	return strays
}

// removeStrays looks again after each round, since that can take a .gitignore away.
func (c *gitCopy) removeStrays(ctx context.Context) error {
	for {
		found, err := c.changes(ctx)
		strays := c.strays(found)
		if err != nil || strays == nil {
			return err
		}
		if err := removeFrom(c.root, strays); err != nil {
			return err
		}
	}
}

func (c *gitCopy) Begin(rescue bool) error {
	c.ignoredBefore = slices.Sorted(slices.Values(c.ignored))
	return c.mark(rescue)
}

func (c *gitCopy) mark(rescue bool) error {
	if !rescue {
		return os.RemoveAll(c.marker)
	}
	extras, _ := json.Marshal(c.extras) // strings always encode
	return writeFile(c.marker, string(extras))
}

// commitLeftovers commits what an earlier process has left in the copy. It returns "" if the copy is gone.
func (c *gitCopy) commitLeftovers(ctx context.Context) (string, error) {
	extras, markerErr := os.ReadFile(c.marker)
	head, headErr := os.ReadFile(filepath.Join(c.gitDir, "HEAD"))
	if errors.Is(headErr, fs.ErrNotExist) || !exists(c.root) {
		return "", nil
	}
	c.head = strings.TrimSpace(string(head))
	if err := errors.Join(markerErr, headErr, json.Unmarshal(extras, &c.extras), os.RemoveAll(filepath.Join(c.gitDir, "index.lock"))); err != nil {
		return "", err
	}
	err := c.commit(ctx, "An edit that was interrupted")
	return c.head, err
}

// removeFiles keeps the cache, which a rebuilt copy can use again.
func (c *gitCopy) removeFiles() error {
	if err := c.mark(false); err != nil {
		return err
	}
	return errors.Join(removeAll(filepath.Dir(c.root)), removeAll(c.gitDir))
}

func (c *gitCopy) Remove() error {
	return errors.Join(c.removeFiles(), removeAll(c.store.layout.Cache(c.name)))
}
