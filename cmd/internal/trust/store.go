// Package trust decides which files need the user's approval before they may run programs, and keeps the approvals.
package trust

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"palabre/cmd/internal/fsutil"
	"palabre/engine/atomicfile"
	"palabre/engine/text"
)

// A Store is the user's list of approved files, each by its path and the hash of its bytes.
// Any number of processes may use it at once.
type Store struct {
	// Home is the user's home folder.
	Home string
}

// An UntrustedError refuses a file that can name programs to run and has not been approved.
type UntrustedError struct {
	Path string
	// Changed is set when other bytes were approved at that path.
	Changed bool
	// risk says what the file can do, when that is not to run programs.
	risk string
}

// Reason is the error without the way out.
func (e *UntrustedError) Reason() string {
	risk := cmp.Or(e.risk, "it can run programs")
	if e.Changed {
		return e.Path + " has changed since you trusted it, and " + risk
	}
	return e.Path + " is not trusted yet, and " + risk
}

func (e *UntrustedError) Error() string {
	return e.Reason() + "; read it, then run the command again with --trust-config"
}

type trustList struct {
	V       int                   `json:"v"`
	Configs map[string]trustEntry `json:"configs"`
}

type trustEntry struct {
	SHA256    string `json:"sha256"`
	TrustedAt string `json:"trustedAt"`
}

// Verify returns an *UntrustedError unless data is what was approved at path.
func (s Store) Verify(path string, data []byte) error {
	list, _ := s.load() // a store that cannot be read approves nothing
	if entry, known := list.Configs[trustKey(path)]; entry.SHA256 != fingerprint(data) {
		return &UntrustedError{Path: path, Changed: known}
	}
	return nil
}

// Trusted reports whether data is what was approved at path.
func (s Store) Trusted(path string, data []byte) bool { return s.Verify(path, data) == nil }

// Trust approves data as the content of path.
func (s Store) Trust(path string, data []byte) error {
	unlock, err := s.lock()
	if err != nil {
		return fmt.Errorf("trust cannot be recorded: %w", err)
	}
	defer unlock()
	return s.record(path, data)
}

// Prune forgets the approvals of files that no longer exist. One that merely cannot be reached is kept.
func (s Store) Prune() (removed []string, kept int, err error) {
	unlock, err := s.lock()
	if err != nil {
		return nil, 0, fmt.Errorf("the approvals cannot be pruned: %w", err)
	}
	defer unlock()
	list, err := s.load()
	for _, path := range slices.Sorted(maps.Keys(list.Configs)) {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			removed = append(removed, path)
			delete(list.Configs, path)
		}
	}
	if removed != nil {
		err = s.save(list)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("the approvals cannot be pruned: %w", err)
	}
	return removed, len(list.Configs), nil
}

func (s Store) path() string { return filepath.Join(s.Home, ".palabre", "trusted-configs.json") }

// load takes a missing or corrupt store for an empty one.
func (s Store) load() (trustList, error) {
	empty := trustList{V: 1, Configs: map[string]trustEntry{}}
	// With no home the path is relative, and a project could ship its own approval.
	if s.Home == "" {
		return empty, nil
	}
	data, err := atomicfile.Read(s.path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return empty, err
	}
	var list trustList
	if valid := json.Unmarshal(data, &list) == nil && list.V == 1 && list.Configs != nil; !valid {
		return empty, nil
	}
	return list, nil
}

func (s Store) lock() (unlock func(), err error) {
	if s.Home == "" {
		return nil, errors.New("there is no home folder; set HOME")
	}
	if err := os.MkdirAll(filepath.Dir(s.path()), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(s.path() + ".lock")
	return func() { _ = lock.Unlock() }, lock.Lock()
}

// record needs the lock.
func (s Store) record(path string, data []byte) error {
	list, err := s.load()
	if err == nil {
		list.Configs[trustKey(path)] = trustEntry{fingerprint(data), text.Timestamp(time.Now())}
		err = s.save(list)
	}
	if err != nil {
		return fmt.Errorf("trust cannot be recorded: %w", err)
	}
	return nil
}

func (s Store) save(list trustList) error {
	stored, _ := json.MarshalIndent(list, "", "  ") // it holds only text
	return atomicfile.Replace(fsutil.RealPath(s.path()), append(stored, '\n'), 0o600)
}

func trustKey(path string) string {
	if runtime.GOOS == "windows" {
		return strings.ToLower(fsutil.RealPath(path))
	}
	return fsutil.RealPath(path)
}

func fingerprint(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
