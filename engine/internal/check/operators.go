package check

import (
	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/types"
)

func (c *checker) unary(n *ast.UnaryNode, s scope) *types.Type {
	what := "the operand of " + n.Operator
	if n.Operator == "-" || n.Operator == "+" {
		return c.operand(n.Node, s, types.Number, what).Plain()
	}
	c.operand(n.Node, s, types.Bool, what)
	return types.Boolean
}

func (c *checker) binary(n *ast.BinaryNode, s scope) *types.Type {
	what := "each side of " + n.Operator
	both := func(kinds types.Kind) (left, right *types.Type) {
		return c.operand(n.Left, s, kinds, what), c.operand(n.Right, s, kinds, what)
	}
	switch n.Operator {
	case "&&", "and", "||", "or":
		c.operand(n.Left, s, types.Bool, what)
		goesOn, stops := c.narrow(n.Left, s)
		if isOr(n) {
			goesOn = stops
		}
		c.operand(n.Right, s.knowing(goesOn), types.Bool, what)
	case "==", "!=":
		c.equality(n, c.typeOf(n.Left, s), c.typeOf(n.Right, s), s)
	case "in":
		c.membership(n, s)
	case "<", "<=", ">", ">=":
		left, right := both(types.Number | types.String)
		c.sameFamily(n, left, right, s)
	case "matches", "contains", "startsWith", "endsWith":
		both(types.String)
	case "??":
		left, right := c.typeOf(n.Left, s), c.typeOf(n.Right, s)
		if left.Kind == types.Nil {
			return right
		}
		return types.Join(left.NotNil(), right)
	case "..":
		both(types.Int)
		return types.ListOf(types.Integer)
	case "%":
		both(types.Int)
		return types.Integer
	case "+":
		if left, right := both(types.Number | types.String); c.sameFamily(n, left, right, s) {
			return types.Join(left.Plain(), right.Plain())
		}
		return types.Unknown
	case "-", "*":
		left, right := both(types.Number)
		return types.Join(left.Plain(), right.Plain())
	default: // / ** ^
		both(types.Number)
		return types.Real
	}
	return types.Boolean
}

func (c *checker) sameFamily(n *ast.BinaryNode, left, right *types.Type, s scope) bool {
	if !left.Known() || !right.Known() || left.Kind == right.Kind || left.Kind|right.Kind == types.Number {
		return true
	}
	advice := ""
	if left.Kind|right.Kind == types.String|types.Int || left.Kind|right.Kind == types.String|types.Float {
		advice = "; convert one with string() or int()"
	}
	c.Errorf(c.at(n, s), source.RuleTypeMismatch, "%s has %s on its left and %s on its right%s", n.Operator, left, right, advice)
	return false
}

// equality reports values that can never be equal.
func (c *checker) equality(n *ast.BinaryNode, left, right *types.Type, s scope) {
	if left.Kind == types.Nil || right.Kind == types.Nil || !c.sameFamily(n, left, right, s) {
		return
	}
	subject, written := n.Left, n.Right
	if _, isLiteral := subject.(*ast.StringNode); isLiteral || left.Literal && !right.Literal {
		subject, written, left, right = written, subject, right, left
	} else if _, isLiteral := subject.(*ast.IntegerNode); isLiteral || left.Literal && left.Kind == types.Int {
		return // a count or a constant, and no enum
	}
	if stranger, ok := types.Stranger(right, left); ok {
		if list, listed := written.(*ast.ArrayNode); listed {
			for _, item := range list.Nodes {
				if item.String() == jsonval.Show(stranger) {
					written = item
				}
			}
		}
		c.Errorf(c.start(written, s), source.RuleEnumValue, "`%.60s` can never be %s; %s", subject, jsonval.Show(stranger), left.Hint(stranger))
	}
}

func (c *checker) membership(n *ast.BinaryNode, s scope) {
	left, right := c.typeOf(n.Left, s), c.typeOf(n.Right, s)
	switch {
	case right.Kind == types.List:
		c.equality(n, left, right.Elem, s)
	case right.Kind == types.String:
		c.Errorf(c.at(n, s), source.RuleTypeMismatch, "in looks in a list; for text write `%.60s contains %.60s`", n.Right, n.Left)
	case !right.Is(types.Object):
		c.Errorf(c.at(n, s), source.RuleTypeMismatch, "in looks in a list or an object, but `%.60s` is %s", n.Right, right)
	}
}
