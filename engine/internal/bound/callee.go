package bound

import (
	"palabre/engine/internal/eval"
	"palabre/engine/internal/spec"
)

// A callee is a called mode, with what is known of its inputs and of its seats, as JSON.
type callee struct {
	mode  *spec.Mode
	known string
}

func (s *sizer) callee(ph *spec.Phase) (callee, sizer) {
	call, inputs, seats, seated := ph.Call, map[string]any{}, map[string]int{}, map[string][]string{}
	for _, in := range call.Mode.Inputs {
		inputs[in.Name] = in.Default
	}
	for _, seat := range call.Mode.Seats {
		if own := s.mode.Seat(seat.Name); own != nil {
			seats[seat.Name], seated[seat.Name] = s.seatSize(own), s.occupants(own.Name)
		}
	}
	for _, given := range call.With {
		seat := call.Mode.Seat(given.Name)
		// A name that is a seat too may be meant for either.
		if value, known := s.constant(given.Value); known && seat == nil {
			inputs[given.Name] = value
		} else {
			delete(inputs, given.Name)
		}
		delete(seats, given.Name)
		if seat != nil {
			seated[given.Name] = s.agentsOf(given.Value, ph.Each)
		}
		if seat != nil && seat.List && call.Mode.Input(given.Name) == nil {
			seats[given.Name] = s.length(given.Value.Tree, nil)
		}
	}
	env := eval.NewEnv(call.Mode.Library, "en")
	env.Set("inputs", inputs)
	return callee{call.Mode, eval.Text([]any{inputs, seats, seated})}, sizer{mode: call.Mode, env: env, given: seats, seated: seated}
}

// seatSize bounds the agents in a seat.
func (s *sizer) seatSize(seat *spec.Seat) int {
	if agents, isList := s.env.Member("seats", seat.Name).([]any); isList {
		return len(agents)
	}
	// A default or a member can fill what the caller has left empty.
	if size, known := s.given[seat.Name]; known && seat.Default == nil && seat.Members == nil {
		return min(size, seat.Max)
	}
	return seat.Max
}

func (s *sizer) forItem(item any, index int) *sizer {
	return &sizer{mode: s.mode, env: s.env.WithItem(item, index), given: s.given, seated: s.seated}
}
