package check

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/spec"
)

// facts are the paths that are known not to be nil, such as "phases.draft". The fact
// "visits.draft" says that the run has entered and left that phase. A set is never changed once built.
type facts map[string]bool

func (f facts) union(more facts) facts {
	if len(more) == 0 {
		return f
	}
	all := maps.Clone(more)
	maps.Copy(all, f)
	return all
}

func (f facts) where(keep func(path string) bool) facts {
	kept := facts{}
	for path := range f {
		if keep(path) {
			kept[path] = true
		}
	}
	return kept
}

func (f facts) intersection(other facts) facts {
	return f.where(func(path string) bool { return other[path] })
}

// without forgets a path and all that lies under it.
func (f facts) without(root string) facts {
	return f.where(func(path string) bool {
		rest, under := strings.CutPrefix(path, root)
		return !under || rest != "" && rest[0] != '.' && rest[0] != '['
	})
}

// pathOf spells a value the same way whether or not it was reached with ?.
func pathOf(node ast.Node) string {
	switch n := node.(type) {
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

// narrow returns what is known when a condition holds, and when it does not.
func (c *checker) narrow(node ast.Node, s scope) (yes, no facts) {
	if c.work++; c.work > maxWork {
		return nil, nil
	}
	switch n := node.(type) {
	case *ast.UnaryNode:
		no, yes = c.narrow(n.Node, s)
	case *ast.BinaryNode:
		yes, no = c.narrowBinary(n, s)
	case *ast.MemberNode, *ast.ChainNode:
		yes = present(node, s)
		if group, name, ok := eval.Named(node); ok && group == eval.Defs && !slices.Contains(c.expanding, pathOf(node)) {
			if def := c.mode.Library.Defs[name]; def != nil && def.Tree != nil {
				c.expanding = append(c.expanding, pathOf(node))
				yes, no = c.narrow(def.Tree, s)
				c.expanding = c.expanding[:len(c.expanding)-1]
			}
		}
	}
	for _, seat := range c.mode.Seats {
		if seat.When != nil && !seat.Optional && sameExpression(seat.When.Tree, node) {
			yes = yes.union(facts{"seats." + seat.Name: true})
		}
	}
	return yes, no
}

// sameExpression tries what is quick first, since spelling a node out is slow.
func sameExpression(a, b ast.Node) bool {
	return reflect.TypeOf(a) == reflect.TypeOf(b) && a.String() == b.String()
}

func (c *checker) narrowBinary(n *ast.BinaryNode, s scope) (yes, no facts) {
	switch {
	case isAnd(n), isOr(n):
		leftYes, leftNo := c.narrow(n.Left, s)
		rightYes, rightNo := c.narrow(n.Right, s)
		if isAnd(n) {
			return leftYes.union(rightYes), leftNo.intersection(leftYes.union(rightNo))
		}
		return leftYes.intersection(leftNo.union(rightYes)), leftNo.union(rightNo)
	case n.Operator == "??":
		if fallback, ok := n.Right.(*ast.BoolNode); ok && !fallback.Value {
			return present(n.Left, s), nil
		}
	case n.Operator == "in":
		if _, listed := n.Right.(*ast.ArrayNode); listed {
			return present(n.Left, s), nil
		}
	}
	yes, no = c.narrowComparison(n.Left, n.Operator, n.Right, s)
	mirroredYes, mirroredNo := c.narrowComparison(n.Right, mirrored[n.Operator], n.Left, s)
	return yes.union(mirroredYes), no.union(mirroredNo)
}

var (
	mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
	negated  = map[string]string{"!=": "==", "<": ">=", "<=": ">"}
)

// narrowComparison tells what comparing a value says about that value.
func (c *checker) narrowComparison(value ast.Node, operator string, other ast.Node, s scope) (yes, no facts) {
	if opposite := negated[operator]; opposite != "" {
		no, yes = c.narrowComparison(value, opposite, other, s)
		return yes, no
	}
	if root, name, ok := eval.Member(value); ok && root == "visits" && mirrored[operator] != "" {
		return narrowVisits(name, operator, other, s)
	}
	if operator != "==" {
		return nil, nil
	}
	switch constant := other.(type) {
	case *ast.NilNode:
		return nil, present(value, s)
	case *ast.StringNode:
		return present(value, s).union(c.commandFacts(pathOf(value), constant.Value)), nil
	case *ast.BoolNode:
		if yes, no = c.narrow(value, s); constant.Value {
			return yes, no
		}
		return present(value, s), nil
	case *ast.IntegerNode, *ast.FloatNode:
		return present(value, s), nil
	}
	return nil, nil
}

// narrowVisits reads `visits.x == n`, `> n` and `>= n`. Inside x itself, the visit under way is already counted.
func narrowVisits(name, operator string, other ast.Node, s scope) (yes, no facts) {
	left, least := facts{"visits." + name: true}, 0.0
	if s.phase != nil && s.phase.Name == name {
		least = 1
	}
	switch n, constant := constantNumber(other); {
	case !constant, n > least, n == least && operator == ">":
		return left, nil
	case n == least && operator == "==":
		return nil, left
	}
	return nil, nil
}

// present says that a value is not nil, and so neither is anything on the way to it.
func present(node ast.Node, s scope) facts {
	known := facts{pathOf(node): true}
	if root, name, ok := eval.Member(node); ok && root == "phases" && (s.phase == nil || s.phase.Name != name) {
		known["visits."+name] = true
	}
	switch n := node.(type) {
	case *ast.ChainNode:
		return present(n.Node, s)
	case *ast.MemberNode:
		return known.union(present(n.Node, s))
	}
	return known
}

// commandFacts reads `phases.gate.command == "reject"`.
func (c *checker) commandFacts(path, name string) facts {
	for _, ph := range c.mode.Phases {
		for _, command := range ph.Wait {
			if command.Name == name && path == "phases."+ph.Name+"."+spec.CommandField {
				return fieldsOf(ph, command)
			}
		}
	}
	return nil
}

func fieldsOf(ph *spec.Phase, command *spec.Command) facts {
	known := facts{}
	for _, field := range command.Fields {
		if !field.Schema.Type.Nullable {
			known["phases."+ph.Name+"."+field.Name] = true
		}
	}
	return known
}
