package mission

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"palabre/engine"
	"palabre/engine/atomicfile"
	"palabre/engine/journal"
	"palabre/schemas"
)

//go:embed imported.yaml
var importedMode string

// An imported mission has only a state.json, as Palabre stores them. Its journal stays in memory
// until a command changes the mission, so that looking at one leaves it to Palabre.
type imported struct {
	original []byte
	journal  *journal.Journal
}

func (m Mission) importState(ctx context.Context) (*imported, error) {
	data, err := atomicfile.Read(m.file(stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, refuse(NotFound, "there is no mission %s in %s; run this in the folder where it was started", m.id, m.store.Dir)
	} else if err != nil {
		return nil, err
	}
	var state State
	var draft *journal.Journal
	if err = json.Unmarshal(data, &state); err == nil {
		err = checkStored(state)
	}
	if err == nil {
		state.Status, state.StopReason = m.importedStatus(state)
		draft, err = startFrom(context.WithoutCancel(ctx), state)
	}
	if err != nil {
		return nil, refuse(InvalidState, "%s is not a mission's state: %v", m.file(stateFile), err)
	}
	return &imported{original: data, journal: draft}, nil
}

func checkStored(state State) error {
	if state.CreatedAt == 0 || state.Deadline == 0 {
		return errors.New("it needs a createdAt and a deadline")
	}
	if state.Status != "" {
		state.Status = Uncertain // one that is not known here is no mistake
	}
	_, err := schemas.Marshal(state)
	if violation, ok := errors.AsType[*schemas.ViolationError](err); ok {
		return violation.Err
	}
	return err
}

// importedStatus is the stored one, unless stop.json overrides it or it is not safe to go by.
func (m Mission) importedStatus(state State) (status string, reason *string) {
	if reason, requested := m.readStopFile(); requested {
		return Stopped, &reason
	}
	idle := state.Status == "ready" || state.Status == "paused"
	switch {
	case idle && len(state.Steps) > 0 && state.Steps[len(state.Steps)-1].Result == nil:
		return Uncertain, new("interrupted")
	case !idle && !slices.Contains([]string{running, Uncertain, Stopped}, state.Status):
		return Uncertain, cmp.Or(state.StopReason, &state.Status)
	}
	return state.Status, state.StopReason
}

// startFrom returns the journal of a mission that is in that state, and waits for a step.
func startFrom(ctx context.Context, state State) (*journal.Journal, error) {
	const path = "(imported).yaml"
	mode, diagnostics := engine.Loader{Overlay: func(name string) (string, bool) { return importedMode, name == path }}.Mode(path)
	if mode == nil {
		return nil, fmt.Errorf("internal error: please report this bug:\n%s", diagnostics)
	}
	created := state.CreatedAt.time()
	plan, err := mode.Plan(engine.Options{
		Inputs: map[string]any{
			engine.Subject: state.Objective, "criteria": state.Criteria, "from": state.From, "to": state.To, "tasks": state.Tasks,
			"maxSteps": state.MaxSteps, "timeout": state.TimeoutSeconds,
			"maxDuration": int64(time.UnixMilli(state.Deadline).Sub(created).Round(time.Second).Seconds()),
			"deadline":    state.Deadline, "updatedAt": int64(state.UpdatedAt),
			"status": state.Status, "reason": state.StopReason, "steps": state.Steps, "unknownFields": state.unknown,
		},
		Session: engine.Session{ID: state.ID, StartedAt: created, Dir: state.Workspace, Config: state.Config, Language: state.Language},
	})
	if err != nil {
		return nil, err
	}
	draft := new(journal.Journal)
	report, err := plan.Run(ctx, draft, engine.Host{Now: state.UpdatedAt.time})
	if err == nil && report.Failure != nil {
		err = report.Failure
	}
	return draft, err
}

// adopt stores the journal of an imported mission, which is the only truth from then on.
func (m *Mission) adopt() error {
	if m.imported == nil {
		return nil
	}
	err := atomicfile.Replace(m.file("state.imported.json"), m.imported.original, 0o600)
	if err == nil {
		err = m.storeJournal(m.imported.journal)
	}
	if err == nil {
		m.imported = nil
	}
	return err
}
