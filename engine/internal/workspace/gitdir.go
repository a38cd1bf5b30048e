package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"palabre/engine/text"
)

// A copy has two git folders: ours, outside it, and a .git for its agents and programs, which our git never reads.

// settle records the copy's head, and replaces the .git that agents and programs have had their hands on.
func (c *gitCopy) settle(head string) error {
	c.head = head
	// One that lay nearer to the run's folder would be the one that the next agent's git reads.
	dir := c.root
	for step := range strings.SplitSeq(c.store.layout.Prefix+"/", "/") {
		if err := removeAll(filepath.Join(dir, ".git")); err != nil {
			return err
		}
		dir = filepath.Join(dir, step)
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			return fmt.Errorf("%s, where the run works, is no longer a folder", dir)
		}
	}
	inner := filepath.Join(c.root, ".git")
	if err := c.writeGitDirs(c.gitDir, inner); err != nil {
		return err
	}
	return errors.Join(copyFile(filepath.Join(c.gitDir, "index"), filepath.Join(inner, "index")), os.MkdirAll(c.store.layout.Dir(c.name), 0o777))
}

// writeGitDirs writes the least that git takes for a repository: one that is at the copy's head, and borrows the user's objects.
func (c *gitCopy) writeGitDirs(dirs ...string) error {
	config, err := os.ReadFile(filepath.Join(c.store.gitDir(), "config"))
	if err != nil {
		return err
	}
	exclude, _ := os.ReadFile(filepath.Join(c.store.checkout.common, "info", "exclude")) // most have nothing in it
	for _, path := range c.extras {
		exclude = fmt.Appendf(exclude, "\n/%s\n", text.EscapeGlob(path))
	}
	for _, dir := range dirs {
		err = errors.Join(err,
			os.MkdirAll(filepath.Join(dir, "refs"), 0o700),
			writeFile(filepath.Join(dir, "config"), string(config)+"[core]\n\tbare = false\n"),
			writeFile(filepath.Join(dir, "HEAD"), c.head+"\n"),
			writeFile(filepath.Join(dir, "info", "exclude"), string(exclude)),
			writeFile(filepath.Join(dir, "objects", "info", "alternates"), filepath.ToSlash(c.store.checkout.objects)+"\n"),
			c.store.copyShallow(dir),
		)
	}
	return err
}
