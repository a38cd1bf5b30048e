package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/text"
)

// checkCall proves that `with`, and the caller's seats of the same names, give the callee all it needs.
func (c *checker) checkCall(call *spec.Call, s scope) {
	callee, inputs, seats := call.Mode, map[string]bool{}, map[string]bool{}
	for _, given := range call.With {
		if callee == nil {
			c.expression(given.Value, s)
			continue
		}
		in, seat, inner := callee.Input(given.Name), callee.Seat(given.Name), s
		if in != nil {
			inner.wanted = in.Schema.Type
		}
		got, what := c.expression(given.Value, inner), fmt.Sprintf("%q of mode %q", given.Name, callee.Name)
		switch {
		case seat != nil && (in == nil || got.Name == agentType.Name || got.Item().Name == agentType.Name):
			seats[seat.Name] = true
			fits := c.fit(given.Value, got, seatType(seat), source.RuleBadCall, what)
			list, isLiteral := given.Value.Tree.(*ast.ArrayNode)
			if fits && isLiteral && (len(list.Nodes) < seat.Min || len(list.Nodes) > seat.Max) {
				c.Errorf(given.Value.Pos(), source.RuleBadCall, "%s takes %s, not %d", what, seat.Capacity(), len(list.Nodes))
			}
		case in != nil:
			inputs[in.Name] = true
			c.fitSchema(given.Value, got, in.Schema, source.RuleBadCall, what)
		case callee.Unread == nil:
			known := append(spec.Names(callee.Inputs), spec.Names(callee.Seats)...)
			c.Errorf(given.Pos, source.RuleBadCall, "mode %q has no input or seat %q; %s", callee.Name, given.Name, text.Hint(given.Name, known))
			inputs[text.Closest(given.Name, known)], seats[text.Closest(given.Name, known)] = true, true
		}
	}
	if callee == nil || call.WithUnread {
		return
	}
	if callee.Budget != (spec.Budget{}) && cmp.Or(c.mode.Owner, c.mode).Budget == (spec.Budget{}) {
		c.Warnf(call.Pos, source.RuleBadCall, "the budget of mode %q does not count when it is called; give this mode a budget", callee.Name)
	}
	for _, in := range callee.Inputs {
		if !in.HasDefault && !inputs[in.Name] {
			c.Errorf(call.Pos, source.RuleBadCall, "mode %q needs the input %q; give it under with", callee.Name, in.Name)
		}
	}
	filled := func(name string) bool { return seats[name] || c.mode.Seat(name) != nil }
	for _, seat := range callee.Seats {
		required := !seat.Optional && seat.Min > 0 && seat.Default == nil && seat.When == nil
		switch own := c.mode.Seat(seat.Name); {
		case seats[seat.Name]:
		case own != nil && own.List && !seat.List:
			c.Errorf(call.Pos, source.RuleBadCall, "seat %q holds a list here and one agent in mode %q; fill it under with", seat.Name, callee.Name)
		case own != nil && (own.Max < seat.Min || own.Min > seat.Max) && !own.Optional:
			c.Errorf(call.Pos, source.RuleBadCall, "seat %q holds %s here and %s in mode %q; fill it under with", seat.Name, own.Capacity(), seat.Capacity(), callee.Name)
		case own == nil && required && !slices.ContainsFunc(seat.Members, filled):
			c.Errorf(call.Pos, source.RuleBadCall, "mode %q needs an agent in seat %q; fill it under with, or declare a seat of that name", callee.Name, seat.Name)
		}
	}
}
