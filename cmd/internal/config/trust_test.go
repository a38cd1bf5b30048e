package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

func load(t *testing.T, dir, home string) *Config {
	t.Helper()
	file, err := Find("", dir, home)
	same(t, err, nil)
	c, err := file.Parse()
	same(t, err, nil)
	return c
}

func TestTheStoreFormat(t *testing.T) {
	store, path := TrustStore{t.TempDir()}, write(t, filepath.Join(t.TempDir(), "c.json"), "abc")
	stored := fmt.Sprintf(`{"v":1,"configs":{%q:{"sha256":"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
		"trustedAt":"2026-01-02T03:04:05.006Z"}}}`, trustKey(path))
	write(t, store.path(), stored)
	same(t, store.Verify(path, []byte("abc")), nil)
	same(t, store.Verify(path, []byte("abd")), error(&UntrustedError{Path: path, Changed: true}))

	t.Chdir(store.Home)
	same(t, TrustStore{}.Trusted(path, []byte("abc")), false)

	write(t, store.path(), stored[:40])
	same(t, store.Verify(path, []byte("abc")), error(&UntrustedError{Path: path}))
	same(t, store.Trust(path, []byte("abc")), nil)
	same(t, store.Trusted(path, []byte("abc")), true)
	if info, _ := os.Stat(store.path()); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the store has mode %v", info.Mode())
	}
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	const writers = 20
	dir, store := t.TempDir(), TrustStore{t.TempDir()}
	same(t, store.Trust(write(t, filepath.Join(dir, FileName), oneAgent), []byte(oneAgent)), nil)
	c := load(t, dir, store.Home)
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			_, err := c.Edit(store, Set(i, "defaults", fmt.Sprint(i)))
			same(t, errors.Join(err, store.Trust(filepath.Join(dir, fmt.Sprint(i)), nil)), nil)
		})
	}
	all.Wait()
	c = load(t, dir, store.Home)
	same(t, len(c.root.at("defaults").object), writers)
	same(t, len(store.load().Configs), writers+1)
	same(t, store.Trusted(c.Path, c.Data), true)
}

func TestAnEditTrustsNobodyElsesChange(t *testing.T) {
	dir, store := t.TempDir(), TrustStore{t.TempDir()}
	for _, path := range []string{GlobalPath(store.Home), filepath.Join(dir, FileName)} {
		same(t, store.Trust(write(t, path, oneAgent), []byte(oneAgent)), nil)
		c := load(t, dir, store.Home)
		write(t, path, oneAgent+" ")
		_, err := c.Edit(store, Set("fr", "language"))
		same(t, err != nil, c.InProject)
		c = load(t, dir, store.Home)
		same(t, store.Trusted(c.Path, c.Data), false)
	}
}

func TestAnEditKeepsLinksAndPermissions(t *testing.T) {
	dir, target := t.TempDir(), write(t, filepath.Join(t.TempDir(), "dotfile"), oneAgent)
	if err := errors.Join(os.Symlink(target, filepath.Join(dir, FileName)), os.Chmod(target, 0o640)); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs links and permissions")
	}
	edited, err := load(t, dir, "").Edit(TrustStore{}, Set("fr", "language"), Remove("relay", "absent"))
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
	if _, err := (Detection{}).Config("en").Create(TrustStore{t.TempDir()}, path); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
}
