package source

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"gopkg.in/yaml.v3"
)

// A Kind is the shape of a Node.
type Kind int

// The shapes of YAML.
const (
	Scalar Kind = iota
	Map
	List
)

// A Node is a YAML value, with aliases and merge keys resolved.
type Node struct {
	Kind Kind
	Pos  Pos
	// Text is a scalar's text, and Value its meaning: nil, bool, int, float64 or string.
	Text  string
	Value any
	Items []*Node
	Pairs []Pair
	// Broken marks a value that has been reported already, and that later checks pass over.
	Broken bool

	style yaml.Style
	// verbatim marks a whole file taken as one scalar.
	verbatim bool
	places   atomic.Pointer[[]place]
}

// A Pair is an entry of a Map.
type Pair struct{ Key, Value *Node }

// Verbatim returns the whole file as one text scalar.
func Verbatim(f *File) *Node {
	return &Node{Pos: f.Start(), Text: f.Text, Value: f.Text, verbatim: true}
}

// Get returns the value of a key, or nil when n is not a Map that has it.
func (n *Node) Get(key string) *Node {
	if n != nil {
		for _, pair := range n.Pairs {
			if pair.Key.Text == key {
				return pair.Value
			}
		}
	}
	return nil
}

// WithPairs returns a Map at n's place that has these entries.
func (n *Node) WithPairs(pairs []Pair) *Node {
	return &Node{Kind: Map, Pos: n.Pos, Pairs: pairs, Broken: n.Broken}
}

// DropAnchors removes the keys that start with x-, which hold what aliases refer to. n may be nil.
func (n *Node) DropAnchors() {
	if n != nil {
		n.Pairs = slices.DeleteFunc(n.Pairs, func(pair Pair) bool { return strings.HasPrefix(pair.Key.Text, "x-") })
	}
}

// Follow walks a JSON pointer as far as it leads, and reports whether that is to its end.
func (n *Node) Follow(pointer string) (*Node, bool) {
	for _, step := range strings.Split(pointer, "/")[1:] {
		next := n.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Items) {
			next = n.Items[i]
		}
		if next == nil {
			return n, false
		}
		n = next
	}
	return n, true
}

// JSON returns n as nil, bool, int, float64, string, []any or map[string]any.
func (n *Node) JSON() any {
	switch n.Kind {
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.JSON()
		}
		return items
	case Map:
		fields := make(map[string]any, len(n.Pairs))
		for _, pair := range n.Pairs {
			fields[pair.Key.Text] = pair.Value.JSON()
		}
		return fields
	}
	return n.Value
}

// IsNull reports whether n is null or left empty.
func (n *Node) IsNull() bool { return n.Kind == Scalar && n.Value == nil }

// Style says how n was written.
func (n *Node) Style() yaml.Style { return n.style }

// Quoted reports whether n is a scalar between quotes.
func (n *Node) Quoted() bool { return n.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 }

func (n *Node) block() bool { return n.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (n *Node) plain() bool { return n.Kind == Scalar && !n.Quoted() && !n.block() && !n.verbatim }

// HasBroken reports whether n, or anything in it, has been reported already.
func (n *Node) HasBroken() bool {
	return n.Broken || slices.ContainsFunc(n.Items, (*Node).HasBroken) ||
		slices.ContainsFunc(n.Pairs, func(pair Pair) bool { return pair.Value.HasBroken() })
}
