package atomicfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestReadersAndWritersAllSucceedAndSeeWholeFiles(t *testing.T) {
	const size = 1 << 16
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	if err := Create(path, make([]byte, size), 0o600); err != nil {
		t.Fatal(err)
	}
	var all sync.WaitGroup
	for i, replace := range []func(string, []byte, fs.FileMode) error{Replace, ReplaceUnsynced} {
		all.Go(func() {
			for range 20 {
				if err := replace(path, bytes.Repeat([]byte{byte(i)}, size), 0o600); err != nil {
					t.Error(err)
				}
			}
		})
		all.Go(func() {
			for range 200 {
				if data, err := Read(path); err != nil || len(data) != size || bytes.Count(data, data[:1]) != size {
					t.Errorf("read %d bytes that are not one whole file: %v", len(data), err)
				}
			}
		})
	}
	all.Wait()
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestOnlyOneCreateWins(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var winners atomic.Int32
	var all sync.WaitGroup
	for i := range byte(8) {
		all.Go(func() {
			switch err := Create(path, []byte{i}, 0o600); {
			case err == nil:
				winners.Add(1)
				if data, _ := Read(path); !bytes.Equal(data, []byte{i}) {
					t.Errorf("%d won, and the file holds %v", i, data)
				}
			case !errors.Is(err, fs.ErrExist):
				t.Error(err)
			}
		})
	}
	all.Wait()
	if winners.Load() != 1 {
		t.Errorf("%d won", winners.Load())
	}
}

func TestReplaceWritesNothingThroughALink(t *testing.T) {
	dir := t.TempDir()
	target, path := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := os.Symlink(target, path); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and permission bits")
	}
	if err := Replace(path, []byte("new"), 0o666); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Lstat(path); err != nil || info.Mode() != 0o666 {
		t.Errorf("got %v, %v; want a regular file with mode 0666", info, err)
	}
}

func TestRetry(t *testing.T) {
	errBusy, errOther := errors.New("busy"), errors.New("other")
	for name, test := range map[string]struct {
		busyTries  int
		then, want error
	}{
		"a busy file is waited for":   {50, nil, nil},
		"another error ends the wait": {1, errOther, errOther},
		"the wait has an end":         {1e6, nil, errBusy},
	} {
		synctest.Test(t, func(t *testing.T) {
			tries := 0
			err := retry(func(err error) bool { return errors.Is(err, errBusy) }, func() error {
				tries++
				if tries <= test.busyTries {
					return errBusy
				}
				return test.then
			})
			if !errors.Is(err, test.want) || tries > test.busyTries+1 {
				t.Errorf("%s: got %v after %d tries, want %v", name, err, tries, test.want)
			}
		})
	}
}
