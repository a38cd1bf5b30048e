package check

import (
	"math"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"palabre/engine/internal/types"
)

// either returns the type of a choice between two nodes, each in its own scope.
func (c *checker) either(first ast.Node, inFirst scope, second ast.Node, inSecond scope) *types.Type {
	a, b := c.named(first, c.typeOf(first, inFirst)), c.named(second, c.typeOf(second, inSecond))
	switch {
	// Nothing is reported of a side that is never taken, so its unknown type must not excuse the other side.
	case inFirst.unreached && !inSecond.unreached && a.Unchecked():
		return b.AsLenient()
	case inSecond.unreached && !inFirst.unreached && b.Unchecked():
		return a.AsLenient()
	case inFirst.unreached && !inSecond.unreached:
		a = a.NotNil().WithBounds(types.NoNumber)
	case inSecond.unreached && !inFirst.unreached:
		b = b.NotNil().WithBounds(types.NoNumber)
	}
	return types.Either(c.comparedLike(a, b, inFirst), c.comparedLike(b, a, inSecond))
}

// comparedLike compares a number with the lengths that another is below, so that a choice between the two still is.
func (c *checker) comparedLike(t, other *types.Type, s scope) *types.Type {
	if c.quick || t.Kind != types.Int || other.Kind != types.Int {
		return t
	}
	if math.IsInf(t.Bounds().High, 1) {
		return t
	}
	lengths := types.Bounds{AtMost: where(other.Bounds().AtMost, types.Term.IsLength)}
	return t.WithBounds(t.Bounds().Against(lengths, func(term types.Term) types.Bounds { return c.boundsAt(term.Key, s) }))
}

// boundsAt returns those of the number that a key spells.
func (c *checker) boundsAt(key string, s scope) types.Bounds {
	node, parsed := c.nodes[key]
	if !parsed {
		if tree, err := parser.Parse(key); err == nil {
			node = tree.Node
		}
		c.nodes[key] = node
	}
	// A key's own expression may lead back to it.
	if node == nil || c.readingKey {
		return s.facts[key].bounds()
	}
	c.readingKey = true
	defer func() { c.readingKey = false }()
	return c.quietly(node, s).Bounds()
}

// fallback checks `a ?? b`.
func (c *checker) fallback(n *ast.BinaryNode, s scope) *types.Type {
	whenNil := s.knowing(c.whenNil(n.Left))
	left, right := c.named(n.Left, c.typeOf(n.Left, s)), c.typeOf(n.Right, whenNil)
	if left.Kind == types.Nil {
		return right
	}
	either := types.Either(left.NotNil(), c.comparedLike(right, left, whenNil))
	// A group that is missing is an empty list, and yet ?? takes it for nil.
	if !left.Nullable && left.Known() && (left.Kind != types.List || left.Bounds().Low > 0) {
		if either.Kind != left.Kind {
			return left.AsLenient()
		}
		return either.NotNil().WithBounds(left.Bounds())
	}
	if empty, ok := n.Right.(*ast.ArrayNode); ok && len(empty.Nodes) == 0 && left.Nullable {
		return markFiltered(either)
	}
	return either
}
