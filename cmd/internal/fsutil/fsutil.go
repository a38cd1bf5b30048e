// Package fsutil holds the small file operations that several packages share.
package fsutil

import (
	"os"
	"path/filepath"
)

// Exists reports whether there is a file, a folder or a link at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// MakePrivateFolder makes a folder that only the user can read and that git ignores.
// Its parents stay ordinary ones, since they also hold what users commit.
func MakePrivateFolder(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	ignore := filepath.Join(path, ".gitignore")
	if Exists(ignore) {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}

// RepositoryOf returns the root of the git repository that holds a folder, or "".
func RepositoryOf(folder string) string {
	for {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
		parent := filepath.Dir(folder)
		if parent == folder {
			return ""
		}
		folder = parent
	}
}

// RealPath makes a path absolute, and resolves symbolic links where it can.
func RealPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
