package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/text"
)

// A survey holds what a copy gets from the checkout besides its commit, and what it will lack.
type survey struct {
	// bring holds paths from the top of the checkout.
	bring    []string
	warnings []string
}

func (s *survey) warnf(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

// Check fails unless a run could start from the checkout that holds dir. It writes nothing.
func Check(ctx context.Context, dir string, bring []string) error {
	c, err := findCheckout(ctx, dir)
	if err != nil {
		return err
	}
	if _, err := c.checkStart(ctx); err != nil {
		return err
	}
	_, err = c.survey(ctx, bring)
	return err
}

// survey finds the files that the patterns name, and the submodules.
func (c *checkout) survey(ctx context.Context, patterns []string) (*survey, error) {
	s := &survey{}
	for _, pattern := range patterns {
		fromTop := path.Join(text.EscapeGlob(c.prefix), filepath.ToSlash(pattern))
		if filepath.IsAbs(pattern) || !fs.ValidPath(fromTop) || fromTop == "." {
			return s, fmt.Errorf("the workspace cannot copy %q; name a file or a folder inside the repository, by its path from here", pattern)
		}
		matches, err := fs.Glob(os.DirFS(c.dir), fromTop)
		if exact := path.Join(c.prefix, filepath.ToSlash(pattern)); exists(filepath.Join(c.dir, exact)) {
			matches, err = []string{exact}, nil
		}
		if err != nil {
			return s, fmt.Errorf("the workspace cannot copy %q: %w", pattern, err)
		}
		if matches == nil {
			s.warnf("there is no %s to copy into the workspace", pattern)
		}
		s.bring = append(s.bring, matches...)
	}
	if !exists(filepath.Join(c.dir, ".gitmodules")) {
		return s, nil
	}
	entries, err := c.list(ctx, "ls-files", "-z", "--format=%(objectmode) %(path)")
	var submodules []string
	for _, entry := range entries {
		if submodule, is := strings.CutPrefix(entry, "160000 "); is {
			submodules = append(submodules, submodule)
		}
	}
	if submodules != nil {
		s.warnf("the workspace gets the submodule(s) %s as they are in your checkout, and keeps no change inside them", Some(submodules))
	}
	s.bring = append(s.bring, submodules...)
	return s, err
}

// findGaps warns of the files that are missing from a copy, or differ there.
func (c *checkout) findGaps(ctx context.Context, s *survey) error {
	untracked, err := c.list(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory", "--exclude=.palabre")
	if err != nil {
		return err
	}
	untracked = slices.DeleteFunc(untracked, func(file string) bool { return within(file, s.bring) })
	if len(untracked) > 0 {
		s.warnf("the workspace leaves out what git does not track: %s; `git add` what the agents need", Some(untracked))
	}
	filtered, err := c.list(ctx, "ls-files", "-z", "--", ":(exclude,attr:!filter)", ":(exclude,attr:-filter)")
	if len(filtered) > 0 {
		s.warnf("git filters such as LFS do not run in the workspace, so these files are there as git stores them (for LFS, as pointers): %s", Some(filtered))
	}
	return err
}

// within reports whether a path is one of the others, or lies under one.
func within(file string, paths []string) bool {
	return slices.ContainsFunc(paths, func(other string) bool { return file == other || strings.HasPrefix(file, other+"/") })
}
