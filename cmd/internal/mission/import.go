package mission

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"palabre/engine"
	"palabre/engine/atomicfile"
	"palabre/engine/journal"
	"palabre/engine/relay"
	"palabre/schemas"
)

// BuiltinMode is the path of the mode that missions have by default.
const BuiltinMode = engine.BuiltinPrefix + "mission.yaml"

// importState gives a journal to a mission that has only a state.json, as Palabre stored them.
func (m Mission) importState(ctx context.Context) error {
	data, err := atomicfile.Read(m.file(stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return refuse(NotFound, "there is no mission %s in %s; run this in the folder where it was started", m.id, m.store.Dir)
	} else if err != nil {
		return err
	}
	var state State
	var draft *journal.Journal
	if err = json.Unmarshal(data, &state); err == nil {
		_, err = schemas.Marshal(state)
	}
	if violation, ok := errors.AsType[*schemas.ViolationError](err); ok {
		err = violation.Err
	}
	if err == nil {
		draft, err = replaySteps(context.WithoutCancel(ctx), state)
	}
	if err != nil {
		return refuse(InvalidState, "%s is not a mission's state: %v", m.file(stateFile), err)
	}
	if err := m.checkOwn(state); err != nil {
		return err
	}
	// The original is kept, since the next save drops any field that is not known here.
	if err := errors.Join(atomicfile.Replace(m.file("state.imported.json"), data, 0o600), m.importStop(state)); err != nil {
		return err
	}
	return m.storeJournal(draft)
}

func (m Mission) importStop(state State) error {
	data, err := atomicfile.Read(m.file("stop.json"))
	if errors.Is(err, fs.ErrNotExist) && state.Status != Stopped {
		return nil
	}
	stop := struct{ Reason *string }{state.StopReason}
	_ = json.Unmarshal(data, &stop) // a request that cannot be read is still a request
	if stop.Reason == nil {
		stop.Reason = new(DefaultStopReason)
	}
	return journal.RequestStop(m.JournalPath(), *stop.Reason, time.UnixMilli(state.UpdatedAt))
}

// DefaultStopReason is that of a stop that gives none.
const DefaultStopReason = "owner-stop"

// replaySteps runs the built-in mode through the steps of state, at their own times and with their own results.
func replaySteps(ctx context.Context, state State) (*journal.Journal, error) {
	mode, diagnostics := engine.Loader{}.Mode(BuiltinMode)
	if mode == nil {
		return nil, errors.New(diagnostics.String())
	}
	now := time.UnixMilli(state.CreatedAt)
	plan, err := mode.Plan(engine.Options{
		Inputs: map[string]any{
			engine.Subject: state.Objective, "criteria": state.Criteria, "from": state.From, "to": state.To, "tasks": state.Tasks,
			"maxSteps": state.MaxSteps, "maxDuration": (state.Deadline - state.CreatedAt) / 1000, "timeout": state.TimeoutSeconds,
		},
		Session: engine.Session{ID: state.ID, StartedAt: now, Dir: state.Workspace, Config: state.Config, Language: state.Language},
	})
	if err != nil {
		return nil, err
	}
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	var step Step
	var refused error
	draft, left := new(journal.Journal), state.Steps
	_, err = plan.Run(ctx, draft, engine.Host{
		Now: func() time.Time { return now },
		Wait: func(_ context.Context, gate *engine.Gate) (engine.Command, error) {
			if gate.Refused != nil {
				refused = fmt.Errorf("step %d: %w", step.Number, gate.Refused)
			}
			if refused != nil || len(left) == 0 {
				return engine.Command{}, engine.ErrSuspend
			}
			step, left = left[0], left[1:]
			if step.Result == nil {
				interrupt()
			}
			now = time.UnixMilli(step.StartedAt)
			return engine.Command{Name: stepCommand, Fields: map[string]any{"message": step.Message, "task": step.Task, "pr": step.PR}}, nil
		},
		Relay: func(context.Context, engine.RelayRequest) relay.Result {
			now = time.UnixMilli(max(step.StartedAt, step.FinishedAt))
			return *step.Result
		},
	})
	return draft, errors.Join(err, refused)
}
