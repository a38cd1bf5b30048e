// Package mission keeps missions in .palabre/missions, a folder each.
//
// A mission is a run that is suspended between two commands. Its rules are in its mode, and its
// journal is the only truth: state.json and the export are written from it. state.json is read only where there is no journal.
package mission

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"palabre/cmd/internal/fsutil"
	"palabre/engine"
	"palabre/engine/atomicfile"
	"palabre/engine/journal"
	"palabre/schemas"
)

// A Store is the missions of one project.
type Store struct {
	Dir string
	Now func() time.Time
}

// A Mission is one that is stored.
type Mission struct {
	store Store
	id    string
	// imported is set while the mission has no journal on disk.
	imported *imported
}

func (m Mission) file(name string) string {
	return filepath.Join(m.store.Dir, ".palabre", "missions", m.id, name)
}

// JournalPath is where the mission itself is.
func (m Mission) JournalPath() string { return m.file("journal.jsonl") }

// ExportPath is where the Markdown record is.
func (m Mission) ExportPath() string { return m.file(m.id + ".mission.md") }

// Live reports whether a process is taking a step.
func (m Mission) Live() bool { return journal.Live(m.JournalPath()) }

// Start stores a new mission, and sends nothing. It sets the session's ID.
func (s Store) Start(ctx context.Context, mode *engine.Mode, opts engine.Options) (Mission, *engine.Plan, error) {
	m := Mission{store: s, id: newID()}
	opts.Session.ID = m.id
	plan, err := mode.Plan(opts)
	if err != nil {
		return m, nil, AsError(err, InvalidArguments)
	}
	draft := new(journal.Journal)
	report, err := plan.Run(ctx, draft, engine.Host{Now: s.Now})
	if err == nil {
		err = checkShape(report)
	}
	if err != nil {
		return m, nil, refuse(InvalidArguments, "mode %q cannot be a mission: %v; start from a copy, with `palabre modes new NAME --from mission`", mode.Name(), err)
	}
	if err := errors.Join(fsutil.MakePrivateFolder(filepath.Dir(m.file(""))), os.Mkdir(m.file(""), 0o700)); err != nil {
		return m, nil, err
	}
	return m, plan, m.storeJournal(draft)
}

// checkShape returns nil when a run that has just begun is one that the commands can drive.
func checkShape(report *engine.Report) error {
	if report.Gate == nil {
		return errors.New("it does not begin by waiting for a step")
	}
	state, err := stateOf(report, time.Time{})
	if err == nil {
		_, err = schemas.Marshal(state)
	}
	if violation, ok := errors.AsType[*schemas.ViolationError](err); ok {
		return fmt.Errorf("its view is not a mission's state: %w", violation.Err)
	}
	return err
}

// storeJournal stores a journal that was made in memory. The write is atomic, and never replaces a journal.
func (m Mission) storeJournal(draft *journal.Journal) error {
	var lines bytes.Buffer
	for _, record := range draft.Records() {
		if err := json.NewEncoder(&lines).Encode(record); err != nil {
			return err
		}
	}
	if err := atomicfile.Create(m.JournalPath(), lines.Bytes(), 0o600); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// newID returns a random UUID.
func newID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // documented never to fail
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Find returns the mission that ref names: by its id, by the start of that, or as the last.
func (s Store) Find(ctx context.Context, ref string) (Mission, error) {
	id, err := s.resolve(strings.ToLower(ref))
	m := Mission{store: s, id: id}
	switch {
	case err != nil:
		return m, AsError(err, InvalidArguments)
	case id == "":
		return m, refuse(InvalidArguments, "%q is not the UUID that `mission start` printed, nor the start of one", ref)
	}
	_, err = os.Stat(m.JournalPath())
	if errors.Is(err, fs.ErrNotExist) {
		m.imported, err = m.importState(ctx)
	} else if err == nil {
		err = m.followStopFile()
	}
	if err == nil {
		_, _, err = m.inspect()
	}
	return m, err
}

// State returns the mission as it is now.
func (m Mission) State() (State, error) {
	state, _, err := m.inspect()
	return state, err
}

func (m Mission) readJournal() (*journal.Journal, error) {
	if m.imported != nil {
		return m.imported.journal, nil
	}
	return journal.Read(m.JournalPath())
}

func (m Mission) inspect() (State, *engine.Report, error) {
	j, err := m.readJournal()
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return State{}, nil, err
	}
	var report *engine.Report
	if err == nil {
		report, err = engine.Inspect(j, m.store.Now())
	}
	var state State
	if err == nil {
		var stoppedAt time.Time
		if stop := journal.Stopped(m.JournalPath()); stop != nil {
			stoppedAt = stop.At
		}
		state, err = stateOf(report, stoppedAt)
	}
	if err != nil {
		return State{}, nil, refuse(InvalidState, "mission %s cannot be opened: %v", m.id, err)
	}
	return state, report, m.checkOwn(state)
}

// checkOwn refuses a copy, which would have a budget of its own for the same conversation.
func (m Mission) checkOwn(state State) error {
	here, hereErr := os.Stat(m.store.Dir)
	there, thereErr := os.Stat(state.Workspace)
	if hereErr != nil || thereErr != nil || !os.SameFile(here, there) || state.ID != m.id {
		return refuse(InvalidState, "this is a copy of mission %s, which belongs to %s; use it there, or start another", state.ID, state.Workspace)
	}
	return nil
}

// Save writes state.json, stop.json and the export. A step and a stop can both be saving,
// so each goes on until what it wrote is still what the journal says.
func (m Mission) Save() error {
	for written := []byte(nil); ; {
		state, report, err := m.inspect()
		if err != nil {
			return err
		}
		data, err := schemas.Marshal(state)
		if err != nil || bytes.Equal(data, written) {
			return err
		}
		err = errors.Join(
			atomicfile.ReplaceUnsynced(m.file(stateFile), append(data, '\n'), 0o600),
			atomicfile.ReplaceUnsynced(m.ExportPath(), []byte(report.Markdown), 0o600),
			m.writeStopFile())
		if err != nil {
			return err
		}
		written = data
	}
}

const stateFile = "state.json"
