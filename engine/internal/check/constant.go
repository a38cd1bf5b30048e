package check

import (
	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/types"
)

// constant returns the value of a literal, or of a list or an object of literals.
func constant(node ast.Node) (value any, ok bool) {
	switch n := node.(type) {
	case *ast.NilNode:
		return nil, true
	case *ast.BoolNode:
		return n.Value, true
	case *ast.IntegerNode:
		return n.Value, true
	case *ast.FloatNode:
		return n.Value, true
	case *ast.StringNode:
		return n.Value, true
	case *ast.UnaryNode:
		number, ok := constantNumber(n.Node)
		return -number, ok && n.Operator == "-"
	case *ast.ArrayNode:
		items := make([]any, len(n.Nodes))
		for i, item := range n.Nodes {
			items[i], ok = constant(item)
			if !ok {
				return nil, false
			}
		}
		return items, true
	case *ast.MapNode:
		fields := map[string]any{}
		for _, pair := range n.Pairs {
			key, named := pair.(*ast.PairNode).Key.(*ast.StringNode)
			value, ok = constant(pair.(*ast.PairNode).Value)
			if !ok || !named {
				return nil, false
			}
			fields[key.Value] = value
		}
		return fields, true
	}
	return nil, false
}

func constantNumber(node ast.Node) (float64, bool) {
	value, _ := constant(node)
	return types.AsNumber(value)
}

func isScalar(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return false
	}
	return true
}

func isConstant(node ast.Node) bool {
	_, ok := constant(node)
	return ok
}
