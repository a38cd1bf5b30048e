package check

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/types"
)

// A fact is what is known of one value. It is never changed once built, and a nil fact allows anything.
type fact struct {
	// among lists the values that it can have, when listed is set; except lists those that it cannot.
	listed        bool
	among, except []any
	// within bounds it when it is a number.
	within *types.Range
}

var notNil = &fact{except: []any{nil}}

func oneOf(values ...any) *fact { return &fact{listed: true, among: values} }

func between(low, high float64) *fact {
	return &fact{except: notNil.except, within: &types.Range{Low: low, High: high}}
}

// factOf returns what a type says of its values.
func factOf(t *types.Type) *fact {
	f := &fact{within: t.Range, listed: t.Kind == types.Bool || t.Enum != nil}
	if t.Kind == types.Bool && t.Enum == nil {
		f.among = []any{true, false}
	}
	for _, value := range t.Enum {
		f.among = append(f.among, types.Comparable(value))
	}
	if t.Nullable {
		f.among = append(f.among, nil)
	}
	return f
}

func (f *fact) allows(value any) bool {
	if f == nil {
		return true
	}
	n, isNumber := value.(float64)
	return (!f.listed || slices.Contains(f.among, value)) && !slices.Contains(f.except, value) && (!isNumber || f.within.Holds(n))
}

func (f *fact) impossible() bool {
	if f.listed {
		return !slices.ContainsFunc(f.among, f.allows)
	}
	if f.within == nil || f.allows(nil) {
		return false
	}
	low, high := f.within.Low, f.within.High
	return low > high || low == high && !f.allows(low)
}

// and returns what is known when both hold.
func (f *fact) and(g *fact) *fact {
	if f == nil || f == g {
		return g
	}
	both := &fact{listed: f.listed || g.listed, among: f.among, except: slices.Clip(f.except), within: f.within}
	if g.listed {
		both.among = where(g.among, f.allows)
	}
	both.except = append(both.except, where(g.except, func(value any) bool { return !slices.Contains(f.except, value) })...)
	if f.within == nil {
		both.within = g.within
	} else if g.within != nil {
		both.within = &types.Range{Low: max(f.within.Low, g.within.Low), High: min(f.within.High, g.within.High)}
	}
	return both
}

// or returns what is known when one of the two holds. It is f itself when g adds no possibility.
func (f *fact) or(g *fact) *fact {
	if f == g {
		return f
	}
	neither := func(value any) bool { return !f.allows(value) && !g.allows(value) }
	either := &fact{listed: f.listed && g.listed, except: where(f.except, neither)}
	if either.listed {
		either.among = append(slices.Clip(f.among), where(g.among, func(value any) bool { return !slices.Contains(f.among, value) })...)
	}
	if f.within != nil && g.within != nil {
		either.within = &types.Range{Low: min(f.within.Low, g.within.Low), High: max(f.within.High, g.within.High)}
	}
	sameValues := either.listed == f.listed && (!f.listed || len(either.among) == len(f.among))
	sameRange := f.within == nil || either.within != nil && *either.within == *f.within
	if sameValues && sameRange && len(either.except) == len(f.except) {
		return f
	}
	for _, value := range append([]any{nil}, g.except...) {
		if neither(value) && !slices.Contains(either.except, value) {
			either.except = append(either.except, value)
		}
	}
	return either
}

func where(values []any, keep func(any) bool) (kept []any) {
	for _, value := range values {
		if keep(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// above and below are the facts of `x > n` and `x < n`.
func above(n float64, whole bool) *fact {
	if whole {
		return between(math.Floor(n)+1, math.Inf(1))
	}
	return between(math.Nextafter(n, math.Inf(1)), math.Inf(1))
}

func below(n float64, whole bool) *fact { return between(math.Inf(-1), -above(-n, whole).within.Low) }

// facts are keyed by the text of a value, such as "phases.draft". A set is never changed once built.
type facts map[string]*fact

// leftPrefix starts the key of the fact that the run has entered and left a phase, whether or not it succeeded.
const leftPrefix = "left "

// present reports whether the value is known not to be nil.
func (fs facts) present(key string) bool { return !fs[key].allows(nil) }

func (fs facts) and(more facts) facts {
	if len(fs) < len(more) {
		fs, more = more, fs
	}
	if len(more) == 0 {
		return fs
	}
	all := maps.Clone(fs)
	for key, f := range more {
		all[key] = all[key].and(f)
	}
	return all
}

func (fs facts) or(other facts) facts {
	shared := make(facts, min(len(fs), len(other)))
	for key, f := range fs {
		if g := other[key]; g != nil {
			shared[key] = f.or(g)
		}
	}
	return shared
}

// without drops the facts whose key is picked.
func (fs facts) without(picked func(key string) bool) facts {
	for key := range fs {
		if picked(key) {
			kept := maps.Clone(fs)
			maps.DeleteFunc(kept, func(key string, _ *fact) bool { return picked(key) })
			return kept
		}
	}
	return fs
}

// forget drops all that depends on a value.
func (fs facts) forget(path string) facts {
	return fs.without(func(key string) bool { return mentions(key, path) })
}

func mentions(key, path string) bool {
	for {
		before, after, found := strings.Cut(key, path)
		if !found {
			return false
		}
		startsPath := before == "" || !isNameByte(before[len(before)-1]) && before[len(before)-1] != '.'
		endsName := after == "" || !isNameByte(after[0])
		if startsPath && endsName {
			return true
		}
		key = key[len(before)+1:]
	}
}

func isNameByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// isVolatile reports whether a value can change in a way that no phase declares.
func isVolatile(key string) bool {
	return slices.ContainsFunc([]string{"transcript", "programs", "workspace", "usage", "session.now", "session.nowMs", "session.topic", "defs", "parts"},
		func(name string) bool { return mentions(key, name) })
}

// fixedForRun reports whether a value is the same throughout a run.
func fixedForRun(key string) bool {
	return !strings.HasPrefix(key, leftPrefix) &&
		!slices.ContainsFunc([]string{"phases", "visits", "vars", "session"}, func(name string) bool { return mentions(key, name) }) && !isVolatile(key)
}

// pathOf spells a value the same way whether or not it was reached with ?.
func pathOf(node ast.Node) string {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value
	case *ast.ChainNode:
		return pathOf(n.Node)
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); ok {
			return pathOf(n.Node) + "." + name.Value
		}
		return pathOf(n.Node) + "[" + n.Property.String() + "]"
	}
	return node.String()
}

// narrowed returns the type that a value has, given the facts.
func (fs facts) narrowed(t *types.Type, path string) *types.Type {
	if t.Nullable && fs.present(path) {
		t = t.NotNil()
	}
	possible := slices.DeleteFunc(slices.Clone(t.Variants), func(variant *types.Type) bool {
		for name, field := range variant.Fields {
			if known := fs[path+"."+name]; known != nil && known.and(factOf(field)).impossible() {
				return true
			}
		}
		return false
	})
	if len(possible) == 0 || len(possible) == len(t.Variants) {
		return t
	}
	// The other variants' fields stay, as nil: reading one is not a typo.
	chosen := *t
	chosen.Fields, chosen.Variants = maps.Clone(t.Fields), possible
	for name, field := range types.OneOf(possible).Fields {
		chosen.Fields[name] = field
		if field.Enum != nil && t.Fields[name].Enum != nil {
			declared := *field
			declared.Enum = t.Fields[name].Enum
			chosen.Fields[name] = &declared
		}
	}
	return &chosen
}
