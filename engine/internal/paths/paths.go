// Package paths compares the paths of files, whatever links lie on the way.
package paths

import "path/filepath"

// Below returns path relative to dir, and whether it is dir or lies under it.
func Below(dir, path string) (string, bool) {
	rest, err := filepath.Rel(dir, path)
	return rest, err == nil && filepath.IsLocal(rest)
}

// Real makes a path absolute, and resolves the symbolic links in the part of it that exists.
func Real(path string) string {
	path, _ = filepath.Abs(path) // using the path will report a working directory that is gone
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}
