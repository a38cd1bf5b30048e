package check

import (
	"maps"
	"sync"

	"palabre/engine/internal/diff"
	"palabre/engine/internal/types"
)

// A signature describes a function. For a parameter that is a closure, the kind is that of its result.
type signature struct {
	params   []types.Kind
	required int
	variadic bool
	// items is what the first argument's items must be when it is a list and there is no closure.
	items types.Kind
	// first is the type that the first argument must fit, where its kind does not say enough.
	first  *types.Type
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
	item := func(args []*types.Type) *types.Type { return args[0].Placed() }

	add(always(types.Boolean), 2, of(list, types.Bool), "all", "none", "any", "one")
	add(same, 2, of(list, types.Bool), "filter")
	add(func(args []*types.Type) *types.Type { return args[0].Item().OrNil() }, 2, of(list, types.Bool), "find", "findLast")
	add(always(types.Count.OrNil()), 2, of(list, types.Bool), "findIndex", "findLastIndex")
	add(always(types.Count), 1, of(list, types.Bool), "count")
	add(func(args []*types.Type) *types.Type {
		return &types.Type{Kind: list, Elem: args[1], Filtered: args[0].Filtered}
	}, 2, of(list, anything), "map")
	add(func(args []*types.Type) *types.Type { return types.MapOf(args[0]) }, 2, of(list, anything), "groupBy")
	add(same, 2, of(list, number|str, str), "sortBy")
	add(func(args []*types.Type) *types.Type { return args[1].Plain() }, 2, of(list, anything, anything), "reduce")
	add(func(args []*types.Type) *types.Type { return numberAmong(args[len(args)-1:]) }, 1, of(list, number), "sum")
	add(numberAmong, 1, of(number|list), "min", "max")
	add(func(args []*types.Type) *types.Type {
		if len(args) > 1 {
			return types.Real
		}
		return &types.Type{Kind: types.Float, Range: args[0].Item().Range}
	}, 1, of(number|list), "mean", "median")

	add(always(types.Count), 1, of(str|list|object), "len")
	add(item, 1, of(list), "first", "last")
	add(same, 1, of(list), "reverse", "uniq")
	add(same, 1, of(list, str), "sort")
	add(same, 2, of(list, integer), "take", "rotate")
	add(always(types.ListOf(types.ObjectOf(types.Fields{"name": types.Text, "score": types.Real, "place": types.Count}))), 1, of(list), "tally")
	add(joinAll, 1, of(list), "concat")
	add(flatten, 1, of(list), "flatten")
	add(func(args []*types.Type) *types.Type { return types.ListOf(flatten(args)) }, 2, of(list, integer), "pack")
	add(always(types.Text), 1, of(list, str), "join")
	add(func(args []*types.Type) *types.Type {
		if args[0].Kind == list {
			return args[0].Item().OrNil()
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
	add(always(types.Text), 1, of(anything), "string", "toJSON", "type", "fence", "cell", "readable")
	add(always(types.Text), 1, of(anything, integer), "prose")
	add(always(types.Unknown), 1, of(str), "fromJSON")
	add(always(agentType), 1, of(str), "agent")
	add(always(types.Text), 1, of(str), "sha256", "uri")
	add(always(types.Text), 1, of(object), "annotation")

	add(always(diffType()), 1, of(str), "parseDiff")
	add(always(types.Boolean), 2, of(str, str|list), "glob")
	add(always(types.Boolean), 1, of(str), "isSecret")
	add(always(types.ListOf(types.Text)), 2, of(list, str), "attributeGlobs")

	add(same, 1, of(number), "abs")
	add(always(types.Integer), 1, of(number), "ceil", "floor", "round")
	add(always(types.Real), 1, of(number), "log2")
	add(always(types.Integer), 1, of(number|str), "int")
	add(always(types.Real), 1, of(number|str), "float")
	add(always(types.Integer), 1, of(integer), "bitnot")
	add(always(types.Integer), 2, of(integer, integer), "bitand", "bitor", "bitxor", "bitnand", "bitshl", "bitshr", "bitushr")

	for name, items := range map[string]types.Kind{
		"join": str, "sort": number | str, "count": types.Bool, "sum": number, "min": number, "max": number, "mean": number, "median": number,
		"tally": list,
	} {
		sig := all[name]
		sig.items = items
		all[name] = sig
	}
	for name, first := range map[string]*types.Type{
		"annotation": types.ObjectOf(types.Fields{
			"level": types.EnumOf("error", "warning", "notice"), "message": types.Text,
			"title": types.Text.OrNil(), "file": types.Text.OrNil(), "line": types.Integer.OrNil(),
		}),
		"attributeGlobs": types.ListOf(&types.Type{Kind: object, Fields: types.Fields{"path": types.Text, "content": types.Text}, Elem: types.Unknown}),
	} {
		sig := all[name]
		sig.first = first
		all[name] = sig
	}
	for _, name := range []string{"min", "max", "mean", "median", "concat", "merge"} {
		sig := all[name]
		sig.variadic = true
		all[name] = sig
	}
	return all
})

func diffType() *types.Type {
	hunk := types.ObjectOf(types.Fields{
		"path": types.Text, "heading": types.Text, "start": types.Count, "end": types.Count, "size": types.Count, "text": types.Text,
	})
	file := types.ObjectOf(types.Fields{
		"path": types.Text, "oldPath": types.Text, "status": types.EnumOf(diff.Statuses...), "kind": types.EnumOf(diff.Kinds...),
		"heading": types.Text, "size": types.Count, "garbled": types.Boolean, "masked": types.Boolean, "miscounted": types.Boolean,
		"hunks": types.ListOf(hunk),
	})
	return types.ObjectOf(types.Fields{"files": types.ListOf(file), "error": types.Text})
}

// hasSize reports whether pack can measure a value of that type.
func hasSize(t *types.Type) bool {
	if size := t.Fields["size"]; size != nil {
		return size.Is(types.Int) && !size.Nullable
	}
	return t.Is(types.String) || t.Kind == types.Object && t.Elem != nil
}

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
		t = types.Either(t, arg)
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
		maps.Copy(merged.Fields, arg.Fields)
		if arg.Elem != nil || !arg.Known() {
			merged.Elem = types.Unknown
		}
	}
	// An agent with some of its fields replaced is still an agent.
	if same := types.ObjectOf(args[0].Fields); types.Fit(merged, same) == nil && merged.Elem == nil {
		merged.Name = args[0].Name
	}
	return merged
}
