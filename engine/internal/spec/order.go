package spec

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
)

// This file finds the order in which an author has written the fields of objects, which their values do not keep.

// FieldOrders lists the names under each `properties` of the schema, at any depth.
func (s *Schema) FieldOrders() (orders [][]string) {
	var walk func(n *source.Node)
	walk = func(n *source.Node) {
		if properties := n.Get("properties"); properties != nil {
			var names []string
			for _, pair := range properties.Pairs {
				names = append(names, pair.Key.Text)
			}
			orders = append(orders, names)
		}
		for _, item := range n.Items {
			walk(item)
		}
		for _, pair := range n.Pairs {
			walk(pair.Value)
		}
	}
	if s != nil {
		walk(s.Node)
	}
	return orders
}

// fieldOrders takes those of the outputs, results and defs of the mode and of the modes that it calls.
func (m *Mode) fieldOrders() (orders [][]string) {
	var seen []*Mode
	for in, ph := range m.AllPhases() {
		orders = append(orders, ph.Output.FieldOrders()...)
		if ph.End != nil {
			orders = append(orders, writtenOrders(ph.End.Result)...)
		}
		if !slices.Contains(seen, in) {
			seen = append(seen, in)
			for _, name := range slices.Sorted(maps.Keys(in.Library.Defs)) {
				orders = append(orders, writtenOrders(in.Library.Defs[name])...)
			}
		}
	}
	return orders
}

// writtenOrders lists the keys of each object that an expression builds.
func writtenOrders(e *eval.Expr) (orders [][]string) {
	if e == nil || e.Tree == nil {
		return nil
	}
	ast.Find(e.Tree, func(node ast.Node) bool {
		if object, ok := node.(*ast.MapNode); ok {
			var names []string
			for _, pair := range object.Pairs {
				if key, ok := pair.(*ast.PairNode).Key.(*ast.StringNode); ok && !slices.Contains(names, key.Value) {
					names = append(names, key.Value)
				}
			}
			orders = append(orders, names)
		}
		return false
	})
	return orders
}
