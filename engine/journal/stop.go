package journal

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"palabre/engine/atomicfile"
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
	if err := atomicfile.Create(stopPath(path), data, 0o600); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Stopped returns the request to stop the run whose journal is at path, or nil.
func Stopped(path string) *Stop {
	if path == "" {
		return nil
	}
	data, err := atomicfile.Read(stopPath(path))
	if err != nil {
		return nil
	}
	var stop Stop
	_ = json.Unmarshal(data, &stop) // a request whose reason cannot be read is still a request
	return &stop
}
