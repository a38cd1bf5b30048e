package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/internal/proc"
)

// A checkout is the user's working tree. Nothing in this file changes its files, its index or its HEAD.
type checkout struct {
	// git works at the top of the tree, with the user's settings.
	git
	// prefix leads from there to the run's folder. common is the git folder that linked worktrees share.
	prefix, gitDir, common, index, objects, objectFormat string
}

func findCheckout(ctx context.Context, dir string) (*checkout, error) {
	// Agents and programs would inherit these, and their git would then act on the user's repository.
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"} {
		if os.Getenv(name) != "" {
			return nil, fmt.Errorf("%s is set, so git would reach your repository from inside a workspace; unset it", name)
		}
	}
	output, err := git{dir: dir}.run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir",
		"--git-path", "index", "--git-path", "objects", "--show-prefix", "--show-object-format")
	if start, ok := errors.AsType[*proc.StartError](err); ok {
		return nil, fmt.Errorf("a workspace needs git: %w; install it", start)
	}
	lines := strings.Split(output, "\n")
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("a workspace is a copy of a git repository, and %s is in none (%w); run from your checkout, or `git init` and commit first", dir, err)
	case len(lines) != 7:
		return nil, cmp.Or(checkVersion(ctx), fmt.Errorf("the path of the repository at %q holds a line break; rename it", dir))
	}
	return &checkout{
		git: git{dir: filepath.Clean(lines[0]), env: []string{"GIT_OPTIONAL_LOCKS=0"}}, gitDir: lines[1], common: lines[2], index: lines[3], objects: lines[4],
		prefix: strings.TrimSuffix(lines[5], "/"), objectFormat: lines[6],
	}, nil
}

// checkStart returns the HEAD of a checkout that a new run can start from.
func (c *checkout) checkStart(ctx context.Context) (string, error) {
	if err := checkVersion(ctx); err != nil {
		return "", err
	}
	if _, err := c.run(ctx, "show-ref", "--verify", "--quiet", path.Dir(branchRef("id"))); err == nil {
		return "", errors.New("git cannot make a branch under palabre/ while one is called palabre; rename that with `git branch -m palabre <name>`")
	}
	head, err := c.head(ctx)
	if err != nil || !exists(filepath.Join(c.gitDir, "info", "sparse-checkout")) {
		return head, err
	}
	objects, err := c.run(ctx, "rev-list", "--objects", "--no-walk", "--missing=print", head)
	if strings.Contains(objects, "\n?") {
		return "", errors.New("a workspace holds every file, and this partial clone lacks those outside its sparse checkout; fetch them with `git sparse-checkout disable`")
	}
	return head, err
}

// checkVersion requires the first git that can merge without a working tree.
func checkVersion(ctx context.Context) error {
	version, err := git{}.run(ctx, "version")
	var major, minor int
	if _, scanErr := fmt.Sscanf(version, "git version %d.%d", &major, &minor); scanErr == nil && major == 2 && minor < 38 {
		return fmt.Errorf("a workspace needs git 2.38 or later, and this is %s; upgrade it", version)
	}
	return err
}

// head returns the commit of a checkout that is in no half-finished state.
func (c *checkout) head(ctx context.Context) (string, error) {
	for _, state := range []struct{ file, command string }{
		{"rebase-merge", "rebase"}, {"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if exists(filepath.Join(c.gitDir, state.file)) {
			return "", fmt.Errorf("a git %s is in progress in %s; finish it, or undo it with `git %[1]s --abort`", state.command, c.dir)
		}
	}
	unmerged, err := c.list(ctx, "ls-files", "-z", "--unmerged", "--format=%(path)")
	if err == nil && len(unmerged) > 0 {
		err = fmt.Errorf("%s has unresolved conflicts, in %s; resolve them and `git add` those files", c.dir, Some(slices.Compact(unmerged)))
	}
	if err != nil {
		return "", err
	}
	head, err := c.run(ctx, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
	if _, ok := errors.AsType[*gitError](err); ok {
		err = fmt.Errorf("the repository at %s has no commit yet, and a workspace starts from one; commit your files first", c.dir)
	}
	return head, err
}

// stage returns a git whose index is a copy, kept in scratch, that holds the tracked files as they are now.
func (c *checkout) stage(ctx context.Context, scratch string) (git, error) {
	index := filepath.Join(scratch, "checkout.index")
	if err := copyFile(c.index, index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return git{}, err
	}
	staged := c.with("GIT_INDEX_FILE=" + index)
	_, err := staged.run(ctx, "add", "--update")
	return staged, err
}

// snapshot returns HEAD or, if tracked files have changed, a commit of them on top of it.
func (c *checkout) snapshot(ctx context.Context, r repository) (string, error) {
	head, err := c.checkStart(ctx)
	if err != nil {
		return "", err
	}
	staged, err := c.stage(ctx, r.dir)
	if err != nil {
		return "", err
	}
	tree, err := staged.run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	if committed, err := c.run(ctx, "rev-parse", head+"^{tree}"); err != nil || committed == tree {
		return head, err
	}
	return r.commit(ctx, "Uncommitted changes that the run started from", tree, head)
}

// settings returns the user's git config, with its keys in lower case.
func (c *checkout) settings(ctx context.Context) (map[string]string, error) {
	entries, err := c.list(ctx, "config", "--list", "-z")
	settings := map[string]string{}
	for _, entry := range entries {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		settings[key] = value
	}
	return settings, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
