package bound

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
)

// A sizer bounds numbers and the lengths of lists: by their value when it is
// known before the run, and otherwise by the schemas and functions they come from.
type sizer struct {
	mode *spec.Mode
	env  *eval.Env
	// depth stops a list that is built from itself, as in a phase that goes through its own replies.
	depth int
}

// constant evaluates e when nothing that happens in the run can change it.
func (s *sizer) constant(e *eval.Expr) (any, bool) {
	if e == nil || s.env == nil || !s.settled(e.Tree) {
		return nil, false
	}
	value, err := s.env.Value(e)
	return value, err == nil
}

func (s *sizer) value(node ast.Node) (any, bool) {
	if literal, ok := node.(*ast.IntegerNode); ok {
		return literal.Value, true
	}
	if s.env == nil || !s.settled(node) {
		return nil, false
	}
	if e := eval.ParseExpr(source.Verbatim(source.NewFile("", node.String())), nil); e.Tree != nil {
		return s.constant(e)
	}
	return nil, false
}

func (s *sizer) settled(node ast.Node) bool {
	return ast.Find(node, func(node ast.Node) bool {
		if group, name, ok := eval.Named(node); ok {
			return group != eval.Defs || !s.settled(s.mode.Library.Defs[name].Tree)
		}
		name, ok := node.(*ast.IdentifierNode)
		return ok && !slices.Contains([]string{"inputs", "seats", "agents", "files", eval.Defs}, name.Value)
	}) == nil
}

// number bounds a whole number from above.
func (s *sizer) number(node ast.Node) int {
	if value, known := s.value(node); known {
		n, _ := value.(int)
		return min(max(n, 0), Unbounded)
	}
	switch n := s.unwrap(node).(type) {
	case *ast.ConditionalNode:
		return max(s.number(n.Exp1), s.number(n.Exp2))
	case *ast.BinaryNode:
		_, constant := n.Right.(*ast.IntegerNode)
		switch {
		case n.Operator == "+":
			return add(s.number(n.Left), s.number(n.Right))
		case n.Operator == "-" && constant:
			return s.number(n.Left)
		case n.Operator == "*" && constant:
			return multiply(s.number(n.Left), s.number(n.Right))
		}
	case *ast.BuiltinNode:
		if n.Name == "len" {
			return s.length(n.Arguments[0], nil)
		}
		if n.Name == "min" && len(n.Arguments) == 2 {
			return min(s.number(n.Arguments[0]), s.number(n.Arguments[1]))
		}
	default:
		return keyword(s.schemaOf(n, nil), "maximum")
	}
	return Unbounded
}

// length bounds the length of a list. Inside a closure, # is an item of the list `of`.
func (s *sizer) length(node, of ast.Node) int {
	if s.depth++; s.depth > 1000 {
		return Unbounded
	}
	defer func() { s.depth-- }()
	if value, known := s.value(node); known {
		items, _ := value.([]any)
		return len(items)
	}
	switch n := s.unwrap(node).(type) {
	case *ast.ArrayNode:
		return len(n.Nodes)
	case *ast.SliceNode:
		return s.length(n.Node, of)
	case *ast.ConditionalNode:
		return max(s.length(n.Exp1, of), s.length(n.Exp2, of))
	case *ast.BinaryNode:
		if from, ok := n.Left.(*ast.IntegerNode); ok && n.Operator == ".." {
			return add(s.number(n.Right), max(0, 1-from.Value))
		}
		if n.Operator == "??" {
			return max(s.length(n.Left, of), s.length(n.Right, of))
		}
	case *ast.BuiltinNode:
		return s.lengthOfCall(n, of)
	case *ast.MemberNode:
		if root, name, _ := eval.Member(n); root == "seats" {
			return s.mode.Seat(name).Max
		}
		if ph := s.phaseOf(n.Node); ph != nil && ph.Ask != nil && ph.Ask.Each != nil {
			return s.length(ph.Ask.Each.Tree, nil)
		}
		return keyword(s.schemaOf(n, of), "maxItems")
	}
	return Unbounded
}

func (s *sizer) lengthOfCall(n *ast.BuiltinNode, of ast.Node) int {
	switch list := n.Arguments[0]; n.Name {
	case "filter", "map", "sort", "sortBy", "uniq", "reverse":
		return s.length(list, of)
	case "take":
		return min(s.length(list, of), s.number(n.Arguments[1]))
	case "concat":
		total := 0
		for _, list := range n.Arguments {
			total = add(total, s.length(list, of))
		}
		return total
	case "flatten":
		if mapped, ok := list.(*ast.BuiltinNode); ok && mapped.Name == "map" {
			outer, body := mapped.Arguments[0], mapped.Arguments[1].(*ast.PredicateNode).Node
			for let, ok := body.(*ast.VariableDeclaratorNode); ok; let, ok = body.(*ast.VariableDeclaratorNode) {
				body = let.Expr
			}
			return multiply(s.length(outer, of), s.length(body, outer))
		}
	}
	return Unbounded
}

// unwrap looks through ?. and defs.
func (s *sizer) unwrap(node ast.Node) ast.Node {
	if chain, ok := node.(*ast.ChainNode); ok {
		return s.unwrap(chain.Node)
	}
	if group, name, ok := eval.Named(node); ok && group == eval.Defs {
		return s.unwrap(s.mode.Library.Defs[name].Tree)
	}
	return node
}

func (s *sizer) phaseOf(node ast.Node) *spec.Phase {
	if root, name, ok := eval.Member(s.unwrap(node)); ok && root == "phases" {
		return s.mode.Phase(name)
	}
	return nil
}

// schemaOf finds the schema that the mode declares for a path, or nil.
func (s *sizer) schemaOf(node, of ast.Node) *source.Node {
	member, ok := s.unwrap(node).(*ast.MemberNode)
	if !ok {
		return nil
	}
	switch root, name, _ := eval.Member(member); root {
	case "inputs":
		return s.mode.Input(name).Schema.Node
	case "vars":
		return s.mode.Var(name).Schema.Node
	}
	property, ok := member.Property.(*ast.StringNode)
	if !ok {
		return nil
	}
	ph := s.phaseOf(member.Node)
	if _, isItem := member.Node.(*ast.PointerNode); isItem && of != nil {
		if replies, ok := s.unwrap(of).(*ast.MemberNode); ok {
			ph = s.phaseOf(replies.Node)
		}
	}
	if ph != nil && ph.Output != nil && property.Value == "output" {
		return ph.Output.Node
	}
	return s.schemaOf(member.Node, of).Get("properties").Get(property.Value)
}

func keyword(schema *source.Node, name string) int {
	if n := schema.Get(name); n != nil {
		if value, ok := n.Value.(int); ok {
			return min(max(value, 0), Unbounded)
		}
	}
	return Unbounded
}
