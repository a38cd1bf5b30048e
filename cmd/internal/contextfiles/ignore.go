package contextfiles

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"palabre/cmd/internal/fsutil"
	"palabre/engine/text"
)

// ignoreRules are the rules in force in one folder. Each folder holds only its ancestors' rules,
// so a tree with thousands of .gitignore files still scans in linear time.
type ignoreRules struct {
	sources []ruleSource
	matcher *gitignore.Matcher
	// ignoreCase is git's core.ignoreCase.
	ignoreCase bool
}

type ruleSource struct {
	patterns []byte
	// scope is the folder that the patterns start from, relative to the root; "" is the root.
	scope string
}

func (r ignoreRules) ignore(rel string, folder bool) bool {
	return r.matcher != nil && r.matcher.MatchPath(r.fold(rel), folder)
}

// fold lowers only ASCII letters, as git does.
func (r ignoreRules) fold(s string) string {
	if !r.ignoreCase {
		return s
	}
	lower := []byte(strings.ReplaceAll(s, "[:upper:]", "[:lower:]"))
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

func (r ignoreRules) with(patterns, scope string) ignoreRules {
	next := ignoreRules{append(slices.Clip(r.sources), ruleSource{[]byte(r.fold(patterns)), r.fold(scope)}), gitignore.New(""), r.ignoreCase}
	for _, source := range next.sources {
		next.matcher.AddPatterns(source.patterns, source.scope)
	}
	return next
}

// withFile adds the rules of a file. As for git, one that is missing or unreadable has none.
func (r ignoreRules) withFile(path, scope string) ignoreRules {
	const largest = 4 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return r
	}
	data, _ := readAtMost(path, largest)
	patterns, _ := text.Decode(data)
	return r.with(patterns, scope)
}

// rulesAbove gathers the rules of start's parents, and returns start's path from their root.
// Their root is the repository or, outside any, the current directory when it holds start.
func rulesAbove(ctx context.Context, start, cwd string) (rules ignoreRules, rel string) {
	root := fsutil.RepositoryOf(start)
	switch {
	case root != "":
		rules.ignoreCase = git(ctx, root, "config", "--bool", "core.ignoreCase") == "true"
		rules = rules.withFile(userExcludes(ctx, root), "").withFile(repositoryExcludes(ctx, root), "")
	case within(cwd, start):
		root = cwd
	default:
		root = start
	}
	below, _ := filepath.Rel(root, start) // root holds start
	if below == "." {
		return rules, ""
	}
	for name := range strings.SplitSeq(filepath.ToSlash(below), "/") {
		// A folder that the user named is entered even when it is ignored.
		rules = rules.withFile(filepath.Join(root, rel, ".gitignore"), rel).with("!/"+text.EscapeGlob(name)+"/", rel)
		rel = path.Join(rel, name)
	}
	return rules, rel
}

func userExcludes(ctx context.Context, root string) string {
	home, _ := os.UserHomeDir()
	return cmp.Or(gitPath(ctx, root, "config", "--path", "core.excludesFile"),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore"))
}

func repositoryExcludes(ctx context.Context, root string) string {
	if isDir(filepath.Join(root, ".git")) {
		return filepath.Join(root, ".git", "info", "exclude")
	}
	// A worktree or a submodule keeps it elsewhere.
	return gitPath(ctx, root, "rev-parse", "--git-path", "info/exclude")
}

// git returns git's answer, which is empty when git is absent or has none to give.
func git(ctx context.Context, root string, args ...string) string {
	out, _ := exec.CommandContext(ctx, "git", append([]string{"-C", root}, args...)...).Output()
	return strings.TrimSpace(string(out))
}

// gitPath asks git for a path, and makes it absolute.
func gitPath(ctx context.Context, root string, args ...string) string {
	path := git(ctx, root, args...)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}
