package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAnEditKeepsLinksAndPermissions(t *testing.T) {
	dir, target := t.TempDir(), write(t, filepath.Join(t.TempDir(), "dotfile"), oneAgent)
	if err := errors.Join(os.Symlink(target, filepath.Join(dir, FileName)), os.Chmod(target, 0o640)); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs links and permissions")
	}
	file, err := Find("", dir, "")
	same(t, err, nil)
	edited, err := file.Edit(Set("fr", "language"), Remove("relay", "absent"))
	same(t, err, nil)
	data, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	same(t, string(data), string(edited.Data))
	same(t, edited.Language, "fr")
	same(t, edited.root.at("relay").missing(), true)
	same(t, info.Mode().Perm(), 0o640)
}

func TestCreateReplacesNothing(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), FileName), "mine")
	if _, err := (Detection{}).Config("en").Create(path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
}
