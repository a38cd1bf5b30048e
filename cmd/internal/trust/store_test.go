package trust

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"sync"
	"testing"

	"palabre/cmd/internal/config"
)

func load(t *testing.T, dir, home string) *config.Config {
	t.Helper()
	file, err := config.Find("", dir, home)
	same(t, err, nil)
	c, err := file.Parse()
	same(t, err, nil)
	return c
}

func TestTheStoreFormat(t *testing.T) {
	store, path := Store{t.TempDir()}, write(t, filepath.Join(t.TempDir(), "c.json"), "abc")
	stored := fmt.Sprintf(`{"v":1,"configs":{%q:{"sha256":"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
		"trustedAt":"2026-01-02T03:04:05.006Z"}}}`, trustKey(path))
	write(t, store.path(), stored)
	same(t, store.Verify(path, []byte("abc")), nil)
	same(t, store.Verify(path, []byte("abd")), error(&UntrustedError{Path: path, Changed: true}))

	t.Chdir(store.Home)
	same(t, Store{}.Trusted(path, []byte("abc")), false)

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
	dir, store := t.TempDir(), Store{t.TempDir()}
	same(t, store.Trust(write(t, filepath.Join(dir, config.FileName), oneAgent), []byte(oneAgent)), nil)
	c := load(t, dir, store.Home)
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			_, err := store.EditConfig(c, config.Set(i, "defaults", fmt.Sprint(i)))
			same(t, errors.Join(err, store.Trust(filepath.Join(dir, fmt.Sprint(i)), nil)), nil)
		})
	}
	all.Wait()
	c = load(t, dir, store.Home)
	for i := range writers {
		_, found := c.Default(fmt.Sprint(i))
		same(t, found, true)
	}
	list, err := store.load()
	same(t, err, nil)
	same(t, len(list.Configs), writers+1)
	same(t, store.Trusted(c.Path, c.Data), true)
}

func TestAConfigReadJustBeforeAnEditIsStillTrusted(t *testing.T) {
	dir, store := t.TempDir(), Store{t.TempDir()}
	same(t, store.Trust(write(t, filepath.Join(dir, config.FileName), oneAgent), []byte(oneAgent)), nil)
	before := load(t, dir, store.Home)
	after, err := store.EditConfig(before, config.Set("fr", "language"))
	same(t, err, nil)
	file, trusted := store.Settle(before.File)
	same(t, trusted, true)
	same(t, file.Data, after.Data)

	write(t, file.Path, oneAgent)
	_, trusted = store.Settle(before.File)
	same(t, trusted, false)
}

func TestAStoreThatCannotBeReadIsNotReplaced(t *testing.T) {
	store := Store{t.TempDir()}
	same(t, store.Trust("first", nil), nil)
	same(t, os.Chmod(store.path(), 0), nil)
	if _, err := os.ReadFile(store.path()); err == nil {
		t.Skip("permissions do not stop this user")
	}
	same(t, errors.Is(store.Trust("second", nil), os.ErrPermission), true)
	same(t, os.Chmod(store.path(), 0o600), nil)
	same(t, store.Trusted("first", nil), true)
}

func TestAnEditTrustsNobodyElsesChange(t *testing.T) {
	dir, store := t.TempDir(), Store{t.TempDir()}
	for _, path := range []string{config.GlobalPath(store.Home), filepath.Join(dir, config.FileName)} {
		same(t, store.Trust(write(t, path, oneAgent), []byte(oneAgent)), nil)
		c := load(t, dir, store.Home)
		write(t, path, oneAgent+" ")
		_, err := store.EditConfig(c, config.Set("fr", "language"))
		same(t, err != nil, c.InProject)
		c = load(t, dir, store.Home)
		same(t, store.Trusted(c.Path, c.Data), false)
	}
}

const oneAgent = `{"agents": {"a": {"type": "cli", "command": "a"}}}`

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}
