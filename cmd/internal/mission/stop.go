package mission

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"

	"palabre/engine/atomicfile"
	"palabre/engine/journal"
)

// DefaultStopReason is that of a stop that gives none.
const DefaultStopReason = "owner-stop"

// stopFile is Palabre's request to stop. It is read and written, so that a stop by either program holds for both.
const stopFile = "stop.json"

// Stop ends the mission for good, and cancels a step under way. The first reason stands.
func (m *Mission) Stop(reason string) error {
	state, err := m.State()
	if err != nil {
		return err
	}
	at := m.store.Now()
	if state.Status == Stopped {
		reason, at = *cmp.Or(state.StopReason, &reason), state.UpdatedAt.time()
	}
	if err := m.adopt(); err != nil {
		return err
	}
	return journal.RequestStop(m.JournalPath(), reason, at)
}

func (m Mission) readStopFile() (reason string, requested bool) {
	data, err := atomicfile.Read(m.file(stopFile))
	var stop struct{ Reason string }
	_ = json.Unmarshal(data, &stop) // a request that cannot be read is still a request
	return cmp.Or(stop.Reason, DefaultStopReason), !errors.Is(err, fs.ErrNotExist)
}

// followStopFile passes on to the journal a stop that Palabre made after the import.
func (m Mission) followStopFile() error {
	if reason, requested := m.readStopFile(); requested && journal.Stopped(m.JournalPath()) == nil {
		return journal.RequestStop(m.JournalPath(), reason, m.store.Now())
	}
	return nil
}

// writeStopFile does nothing unless the journal has a stop and the file is missing.
func (m Mission) writeStopFile() error {
	stop := journal.Stopped(m.JournalPath())
	if stop == nil {
		return nil
	}
	data, _ := json.Marshal(struct { // it holds only text and a number
		V      int    `json:"v"`
		At     Time   `json:"at"`
		Reason string `json:"reason"`
	}{1, timeOf(stop.At), stop.Reason})
	if err := atomicfile.Create(m.file(stopFile), append(data, '\n'), 0o600); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
