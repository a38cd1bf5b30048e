// Package journal is the append-only log of a run: one JSON record a line, under a lock
// that the operating system holds, so that a crash leaves none behind.
//
// What the records mean is the engine's business. This package reads only the status
// records, so that runs can be listed without replaying them.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// The versions of the format. Every one stays readable.
const (
	// Version is the first, which is written unless UseVersion says otherwise.
	Version = 1
	// Version2 is for runs that the first release would misread, such as those with branches or a workspace.
	Version2 = 2

	newestVersion = Version2
)

// The ways in which a journal cannot be opened.
var (
	ErrBusy    = errors.New("another process is running it")
	ErrCorrupt = errors.New("its journal is damaged")
	ErrNewer   = errors.New("a newer palabre wrote it; upgrade to open it")
)

var errReadOnly = errors.New("its journal was opened with Read, and only Open can write")

// A Record is one line.
type Record struct {
	V    int             `json:"v"`
	Type string          `json:"type"`
	At   time.Time       `json:"at"`
	Data json.RawMessage `json:"data"`
}

// A Journal holds the records of one run. It is not safe for concurrent use.
// The zero value is an empty journal that lives in memory.
type Journal struct {
	path    string
	records []Record
	version int
	file    *os.File
	lock    *flock.Flock
	// created is set until the file's name has been synced too.
	created bool
	// broken is why nothing can be written: the journal is read-only or closed, or a write failed and left half a line.
	broken error
}

// Create starts a private journal at path, whose folder must exist, and locks it.
func Create(path string) (*Journal, error) {
	j, err := open(path, os.O_CREATE|os.O_EXCL)
	if err == nil {
		j.created = true
	}
	return j, err
}

// Open locks the journal at path to carry on with it. A last line that a crash cut short is removed.
func Open(path string) (*Journal, error) {
	j, err := open(path, 0)
	if err != nil {
		return nil, err
	}
	if err := j.recover(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

func open(path string, flags int) (*Journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|flags, 0o600)
	if err != nil {
		return nil, err
	}
	held, err := lock(path)
	if err != nil {
		_ = file.Close() // nothing was written
		return nil, err
	}
	return &Journal{path: path, file: file, lock: held}, nil
}

func (j *Journal) recover() error {
	data, err := os.ReadFile(j.path)
	if err != nil {
		return err
	}
	var whole int
	if j.records, whole, err = parse(data, newestVersion); err != nil {
		return err
	}
	if whole < len(data) {
		return os.Truncate(j.path, int64(whole))
	}
	if data[whole-1] != '\n' {
		_, err = j.file.WriteString("\n")
	}
	return err
}

// Read returns a copy in memory of the journal at path, which may be in use. Nothing can be appended to it.
func Read(path string) (*Journal, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	records, _, err := parse(data, newestVersion)
	if err != nil {
		return nil, err
	}
	return &Journal{path: path, records: records, broken: errReadOnly}, nil
}

// parse returns the whole records and the number of bytes that they take. Only the last line may be broken.
func parse(data []byte, newest int) (records []Record, whole int, err error) {
	for line := range bytes.Lines(data) {
		var record Record
		err := json.Unmarshal(line, &record)
		switch {
		case record.V > newest:
			return nil, 0, ErrNewer
		case err == nil && record.V >= Version && record.Type != "":
			records = append(records, record)
			whole += len(line)
		case whole+len(line) < len(data):
			return nil, 0, fmt.Errorf("%w at line %d", ErrCorrupt, len(records)+1)
		}
	}
	if records == nil {
		return nil, 0, fmt.Errorf("%w: it holds no whole record", ErrCorrupt)
	}
	return records, whole, nil
}

// Path is where the journal is stored, or "" for one that lives in memory.
func (j *Journal) Path() string { return j.path }

// Records returns the records so far. The caller must not change them.
func (j *Journal) Records() []Record { return j.records }

// UseVersion gives that version to the records that follow, so that a palabre which would misread them refuses the journal.
func (j *Journal) UseVersion(version int) { j.version = version }

// Append adds a record. It survives the process at once, and the machine after Sync.
func (j *Journal) Append(recordType string, at time.Time, data any) error {
	if j.broken != nil {
		return j.broken
	}
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	record := Record{V: max(j.version, Version), Type: recordType, At: at.UTC(), Data: encoded}
	if j.file != nil {
		// An encoder makes one write of the line with its end, and no copy of it.
		j.broken = json.NewEncoder(j.file).Encode(record)
		if j.broken != nil {
			return j.broken
		}
	}
	j.records = append(j.records, record)
	return nil
}

// Sync waits until the records are on disk.
func (j *Journal) Sync() error {
	if j.file == nil || j.broken != nil {
		return j.broken
	}
	j.broken = j.file.Sync()
	if j.broken == nil && j.created {
		j.created = false
		if folder, err := os.Open(filepath.Dir(j.path)); err == nil {
			_ = folder.Sync() // some systems cannot sync a folder, and need not
			_ = folder.Close()
		}
	}
	return j.broken
}

// Close releases the file and its lock.
func (j *Journal) Close() error {
	if j.file == nil {
		return nil
	}
	err := errors.Join(j.file.Close(), j.lock.Close())
	j.file, j.broken = nil, os.ErrClosed
	return err
}
