package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/fsutil"
)

// A Source is where modes come from: a git URL or a path, and a branch, tag or commit.
type Source struct {
	Location string `json:"source"`
	// Ref is empty for the default branch, and for a plain folder.
	Ref string `json:"ref,omitempty"`
}

// ParseSource reads "<git URL or path>[#ref]". A path is made absolute from dir.
func ParseSource(written, dir string) Source {
	source := Source{Location: written}
	if at := strings.LastIndex(written, "#"); at >= 0 && !fsutil.Exists(from(dir, written)) {
		source = Source{Location: written[:at], Ref: written[at+1:]}
	}
	if path := from(dir, source.Location); source.Location != "" && fsutil.Exists(path) {
		source.Location = path
	}
	return source
}

func from(dir, path string) string { return catalog.Catalog{Dir: dir}.Absolute(path) }

func (s Source) String() string {
	return strings.TrimSuffix(withoutPassword(s.Location)+"#"+s.Ref, "#")
}

// withoutPassword keeps a token out of messages, and out of a record that will be committed.
// url.Parse would refuse one with a character that should have been escaped.
func withoutPassword(location string) string {
	scheme, rest, _ := strings.Cut(location, "://")
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(authority, "@"); at >= 0 && strings.HasPrefix(strings.ToLower(scheme), "http") {
		return scheme + "://" + rest[at+1:]
	}
	return location
}

// A tree is a source's files on this machine. commit is empty for a plain folder or file.
type tree struct{ path, commit string }

// fetch takes a folder that is no repository as it is. Of a repository it takes a commit, and puts its files in scratch.
func (s Source) fetch(ctx context.Context, scratch string) (tree, error) {
	isLocal := filepath.IsAbs(s.Location)
	isRepository := fsutil.Exists(filepath.Join(s.Location, ".git")) || fsutil.Exists(filepath.Join(s.Location, "HEAD")) && fsutil.Exists(filepath.Join(s.Location, "objects"))
	switch {
	case isLocal && !fsutil.Exists(s.Location), !isLocal && !strings.Contains(s.Location, ":"):
		return tree{}, fmt.Errorf("%q is no folder, file or git URL; a URL starts like https:// or git@host", s.Location)
	case isLocal && !isRepository && s.Ref != "":
		return tree{}, fmt.Errorf("%s is not the top of a git repository, so it has no %q; leave out the #", s.Location, s.Ref)
	case isLocal && !isRepository:
		return tree{path: s.Location}, nil
	}
	gitDir, files := filepath.Join(scratch, "git"), filepath.Join(scratch, "files")
	clone := []string{"clone", "--quiet", "--bare", "--no-local", "--template="}
	if s.Ref == "" {
		clone = append(clone, "--depth=1")
	}
	if _, err := git(ctx, append(clone, "--", s.Location, gitDir)...); err != nil {
		return tree{}, fmt.Errorf("%s cannot be fetched: %s", s, strings.ReplaceAll(err.Error(), s.Location, withoutPassword(s.Location)))
	}
	commit, err := git(ctx, "--git-dir", gitDir, "rev-parse", "--quiet", "--verify", "--end-of-options", cmp.Or(s.Ref, "HEAD")+"^{commit}")
	if err != nil {
		return tree{}, fmt.Errorf("%s has no branch, tag or commit %q; name one after #", withoutPassword(s.Location), cmp.Or(s.Ref, "HEAD"))
	}
	// These win over the repository's own attributes, which could have git start one of the user's filters.
	const plainFiles = "* -filter -text -ident -working-tree-encoding\n"
	err = errors.Join(os.MkdirAll(filepath.Join(gitDir, "info"), 0o700), os.Mkdir(files, 0o700),
		os.WriteFile(filepath.Join(gitDir, "info", "attributes"), []byte(plainFiles), 0o600))
	if err == nil {
		_, err = git(ctx, "--git-dir", gitDir, "--work-tree", files, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
	}
	return tree{files, commit}, err
}

func git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "protocol.ext.allow=never"}, args...)...)
	// Inside a git hook, these would send the call to the user's own repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}, name)
	})
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSpace(string(out)), err
}
