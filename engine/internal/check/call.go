package check

import (
	"fmt"
	"slices"

	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/types"
	"palabre/engine/text"
)

// checkCall proves that `with`, and the caller's seats of the same names, give the callee all it needs.
func (c *checker) checkCall(s scope) {
	call := s.phase.Call
	callee, inputs, seats := call.Mode, map[string]bool{}, map[string]bool{}
	for _, given := range call.With {
		got := c.expression(given.Value, s)
		if callee == nil {
			continue
		}
		var want *types.Type
		in, seat := callee.Input(given.Name), callee.Seat(given.Name)
		switch {
		case seat != nil && (in == nil || got.Name == agentType.Name || got.Item().Name == agentType.Name):
			want, seats[seat.Name] = seatType(seat), true
		case in != nil:
			want, inputs[in.Name] = in.Schema.Type, true
		default:
			known := append(spec.Names(callee.Inputs), spec.Names(callee.Seats)...)
			c.Errorf(given.Pos, source.RuleBadCall, "mode %q has no input or seat %q; %s", callee.Name, given.Name, text.Hint(given.Name, known))
			inputs[text.Closest(given.Name, known)], seats[text.Closest(given.Name, known)] = true, true
			continue
		}
		if misfit := types.Fit(got, want); misfit != nil {
			c.reportMisfit(misfit, source.RuleBadCall, given.Value.Pos(), fmt.Sprintf("%q of mode %q", given.Name, callee.Name))
		} else if got.Literal && inputs[given.Name] && in.Schema.Compiled != nil && len(got.Enum) == 1 {
			if problems := in.Schema.Compiled.Check(got.Enum[0]); problems != nil {
				c.Errorf(given.Value.Pos(), source.RuleBadCall, "%q of mode %q %v", given.Name, callee.Name, problems)
			}
		}
	}
	if callee == nil {
		return
	}
	for _, in := range callee.Inputs {
		if !in.HasDefault && !inputs[in.Name] {
			c.Errorf(call.Pos, source.RuleBadCall, "mode %q needs the input %q; give it under with", callee.Name, in.Name)
		}
	}
	filled := func(name string) bool { return seats[name] || c.mode.Seat(name) != nil }
	for _, seat := range callee.Seats {
		switch own := c.mode.Seat(seat.Name); {
		case seats[seat.Name]:
		case own != nil && own.List && !seat.List:
			c.Errorf(call.Pos, source.RuleBadCall, "seat %q holds a list here and one agent in mode %q; fill it under with", seat.Name, callee.Name)
		case own == nil && !seat.Optional && seat.Min > 0 && seat.Default == nil && seat.When == nil && !slices.ContainsFunc(seat.Members, filled):
			c.Errorf(call.Pos, source.RuleBadCall, "mode %q needs an agent in seat %q; fill it under with, or declare a seat of that name", callee.Name, seat.Name)
		}
	}
}
