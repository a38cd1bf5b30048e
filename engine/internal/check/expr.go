package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/types"
	"palabre/engine/text"
)

// maxWork bounds the checking of defs and parts that use each other many times over.
const maxWork = 1_000_000

// expression returns the type of e. An absent or broken expression can be anything.
func (c *checker) expression(e *eval.Expr, s scope) *types.Type {
	if e == nil || e.Tree == nil {
		return types.Unknown
	}
	before := c.Errors()
	s.expr, s.item, s.accumulator = e, nil, nil
	t := c.typeOf(e.Tree, s)
	if c.Report != nil && c.Errors() == before {
		e.Compile(c.Report)
	}
	return t
}

// expect checks that e fits the place named by what, and returns its type.
func (c *checker) expect(e *eval.Expr, s scope, want *types.Type, what string) *types.Type {
	got := c.expression(e, s)
	if misfit := types.Fit(got, want); misfit != nil {
		s.expr = e
		c.reportMisfit(misfit, source.RuleTypeMismatch, c.start(e.Tree, s), what)
	}
	return got
}

func (c *checker) reportMisfit(misfit *types.Misfit, rule source.Rule, at source.Pos, what string) {
	switch {
	case misfit.OnlyNil:
		c.Warnf(at, source.RuleMaybeNil, "%s %s", what, misfit.Message)
	case misfit.Enum:
		c.Errorf(at, source.RuleEnumValue, "%s %s", what, misfit.Message)
	default:
		c.Errorf(at, rule, "%s %s", what, misfit.Message)
	}
}

func (c *checker) atLeast(e *eval.Expr, least float64, what string) {
	if e == nil {
		return
	}
	if n, constant := constantNumber(e.Tree); constant && n < least {
		c.Errorf(e.Pos(), source.RuleBadValue, "%s must be at least %g", what, least)
	}
}

// guard checks a condition, and returns the scopes in which it holds and does not.
func (c *checker) guard(e *eval.Expr, s scope) (holds, fails scope) {
	if e == nil || e.Tree == nil {
		return s, s
	}
	before := c.Errors()
	t := c.expression(e, s)
	s.expr = e
	switch at := func() source.Pos { return c.start(e.Tree, s) }; {
	case c.Errors() > before:
	case !t.Known():
		c.Warnf(at(), source.RuleGuardType, "no schema says that this guard is a boolean; write `%s == true`", e.Tree)
	case t.Kind != types.Bool:
		c.Errorf(at(), source.RuleGuardType, "a guard must be a boolean, not %s; %s", t, comparisonFor(t, e.Tree))
	}
	yes, no := c.narrow(e.Tree, s)
	return s.knowing(yes), s.knowing(no)
}

func comparisonFor(t *types.Type, node ast.Node) string {
	switch {
	case t.Enum != nil && !t.Literal:
		return "compare it with one of " + t.Choices()
	case t.Kind == types.String:
		return fmt.Sprintf("compare it, as in `%s != \"\"`", node)
	case t.Kind == types.List:
		return fmt.Sprintf("compare its length, as in `len(%s) > 0`", node)
	case t.Is(types.Number):
		return fmt.Sprintf("compare it, as in `%s > 0`", node)
	}
	return fmt.Sprintf("compare it, as in `%s != nil`", node)
}

// at is the place of a node's own token: a field's name, an operator.
func (c *checker) at(node ast.Node, s scope) source.Pos {
	if s.blame != nil {
		return s.blame()
	}
	return s.expr.At(node.Location().From)
}

// start is the place where a node begins.
func (c *checker) start(node ast.Node, s scope) source.Pos {
	switch n := node.(type) {
	case *ast.MemberNode:
		return c.start(n.Node, s)
	case *ast.ChainNode:
		return c.start(n.Node, s)
	case *ast.SliceNode:
		return c.start(n.Node, s)
	case *ast.BinaryNode:
		return c.start(n.Left, s)
	case *ast.ConditionalNode:
		return c.start(n.Cond, s)
	}
	return c.at(node, s)
}

func (c *checker) typeOf(node ast.Node, s scope) *types.Type {
	if c.work++; c.work > maxWork {
		c.Errorf(c.mode.File.Start(), source.RuleTooLarge, "with its defs and parts written out the mode has more than %d terms; simplify them", maxWork)
		return types.Unknown
	}
	t := c.declaredType(node, s)
	if t.Nullable && s.facts[pathOf(node)] {
		return t.NotNil()
	}
	return t
}

