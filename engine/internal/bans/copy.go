package bans

import (
	"os"
	"path/filepath"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/paths"
)

// A Copy pairs a private copy of a repository with the user's checkout, whose bans apply to it. Its paths have no symbolic links.
type Copy struct {
	// Root is the top of the copy, and Checkout that of the user's.
	Root, Checkout string
	// Dir is where the agent works, and Origin the same folder of the checkout.
	Dir, Origin string
	// Cache is for the temporary files of commands.
	Cache string
}

// NewCopy describes the workspace in which an agent works in dir. It returns nil for a nil workspace.
func NewCopy(w *driver.Workspace, dir string) *Copy {
	if w == nil {
		return nil
	}
	c := &Copy{Root: paths.Real(w.Root), Dir: paths.Real(dir), Origin: paths.Real(w.Origin), Cache: paths.Real(w.Cache)}
	up, _ := filepath.Rel(c.Dir, c.Root) // both are absolute
	c.Checkout = filepath.Join(c.Origin, up)
	return c
}

// Counterpart returns the path in the copy that stands for a path in the checkout, or false for any other path.
func (c *Copy) Counterpart(path string) (string, bool) {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		home, _ := os.UserHomeDir() // without one, the path is not absolute
		path = filepath.Join(home, rest)
	}
	if !filepath.IsAbs(path) {
		return "", false
	}
	rest, inside := paths.Below(c.Checkout, paths.Real(path))
	return filepath.Join(c.Root, rest), inside
}
