package bound

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/eval"
)

// Agents names the agents that the ask at this place can go to, as far as the seats and inputs tell.
// One that a reply or a variable chooses is left out.
func (p Place) Agents() []string {
	return (&sizer{mode: p.Mode, env: p.Env, seated: p.seated}).agentsOf(p.Ask.Agent, p.Each)
}

// agentsOf takes an expression of a phase, and that phase's each.
func (s *sizer) agentsOf(e, each *eval.Expr) (names []string) {
	list, _ := s.constant(each)
	if items, known := list.([]any); known {
		for i, item := range items {
			names = append(names, s.forItem(item, i).agentsIn(e.Tree, nil)...)
		}
	} else {
		names = s.agentsIn(e.Tree, each)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// agentsIn follows the parts of an expression that its value can come from.
func (s *sizer) agentsIn(node ast.Node, each *eval.Expr) (names []string) {
	s.steps++
	if s.steps > maxSteps {
		return nil
	}
	if value, known := s.value(node); known {
		return agentNames(value)
	}
	var sources []ast.Node
	switch n := s.unwrap(node).(type) {
	case *ast.IdentifierNode:
		if n.Value == "item" && each != nil {
			return s.agentsIn(each.Tree, nil)
		}
	case *ast.MemberNode:
		if root, seat, _ := eval.Member(n); root == "seats" {
			return s.occupants(seat)
		}
		if _, isField := n.Property.(*ast.StringNode); !isField {
			sources = []ast.Node{n.Node}
		}
	case *ast.CallNode:
		if n.Callee.String() == "rotate" {
			sources = n.Arguments
		}
		if n.Callee.String() == "agent" && len(n.Arguments) == 1 {
			if name, known := s.value(n.Arguments[0]); known {
				return []string{eval.Text(name)}
			}
		}
	case *ast.ConditionalNode:
		sources = []ast.Node{n.Exp1, n.Exp2}
		if holds, known := s.value(n.Cond); known && holds == true {
			sources = sources[:1]
		} else if known {
			sources = sources[1:]
		}
	case *ast.BinaryNode:
		sources = []ast.Node{n.Left, n.Right}
	case *ast.ArrayNode:
		sources = n.Nodes
	case *ast.SliceNode:
		sources = []ast.Node{n.Node}
	case *ast.VariableDeclaratorNode:
		sources = []ast.Node{n.Expr}
	case *ast.BuiltinNode:
		if n.Name != "map" {
			sources = n.Arguments
		}
	}
	for _, source := range sources {
		names = append(names, s.agentsIn(source, each)...)
	}
	return names
}

func (s *sizer) occupants(seat string) []string {
	return append(agentNames(s.env.Member("seats", seat)), s.seated[seat]...)
}

func agentNames(value any) (names []string) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			names = append(names, agentNames(item)...)
		}
	case map[string]any:
		if _, isAgent := v["instruction"]; isAgent {
			return []string{eval.Text(v["name"])}
		}
	}
	return names
}
