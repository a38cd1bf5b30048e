// Package sessions keeps a project's stored runs in .palabre/sessions: palabre's journals,
// and the checkpoints that Palabre left there.
package sessions

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"time"

	"palabre/cmd/internal/fsutil"
	"palabre/cmd/internal/legacy"
	"palabre/engine/journal"
)

const (
	journalSuffix    = ".jsonl"
	checkpointSuffix = ".json"
)

// A Store is the stored runs of the project in Dir.
type Store struct{ Dir string }

var idPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,63}$`)
})

// NewID returns an id that sorts by time.
func NewID(now time.Time) string {
	var random [4]byte
	_, _ = rand.Read(random[:]) // it never fails
	return strconv.FormatInt(now.UnixMilli(), 36) + "-" + hex.EncodeToString(random[:])
}

func (s Store) folder() string { return filepath.Join(s.Dir, ".palabre", "sessions") }

func (s Store) path(id, suffix string) string {
	if isCell(id) && suffix == journalSuffix {
		return filepath.Join(s.CellFolder(), id+suffix)
	}
	return filepath.Join(s.folder(), id+suffix)
}

// Create starts the journal of a new run, in a private folder that git ignores.
func (s Store) Create(id string) (*journal.Journal, error) {
	err := fsutil.MakePrivateFolder(s.folder())
	var j *journal.Journal
	if err == nil {
		j, err = journal.Create(s.path(id, journalSuffix))
	}
	switch {
	case err == nil:
		return j, nil
	case isCell(id) && errors.Is(err, fs.ErrExist):
		return nil, fmt.Errorf("run %s cannot be started: %w", id, journal.ErrBusy)
	case isCell(id):
		return nil, fmt.Errorf("the run cannot be stored: %w", err)
	}
	return nil, fmt.Errorf("the run cannot be stored: %w; run from a folder you can write to, or pass --no-checkpoint", err)
}

// Save stores a journal that lives in memory under id, and returns the stored one, locked.
func (s Store) Save(id string, memory *journal.Journal) (*journal.Journal, error) {
	j, err := s.Create(id)
	if err != nil {
		return nil, err
	}
	for _, record := range memory.Records() {
		if err := j.Append(record.Type, record.At, record.Data); err != nil {
			// Half an import would hide the checkpoint that it came from.
			return nil, errors.Join(err, j.Close(), journal.Remove(j.Path()))
		}
	}
	return j, nil
}

// A Run is one stored run: a journal or, when there is none, Palabre's checkpoint.
type Run struct {
	Journal    *journal.Journal
	Checkpoint *legacy.Checkpoint
}

// Open locks a run to carry on with it.
func (s Store) Open(id string) (Run, error) { return s.load(id, journal.Open) }

// Read returns a run, which may be in use.
func (s Store) Read(id string) (Run, error) { return s.load(id, journal.Read) }

func (s Store) load(id string, open func(path string) (*journal.Journal, error)) (run Run, err error) {
	if err := s.check(id); err != nil {
		return Run{}, err
	}
	if path := s.path(id, journalSuffix); fsutil.Exists(path) {
		run.Journal, err = open(path)
	} else {
		run.Checkpoint, err = legacy.ReadCheckpoint(s.path(id, checkpointSuffix), id)
	}
	if err != nil {
		return Run{}, fmt.Errorf("run %s cannot be opened: %w", id, err)
	}
	return run, nil
}

// check fails unless id names a stored run.
func (s Store) check(id string) error {
	switch {
	case !idPattern().MatchString(id):
		return fmt.Errorf("%q is not the id of a run; `palabre sessions` lists them", id)
	case !fsutil.Exists(s.path(id, journalSuffix)) && !fsutil.Exists(s.path(id, checkpointSuffix)):
		return fmt.Errorf("there is no stored run %s in this folder; `palabre sessions` lists them", id)
	}
	return nil
}

// Delete removes a run, whole or damaged, unless it is in use. Its export stays.
func (s Store) Delete(id string) error {
	if err := s.check(id); err != nil {
		return err
	}
	for _, remove := range []func() error{
		func() error { return journal.Remove(s.path(id, journalSuffix)) },
		func() error { return os.Remove(s.path(id, checkpointSuffix)) },
	} {
		if err := remove(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("run %s cannot be deleted: %w", id, err)
		}
	}
	return nil
}
