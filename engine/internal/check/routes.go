package check

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
)

// checkRoutes reports a missing fallback, and routes that an earlier one always takes first.
func (c *checker) checkRoutes(ph *spec.Phase) {
	if len(ph.Next) == 0 || ph.Damaged {
		return
	}
	if !slices.ContainsFunc(ph.Next, func(r spec.Route) bool { return r.When == nil }) {
		c.Errorf(ph.Next[len(ph.Next)-1].When.Pos(), source.RuleNoFallback,
			"when no guard holds, phase %q has nowhere to go; end next with a route that has no when", ph.Name)
	}
	if ph.Wait != nil && !slices.ContainsFunc(ph.Wait, func(c *spec.Command) bool { return c.To.Name == "" }) {
		c.Errorf(ph.Next[0].To.Pos, source.RuleShadowedRoute, "every command has its own `to`, so next is never taken; remove it")
	}
	for i, route := range ph.Next {
		at, guard := route.To.Pos, ast.Node(&ast.BoolNode{Value: true})
		if route.When != nil {
			at, guard = route.When.Pos(), route.When.Tree
		}
		for _, earlier := range ph.Next[:i] {
			if earlier.When == nil || guard != nil && earlier.When.Tree != nil && implies(guard, earlier.When.Tree) {
				c.Errorf(at, source.RuleShadowedRoute, "this route is never taken, since the route to %q on line %d always matches first; reorder them or remove one",
					earlier.To.Name, earlier.To.Pos.Line)
				break
			}
		}
	}
}

// implies reports whether b surely holds when a does.
func implies(a, b ast.Node) bool {
	if constant, ok := b.(*ast.BoolNode); ok {
		return constant.Value
	}
	left, _ := a.(*ast.BinaryNode)
	right, _ := b.(*ast.BinaryNode)
	switch {
	case right != nil && isAnd(right):
		return implies(a, right.Left) && implies(a, right.Right)
	case left != nil && isOr(left):
		return implies(left.Left, b) && implies(left.Right, b)
	case left != nil && isAnd(left):
		return implies(left.Left, b) || implies(left.Right, b)
	case right != nil && isOr(right):
		return implies(a, right.Left) || implies(a, right.Right)
	}
	return a.String() == b.String() || left != nil && right != nil && comparisonImplies(left, right)
}

func isAnd(n *ast.BinaryNode) bool { return n.Operator == "&&" || n.Operator == "and" }
func isOr(n *ast.BinaryNode) bool  { return n.Operator == "||" || n.Operator == "or" }

// comparisonImplies handles two tests of one value, such as `n > 8` and `n >= 5`.
func comparisonImplies(a, b *ast.BinaryNode) bool {
	if a.Left.String() != b.Left.String() {
		return false
	}
	if list, ok := b.Right.(*ast.ArrayNode); ok && a.Operator == "==" && b.Operator == "in" {
		return slices.ContainsFunc(list.Nodes, func(item ast.Node) bool { return item.String() == a.Right.String() })
	}
	x, xKnown := constantNumber(a.Right)
	y, yKnown := constantNumber(b.Right)
	if !xKnown || !yKnown {
		return false
	}
	above := a.Operator == ">" || a.Operator == ">=" || a.Operator == "=="
	below := a.Operator == "<" || a.Operator == "<=" || a.Operator == "=="
	switch b.Operator {
	case ">":
		return above && x > y
	case ">=":
		return above && x >= y
	case "<":
		return below && x < y
	case "<=":
		return below && x <= y
	}
	return false
}

func constantNumber(node ast.Node) (float64, bool) {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return float64(n.Value), true
	case *ast.FloatNode:
		return n.Value, true
	case *ast.UnaryNode:
		value, ok := constantNumber(n.Node)
		return -value, ok && n.Operator == "-"
	}
	return 0, false
}
