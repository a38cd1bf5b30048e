package eval

import (
	"errors"

	"github.com/expr-lang/expr/builtin"

	"palabre/engine/internal/jsonval"
)

// A loop that adds to a list, with `concat(vars.list, [item])`, would copy and check the whole list at each visit.
// So the list that is being assigned grows in place, and only its new items are copied.

// Reassign is Value for the next value of a variable, whose size it keeps up to date. When the value is the old list
// with items added, kept counts the old items, which are shared and not copied. Nobody else may append to that list.
func (env *Env) Reassign(e *Expr, old any, size *jsonval.Size) (value any, kept int, err error) {
	oldItems, _ := old.([]any)
	if *size == (jsonval.Size{}) {
		oldItems = nil // a default, which all runs of the mode share
	}
	env.growable, env.grown = oldItems, oldItems
	defer func() { env.growable, env.grown = nil, nil }()
	if value, err = env.run(e); err != nil {
		return nil, 0, err
	}
	if items, _ := value.([]any); sameList(items, env.grown) || sameList(items, oldItems) {
		kept = len(oldItems)
		for i := kept; i < len(items) && err == nil; i++ {
			items[i], err = size.Normalize(items[i])
		}
	} else {
		*size = jsonval.Size{}
		value, err = size.Normalize(value)
	}
	if err != nil {
		return nil, 0, e.Errorf("%v", err)
	}
	return value, kept, nil
}

func sameList(a, b []any) bool { return len(a) > 0 && len(a) == len(b) && &a[0] == &b[0] }

// concat is expr's function of that name, but it appends in place to the list that Reassign offers, once.
func (env *Env) concat(lists []any) (any, error) {
	var inPlace bool
	if len(lists) > 1 {
		first, _ := lists[0].([]any)
		inPlace = sameList(first, env.growable)
	}
	if inPlace {
		lists = lists[1:]
	}
	joined, count, err := builtin.Builtins[builtin.Index["concat"]].Safe(maxAllocations, lists...)
	env.joined += count
	switch {
	case err != nil:
		return nil, err
	case env.joined >= maxAllocations:
		return nil, errors.New(memoryBudgetExceeded)
	case !inPlace:
		return joined, nil
	}
	env.grown = append(env.growable, joined.([]any)...) //nolint:gocritic // the spare room of the old list is the point
	env.growable = nil
	return env.grown, nil
}
