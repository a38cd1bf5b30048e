package journal

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Stop is a request to end a run for good. It is a file beside the journal,
// since the process that runs it holds the lock.
type Stop struct {
	V      int       `json:"v"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason"`
}

func stopPath(path string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + ".stop"
}

// RequestStop asks the run whose journal is at path to stop. The first request stands.
func RequestStop(path, reason string, at time.Time) error {
	data, err := json.Marshal(Stop{V: Version, At: at.UTC(), Reason: reason})
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".stop-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	// A link appears whole or not at all, and replaces nothing. Not every file system has links.
	err = os.Link(draft.Name(), stopPath(path))
	if err == nil || errors.Is(err, fs.ErrExist) || Stopped(path) != nil {
		return nil
	}
	return os.Rename(draft.Name(), stopPath(path))
}

// Stopped returns the request to stop the run whose journal is at path, or nil.
func Stopped(path string) *Stop {
	if path == "" {
		return nil
	}
	data, err := os.ReadFile(stopPath(path))
	if err != nil {
		return nil
	}
	var stop Stop
	_ = json.Unmarshal(data, &stop) // a request whose reason cannot be read is still a request
	return &stop
}
