package check

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/types"
	"palabre/engine/text"
)

// A signature describes a function. For a parameter that is a closure, the kind is that of its result.
type signature struct {
	params   []types.Kind
	required int
	variadic bool
	// items is what the first argument's items must be when it is a list and there is no closure.
	items  types.Kind
	result func(args []*types.Type) *types.Type
}

const anything = ^types.Kind(0)

var signatures = sync.OnceValue(func() map[string]signature {
	const (
		str, list, integer, number, object = types.String, types.List, types.Int, types.Number, types.Object
	)
	all := map[string]signature{}
	add := func(result func([]*types.Type) *types.Type, required int, params []types.Kind, names ...string) {
		for _, name := range names {
			all[name] = signature{params: params, required: required, result: result}
		}
	}
	of := func(kinds ...types.Kind) []types.Kind { return kinds }
	always := func(t *types.Type) func([]*types.Type) *types.Type {
		return func([]*types.Type) *types.Type { return t }
	}
	same := func(args []*types.Type) *types.Type { return args[0].Plain() }
	item := func(args []*types.Type) *types.Type { return args[0].Item() }

	add(always(types.Boolean), 2, of(list, types.Bool), "all", "none", "any", "one")
	add(same, 2, of(list, types.Bool), "filter")
	add(func(args []*types.Type) *types.Type { return args[0].Item().OrNil() }, 2, of(list, types.Bool), "find", "findLast")
	add(always(types.Integer), 2, of(list, types.Bool), "findIndex", "findLastIndex")
	add(always(types.Integer), 1, of(list, types.Bool), "count")
	add(func(args []*types.Type) *types.Type { return types.ListOf(args[1]) }, 2, of(list, anything), "map")
	add(func(args []*types.Type) *types.Type { return types.MapOf(args[0]) }, 2, of(list, anything), "groupBy")
	add(same, 2, of(list, number|str, str), "sortBy")
	add(func(args []*types.Type) *types.Type { return args[1].Plain() }, 2, of(list, anything, anything), "reduce")
	add(func(args []*types.Type) *types.Type { return numberAmong(args[len(args)-1:]) }, 1, of(list, number), "sum")
	add(numberAmong, 1, of(number|list), "min", "max")
	add(always(types.Real), 1, of(number|list), "mean", "median")

	add(always(types.Integer), 1, of(str|list|object), "len")
	add(item, 1, of(list), "first", "last")
	add(same, 1, of(list), "reverse", "uniq")
	add(same, 1, of(list, str), "sort")
	add(same, 2, of(list, integer), "take")
	add(joinAll, 1, of(list), "concat")
	add(flatten, 1, of(list), "flatten")
	add(always(types.Text), 1, of(list, str), "join")
	add(func(args []*types.Type) *types.Type {
		if args[0].Kind == list {
			return args[0].Elem.OrNil()
		}
		return args[0].Values().OrNil()
	}, 2, of(list|object, integer|str), "get")
	add(always(types.ListOf(types.Text)), 1, of(object), "keys")
	add(func(args []*types.Type) *types.Type { return types.ListOf(args[0].Values()) }, 1, of(object), "values")
	add(always(types.ListOf(types.ListOf(types.Unknown))), 1, of(object), "toPairs")
	add(always(types.MapOf(types.Unknown)), 1, of(list), "fromPairs")
	add(merge, 2, of(object), "merge")

	add(always(types.Text), 1, of(str, str), "trim", "trimPrefix", "trimSuffix")
	add(always(types.Text), 1, of(str), "upper", "lower", "toBase64", "fromBase64")
	add(always(types.ListOf(types.Text)), 2, of(str, str, integer), "split", "splitAfter")
	add(always(types.Text), 3, of(str, str, str, integer), "replace")
	add(always(types.Text), 2, of(str, integer), "repeat")
	add(always(types.Integer), 2, of(str, str), "indexOf", "lastIndexOf")
	add(always(types.Boolean), 2, of(str, str), "hasPrefix", "hasSuffix")
	add(always(types.Text), 1, of(anything), "string", "toJSON", "type", "fence", "cell")
	add(always(types.Unknown), 1, of(str), "fromJSON")
	add(always(agentType), 1, of(str), "agent")

	add(same, 1, of(number), "abs")
	add(always(types.Integer), 1, of(number), "ceil", "floor", "round")
	add(always(types.Real), 1, of(number), "log2")
	add(always(types.Integer), 1, of(number|str), "int")
	add(always(types.Real), 1, of(number|str), "float")
	add(always(types.Integer), 1, of(integer), "bitnot")
	add(always(types.Integer), 2, of(integer, integer), "bitand", "bitor", "bitxor", "bitnand", "bitshl", "bitshr", "bitushr")

	for name, items := range map[string]types.Kind{
		"join": str, "sort": number | str, "count": types.Bool, "sum": number, "min": number, "max": number, "mean": number, "median": number,
	} {
		sig := all[name]
		sig.items = items
		all[name] = sig
	}
	for _, name := range []string{"min", "max", "mean", "median", "concat", "merge"} {
		sig := all[name]
		sig.variadic = true
		all[name] = sig
	}
	return all
})

