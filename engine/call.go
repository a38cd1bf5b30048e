package engine

import (
	"cmp"
	"context"

	"palabre/engine/internal/eval"
)

func (f *frame) call(ctx context.Context) (map[string]any, error) {
	inputs, seats, err := f.fillCallee()
	if err != nil {
		return nil, err
	}
	callee := f.phase.Call.Mode
	inner := f.newFrame(callee, inputs, seats, f.calleeRoles())
	if f.voices != nil {
		f.voices.addSeats(callee, seats)
	}
	inner.caller, inner.prefix = f, f.key.Phase+"/"
	if callee.Owner != nil && callee.Input(Subject) == nil {
		inner.setSession("topic", f.topic()) // for the file's parts, such as brief
	}
	if err := inner.interpret(ctx); err != nil {
		return nil, err
	}
	return map[string]any{"outcome": inner.phase.Name, "success": inner.phase.End.Success, "result": inner.result}, nil
}

func (f *frame) fillCallee() (inputs values, seats seating, err error) {
	opts, err := f.calleeOptions()
	if err != nil {
		return nil, seats, err
	}
	inputs, err = fillInputs(f.phase.Call.Mode, opts)
	if err == nil {
		seats, err = fillSeats(f.phase.Call.Mode, inputs, f.calleeRoles(), opts)
	}
	if err != nil {
		return nil, seats, &eval.Error{Pos: f.phase.Call.Pos, Message: err.Error()}
	}
	return inputs, seats, nil
}

func (f *frame) calleeRoles() roles { return f.plan.header.Roles.in(f.phase.Call.Mode, f.roles) }

// calleeOptions gives the callee what `with` names, and the caller's seats of the same names.
func (f *frame) calleeOptions() (Options, error) {
	callee := f.phase.Call.Mode
	opts := Options{Inputs: map[string]any{}, Seats: map[string][]Pick{}, Agents: f.plan.header.Agents}
	for name, value := range f.roles.seatValues(f.mode, f.seats) {
		if callee.Seat(name) != nil {
			opts.Seats[name] = picksOf(value)
		}
	}
	given, err := f.evaluate(f.phase.Call.With)
	for name, value := range given {
		sample := value
		if items, _ := value.([]any); len(items) > 0 {
			sample = items[0]
		}
		if _, isAgent := agentOf(sample); callee.Seat(name) != nil && (isAgent || callee.Input(name) == nil) {
			opts.Seats[name] = picksOf(value)
		} else {
			opts.Inputs[name] = value
		}
	}
	// The callee's seat says what its agent is there for.
	for name, picks := range opts.Seats {
		for i := range picks {
			picks[i].Role = cmp.Or(callee.Seat(name).Role, picks[i].Role)
		}
	}
	return opts, err
}