func (c *checker) declaredType(node ast.Node, s scope) *types.Type {
	switch n := node.(type) {
	case *ast.NilNode:
		return types.Null
	case *ast.BoolNode:
		return types.Boolean
	case *ast.IntegerNode:
		return types.OfLiteral(n.Value)
	case *ast.FloatNode:
		return types.Real
	case *ast.StringNode:
		return types.OfLiteral(n.Value)
	case *ast.IdentifierNode:
		return c.identifier(n, s)
	case *ast.PointerNode:
		return c.pointer(n, s)
	case *ast.MemberNode:
		return c.member(n, s)
	case *ast.ChainNode:
		return c.chain(n, s)
	case *ast.SliceNode:
		return c.slice(n, s)
	case *ast.UnaryNode:
		return c.unary(n, s)
	case *ast.BinaryNode:
		return c.binary(n, s)
	case *ast.BuiltinNode:
		return c.function(n, n.Name, n.Arguments, s)
	case *ast.CallNode:
		return c.call(n, s)
	case *ast.ConditionalNode:
		c.operand(n.Cond, s, types.Bool, "the condition")
		yes, no := c.narrow(n.Cond, s)
		return types.Join(c.typeOf(n.Exp1, s.knowing(yes)), c.typeOf(n.Exp2, s.knowing(no)))
	case *ast.VariableDeclaratorNode:
		c.checkLocalName(n.Name, func() source.Pos { return c.at(n, s) })
		return c.typeOf(n.Expr, s.bind(n.Name, c.typeOf(n.Value, s)))
	case *ast.SequenceNode:
		last := types.Unknown
		for _, part := range n.Nodes {
			last = c.typeOf(part, s)
		}
		return last
	case *ast.ArrayNode:
		item := types.Nothing
		for _, part := range n.Nodes {
			item = types.Join(item, c.typeOf(part, s))
		}
		return types.ListOf(item)
	case *ast.MapNode:
		return c.object(n, s)
	}
	return types.Unknown
}

// checkLocalName keeps a loop or a let from hiding the names that defs and parts rely on.
func (c *checker) checkLocalName(name string, at func() source.Pos) {
	if c.globals[name] != nil || eval.IsGroup(name) {
		c.Errorf(at(), source.RuleReservedName, "%q is a global; choose another name", name)
	}
}

func (c *checker) identifier(n *ast.IdentifierNode, s scope) *types.Type {
	globals := c.globals
	if s.globals != nil {
		globals = s.globals
	}
	for _, visible := range []types.Fields{s.locals, globals} {
		if t := visible[n.Value]; t != nil {
			return t
		}
	}
	c.Errorf(c.at(n, s), source.RuleUnknownName, "%q is not known here; %s", n.Value, c.nameHint(n, globals, s))
	return types.Unknown
}

func (c *checker) nameHint(n *ast.IdentifierNode, globals types.Fields, s scope) string {
	name := n.Value
	switch {
	case eval.IsGroup(name):
		return fmt.Sprintf("name one of its members, as in %s.name", name)
	case localNames[name] != "":
		return "it is there only in " + localNames[name]
	case c.globals[name] != nil:
		return "seats are filled before the run, from inputs, agents and earlier seats"
	case name == "null" || name == "None":
		return "write nil"
	}
	for _, root := range []string{"inputs", "seats", "vars", "phases"} {
		if c.globals[root].Fields[name] != nil {
			return fmt.Sprintf("did you mean %s.%s?", root, name)
		}
	}
	known := slices.Concat(slices.Sorted(maps.Keys(s.locals)), slices.Sorted(maps.Keys(globals)), []string{eval.Defs, eval.Parts})
	if text.Closest(name, known) == "" && s.expr.Source == name {
		return fmt.Sprintf(`if it is text, write '"%s"'`, name)
	}
	return text.Hint(name, known)
}

func (c *checker) pointer(n *ast.PointerNode, s scope) *types.Type {
	switch {
	case n.Name == "" && s.item != nil:
		return s.item
	case n.Name == "index":
		return types.Integer
	case n.Name == "acc" && s.accumulator != nil:
		return s.accumulator
	}
	return types.Unknown // the compiler names the fault
}

func (c *checker) object(n *ast.MapNode, s scope) *types.Type {
	t := types.ObjectOf(types.Fields{})
	for _, node := range n.Pairs {
		pair := node.(*ast.PairNode)
		if name, named := pair.Key.(*ast.StringNode); named {
			t.Fields[name.Value] = c.typeOf(pair.Value, s)
		} else {
			c.operand(pair.Key, s, types.String, "a key")
			c.typeOf(pair.Value, s)
			t.Elem = types.Unknown
		}
	}
	return t
}

// operand checks a value that must be one of the kinds and not nil, and returns its type.
func (c *checker) operand(node ast.Node, s scope, kinds types.Kind, what string) *types.Type {
	t := c.typeOf(node, s)
	switch {
	case !t.Is(kinds):
		c.Errorf(c.start(node, s), source.RuleTypeMismatch, "%s must be %s, but `%.60s` is %s", what, kinds, node, t)
		return types.Unknown
	case t.Nullable:
		c.Warnf(c.start(node, s), source.RuleMaybeNil, "`%.60s` may be nil, and %s must be %s; give a fallback with ??, or test it first", node, what, kinds)
	}
	return t.NotNil()
}