func numberAmong(args []*types.Type) *types.Type {
	t := types.Integer
	for _, arg := range args {
		if arg.Kind == types.List {
			arg = arg.Elem
		}
		t = types.Join(t, arg.NotNil())
	}
	return t
}

func joinAll(args []*types.Type) *types.Type {
	t := types.Nothing
	for _, arg := range args {
		t = types.Join(t, arg)
	}
	return t
}

func flatten(args []*types.Type) *types.Type {
	item := args[0].Item()
	for item.Kind == types.List {
		item = item.Elem
	}
	return types.ListOf(item)
}

func merge(args []*types.Type) *types.Type {
	merged := types.ObjectOf(types.Fields{})
	for _, arg := range args {
		if maps.Copy(merged.Fields, arg.Fields); arg.Elem != nil || !arg.Known() {
			merged.Elem = types.Unknown
		}
	}
	return merged
}

func (c *checker) call(n *ast.CallNode, s scope) *types.Type {
	if name, ok := n.Callee.(*ast.IdentifierNode); ok {
		return c.function(n, name.Value, n.Arguments, s)
	}
	c.Errorf(c.at(n, s), source.RuleUnknownName, "values have no methods; call a function, as in lower(text) or len(list)")
	return types.Unknown
}

func (c *checker) function(n ast.Node, name string, args []ast.Node, s scope) *types.Type {
	sig, known := signatures()[name]
	switch {
	case slices.Contains(eval.ClockFunctions, name):
		c.Errorf(c.at(n, s), source.RuleUnknownName, "%s() is not available, since a stored run must replay the same; use session.now or session.nowMs", name)
		return types.Unknown
	case !known:
		c.Errorf(c.at(n, s), source.RuleUnknownName, "there is no function %q; %s", name, text.Hint(name, slices.Sorted(maps.Keys(signatures()))))
		return types.Unknown
	case len(args) < sig.required:
		c.Errorf(c.at(n, s), source.RuleTypeMismatch, "%s takes at least %d argument(s), not %d", name, sig.required, len(args))
		return types.Unknown
	case len(args) > len(sig.params) && !sig.variadic:
		c.Errorf(c.at(n, s), source.RuleTypeMismatch, "%s takes at most %d argument(s), not %d", name, len(sig.params), len(args))
		return types.Unknown
	}
	given, closure := make([]*types.Type, len(args)), ast.Node(nil)
	for i, arg := range args {
		what, inner := fmt.Sprintf("argument %d of %s", i+1, name), s
		if predicate, ok := arg.(*ast.PredicateNode); ok {
			arg, closure, what = predicate.Node, predicate.Node, "the closure of "+name
			inner.item, inner.accumulator, inner.facts = given[0].Item(), types.Unknown, s.facts.without("#")
		}
		if kinds := sig.params[min(i, len(sig.params)-1)]; kinds == anything {
			given[i] = c.typeOf(arg, inner)
		} else {
			given[i] = c.operand(arg, inner, kinds, what)
		}
	}
	if item := given[0].Item(); sig.items != 0 && closure == nil && !item.Is(sig.items) {
		c.Errorf(c.start(args[0], s), source.RuleTypeMismatch, "%s needs each item to be %s, not %s; pick a field with map()", name, sig.items, item)
	}
	if name == "filter" && given[0].Kind == types.List {
		kept, _ := c.narrow(closure, s)
		return types.ListOf(refine(given[0].Elem, "#", kept))
	}
	return sig.result(given)
}

// refine takes nil out of the parts of t that the facts say are present.
func refine(t *types.Type, path string, known facts) *types.Type {
	if !known[path] {
		return t
	}
	refined := *t.NotNil()
	refined.Fields = maps.Clone(t.Fields)
	for name, field := range t.Fields {
		refined.Fields[name] = refine(field, path+"."+name, known)
	}
	return &refined
}
