package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// A repository shares its objects with the user's and has nothing else of it: no hook, filter, signing key or ref.
// It has no working tree either, so no .gitattributes can hide a change from a diff.
type repository struct {
	git
	checkout *checkout
	// settings are the user's.
	settings map[string]string
}

// carriedSettings are those that say which files count and how they are stored. None of them runs a program.
var carriedSettings = []string{"core.autocrlf", "core.eol", "core.excludesfile", "core.longpaths", "core.sharedrepository"}

func (r repository) gitDir() string { return filepath.Join(r.dir, "store.git") }

// newRepository makes one in folder.
func newRepository(ctx context.Context, c *checkout, folder string) (repository, error) {
	r := repository{checkout: c, git: git{dir: folder, private: true}}
	settings, err := c.settings(ctx)
	if err != nil {
		return r, err
	}
	r.settings = settings
	for _, key := range carriedSettings {
		if value, set := settings[key]; set {
			r.options = append(r.options, "-c", key+"="+value)
		}
	}
	name, email := cmp.Or(settings["user.name"], "palabre"), cmp.Or(settings["user.email"], "palabre@localhost")
	// Git for Windows knows /dev/null too, and some of its releases refuse NUL as a config.
	r.git = r.with("GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_DEFAULT_REF_FORMAT=files",
		"GIT_AUTHOR_NAME="+name, "GIT_AUTHOR_EMAIL="+email, "GIT_COMMITTER_NAME="+name, "GIT_COMMITTER_EMAIL="+email)
	if err := errors.Join(os.MkdirAll(folder, 0o700), removeAll(r.gitDir())); err != nil {
		return r, err
	}
	if _, err := r.run(ctx, "init", "--bare", "--template=", "--object-format="+c.objectFormat, r.gitDir()); err != nil {
		return r, err
	}
	r.git = r.with("GIT_DIR="+r.gitDir(), "GIT_OBJECT_DIRECTORY="+c.objects)
	return r, r.copyShallow(r.gitDir())
}

// copyShallow tells a git folder where the history of a shallow clone stops.
func (r repository) copyShallow(gitDir string) error {
	shallow := filepath.Join(r.checkout.common, "shallow")
	if !exists(shallow) {
		return nil
	}
	return copyFile(shallow, filepath.Join(gitDir, "shallow"))
}

func (r repository) commit(ctx context.Context, message, tree string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.feed(ctx, message+"\n", args...)
}

// mergeTrees returns the tree of two commits merged.
func (r repository) mergeTrees(ctx context.Context, ours, theirs string) (string, error) {
	lines, err := r.list(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	if failed, ok := errors.AsType[*gitError](err); ok && failed.code == 1 && len(lines) > 0 {
		return "", &ConflictError{Files: lines[1:]}
	}
	if err != nil {
		return "", err
	}
	return lines[0], nil
}

// merge makes a commit only if neither of the two holds the other.
func (r repository) merge(ctx context.Context, message, ours, theirs string) (string, error) {
	switch common, err := r.run(ctx, "merge-base", ours, theirs); {
	case err != nil:
		return "", err
	case common == theirs:
		return ours, nil
	case common == ours:
		return theirs, nil
	}
	tree, err := r.mergeTrees(ctx, ours, theirs)
	if err != nil {
		return "", err
	}
	return r.commit(ctx, message, tree, ours, theirs)
}

// maxDiff bounds State.Diff, which the journal stores at each step.
const maxDiff = 1 << 20

const diffCut = "[Cut short: the diff is over 1 MiB]\n"

var errEnough = errors.New("the rest of the diff is not needed")

// A diffBuffer takes a list of changes, which two NULs close, and then as much of their patch as is kept.
type diffBuffer struct {
	bytes.Buffer
	patchAt int
}

func (b *diffBuffer) Write(p []byte) (int, error) {
	from := max(b.Len()-1, 0)
	b.Buffer.Write(p)
	if b.patchAt == 0 {
		if end := bytes.Index(b.Bytes()[from:], []byte{0, 0}); end >= 0 {
			b.patchAt = from + end + 2
		}
	}
	if b.patchAt > 0 && b.Len()-b.patchAt > maxDiff {
		return len(p), errEnough
	}
	return len(p), nil
}

// compare returns the state of a commit.
func (r repository) compare(ctx context.Context, base, commit string) (State, error) {
	var output diffBuffer
	err := r.stream(ctx, nil, &output, "diff-tree", "-r", "-z", "--raw", "--patch", "--find-renames", base, commit)
	list, patch := string(output.Bytes()[:output.patchAt]), string(output.Bytes()[output.patchAt:])
	if errors.Is(err, errEnough) {
		patch, err = patch[:strings.LastIndexByte(patch[:maxDiff], '\n')+1]+diffCut, nil
	}
	state := State{Commit: commit, Diff: strings.ToValidUTF8(patch, "\uFFFD")}
	// Each change is ":<modes and ids> <letter>" and its path. A rename has two paths.
	for fields := splitNUL(strings.ToValidUTF8(list, "\uFFFD")); len(fields) > 1; fields = fields[2:] {
		switch letter := fields[0][strings.LastIndexByte(fields[0], ' ')+1]; letter {
		case 'R':
			state.Files, state.Removed = append(state.Files, fields[1]), append(state.Removed, fields[1])
			fields = fields[1:]
			state.Added = append(state.Added, fields[1])
		case 'A':
			state.Added = append(state.Added, fields[1])
		case 'D':
			state.Removed = append(state.Removed, fields[1])
		}
		state.Files = append(state.Files, fields[1])
	}
	return state, err
}
