package mission

import (
	"context"
	"errors"

	"palabre/engine"
	"palabre/engine/journal"
	"palabre/engine/relay"
)

// stepCommand is the command of the mode's wait that takes a step.
const stepCommand = "step"

var (
	errEnded    = &Error{Stopped, "The mission has ended; start another one."}
	errCutShort = &Error{Uncertain, "The last step was cut short, and its message may have arrived; read the conversation, then start another mission."}
)

// An Outcome is what one step did.
type Outcome struct {
	// Relay is the result of its last message, or nil if it sent none.
	Relay *relay.Result
	// Failure is set when the run stopped short of its next wait.
	Failure *engine.Failure
}

// Step gives the mode one step command with those fields, and runs it until it waits again.
// hostFor gives the effects, for the plan that the mission was started with.
func (m *Mission) Step(ctx context.Context, fields map[string]any, hostFor func(*engine.Plan) (engine.Host, error)) (Outcome, error) {
	if err := m.adoptForStep(); err != nil {
		return Outcome{}, err
	}
	j, err := journal.Open(m.JournalPath())
	if errors.Is(err, journal.ErrBusy) {
		return Outcome{}, refuse(Busy, "a step of this mission is under way; wait for it, or cancel it with `palabre mission stop %s`", m.id)
	} else if err != nil {
		return Outcome{}, err
	}
	defer j.Close()
	before, err := engine.Inspect(j, m.store.Now())
	if err != nil {
		return Outcome{}, AsError(err, InvalidState)
	}
	// Resuming anywhere but at a wait would send the message of an earlier command.
	switch {
	case before.Gate != nil:
	case before.Status == journal.Completed || journal.Stopped(j.Path()) != nil:
		return Outcome{}, errEnded
	default:
		return Outcome{}, errCutShort
	}
	host, err := hostFor(before.Plan)
	if err != nil {
		return Outcome{}, err
	}

	var outcome Outcome
	var refusal *engine.Refusal
	given, send := false, host.Relay
	host.Now = m.store.Now
	host.Wait = func(_ context.Context, gate *engine.Gate) (engine.Command, error) {
		refusal = gate.Refused
		if given {
			return engine.Command{}, engine.ErrSuspend
		}
		given = true
		return engine.Command{Name: stepCommand, Fields: fields}, nil
	}
	host.Relay = func(ctx context.Context, req engine.RelayRequest) relay.Result {
		_ = m.Save() // to show the reservation; the caller saves again, and reports a failure then
		outcome.Relay = new(send(ctx, req))
		return *outcome.Relay
	}
	after, err := before.Plan.Run(ctx, j, host)
	switch {
	case err != nil:
		return Outcome{}, AsError(err, InvalidState)
	case refusal != nil:
		return Outcome{}, &Error{Kind: refusal.Kind, Message: refusal.Message}
	}
	outcome.Failure = after.Failure
	return outcome, nil
}

// adoptForStep leaves an imported mission as it is when it is stopped, or when Palabre may still be in its step.
func (m *Mission) adoptForStep() error {
	if m.imported == nil {
		return nil
	}
	switch state, err := m.State(); {
	case err != nil:
		return err
	case state.Status == Stopped:
		return errEnded
	case state.Status == running:
		return errCutShort
	}
	return m.adopt()
}
