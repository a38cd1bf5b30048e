package proc

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Getenv returns a variable as the program sees it.
func (c Command) Getenv(name string) string {
	for _, pair := range slices.Backward(c.Env) {
		key, value, _ := strings.Cut(pair, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return os.Getenv(name)
}

// Folders returns the program's working directory and each one above it, as absolute paths.
func (c Command) Folders() []string {
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return nil // the directory is gone, which starting the program will report
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	folders := []string{dir}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Dir(dir))
	}
	return folders
}
