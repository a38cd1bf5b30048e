package journal

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// lockPath is the journal itself, except where a lock would keep readers out.
func lockPath(path string) string {
	if runtime.GOOS == "windows" {
		return path + ".lock"
	}
	return path
}

func lock(path string) (*flock.Flock, error) {
	held := flock.New(lockPath(path))
	// Live holds the lock for an instant, which is no reason to refuse.
	for range 5 {
		if locked, err := held.TryLock(); locked || err != nil {
			return held, err
		}
		time.Sleep(2 * time.Millisecond)
	}
	return nil, ErrBusy
}

// Live reports whether a process is running the journal at path.
func Live(path string) bool {
	probe := flock.New(lockPath(path), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// Remove deletes the journal at path, with what lies beside it, unless it is in use.
func Remove(path string) error {
	if Live(path) {
		return ErrBusy
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	for _, beside := range []string{lockPath(path), stopPath(path)} {
		if err := os.Remove(beside); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
