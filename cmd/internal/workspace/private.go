package workspace

import (
	"os"
	"path/filepath"
)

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
	if _, err := os.Lstat(ignore); err == nil {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}
