package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/types"
	"palabre/engine/text"
)

func (c *checker) member(n *ast.MemberNode, s scope) *types.Type {
	if group, name, ok := eval.Named(n); ok {
		if !c.mode.Library.Has(group, name) {
			hint := text.Hint(name, c.groupNames(group))
			if owner := c.mode.Owner; owner != nil && owner.Library.Has(group, name) {
				hint = c.privateHint()
			}
			c.Errorf(c.at(n, s), source.RuleUnknownField, "%s has no member %q; %s", group, name, hint)
			return types.Unknown
		}
		return c.expand(group, name, func() source.Pos { return c.at(n, s) }, s)
	}
	base := c.base(n.Node, n.Optional, s)
	if name, named := n.Property.(*ast.StringNode); named {
		field := c.field(base, name.Value, n, s)
		root, _, _ := eval.Member(n)
		if !field.Nullable {
			return field
		}
		ph := c.phaseOf(n)
		phaseHasRun := ph != nil && hasRun(ph, s)
		if phaseHasRun || root == "seats" && c.seated(c.mode.Seat(name.Value), s) {
			return field.NotNil()
		}
		return field
	}
	switch base.Kind {
	case types.List:
		c.operand(n.Property, s, types.Int, "an index")
		if isConstant(n.Property) && c.mayBeEmpty(n.Node, s) {
			c.Warnf(c.start(n, s), source.RuleMaybeNil, "`%.100s` may be empty, and an index then fails; test its len() first, or use get(), which gives nil", n.Node)
		}
		return base.Placed()
	case types.Object:
		key := c.operand(n.Property, s, types.String|types.Int|types.Bool, "a key")
		if key.Enum == nil {
			return base.Values().Plain()
		}
		chosen := types.Nothing
		for _, name := range key.Enum {
			chosen = types.Join(chosen, c.field(base, fmt.Sprint(name), n, s))
		}
		return chosen
	}
	c.typeOf(n.Property, s)
	if base.Known() {
		c.Errorf(c.at(n, s), source.RuleTypeMismatch, "`%.100s` is %s, which cannot be indexed", n.Node, base)
	}
	return types.Unknown
}

// base checks the value that a field or an item is taken from.
func (c *checker) base(node ast.Node, optional bool, s scope) *types.Type {
	var t *types.Type
	if chain, ok := node.(*ast.ChainNode); ok {
		// When an earlier ?. meets nil, the rest of the chain is skipped.
		t = c.typeOf(chain.Node, s)
	} else {
		t = c.typeOf(node, s)
	}
	switch ph := c.phaseOf(node); {
	case optional || !t.Nullable || c.Report == nil:
	case ph != nil:
		if !c.mustHaveRun(ph, s) {
			c.reportNotRun(ph, c.start(node, s), s)
		}
	default:
		c.Warnf(c.start(node, s), source.RuleMaybeNil, "`%.100s` may be nil; follow it with ?. or test it against nil first", node)
	}
	return t.NotNil()
}

// chain gives a path with ?. its type, which is nil too when a step before a ?. may be.
func (c *checker) chain(n *ast.ChainNode, s scope) *types.Type {
	t := c.typeOf(n.Node, s)
	for node := n.Node; ; {
		optional := false
		switch step := node.(type) {
		case *ast.MemberNode:
			node, optional = step.Node, step.Optional
		case *ast.SliceNode:
			node, optional = step.Node, step.Optional
		case *ast.ChainNode:
			node = step.Node
		default:
			return t
		}
		if t.Nullable {
			return t
		}
		if optional && c.typeOf(node, s).Nullable {
			return t.OrNil()
		}
	}
}

// phaseOf recognises `phases.x`.
func (c *checker) phaseOf(node ast.Node) *spec.Phase {
	if root, name, ok := eval.Member(node); ok && root == "phases" {
		return c.mode.Phase(name)
	}
	return nil
}

func (c *checker) field(base *types.Type, name string, n *ast.MemberNode, s scope) *types.Type {
	switch {
	case !base.Known():
		if at := slices.IndexFunc(base.Mixed, func(t *types.Type) bool { return t.Kind != types.Object }); at >= 0 {
			c.Warnf(c.at(n, s), source.RuleUnknownField, "`%.100s` may be %s, which has no field %q; test which it is first, as with .success or .outcome for a call",
				n.Node, base.Mixed[at], name)
		}
	case c.Report == nil && base.Fields[name] == nil && (base.Kind != types.Object || base.Elem == nil):
	case base.Kind&(types.List|types.String) != 0 && (name == "length" || name == "size" || name == "count"):
		c.Errorf(c.at(n, s), source.RuleUnknownField, "`%.100s` is %s, which has no field %q; write len(%.60s)", n.Node, base.Kind, name, n.Node)
	case base.Kind == types.List:
		c.Errorf(c.at(n, s), source.RuleUnknownField, "`%.100s` is a list, which has no field %q; use an index, or map(list, .%s)", n.Node, name, name)
	case base.Kind != types.Object:
		c.Errorf(c.at(n, s), source.RuleUnknownField, "`%.100s` is %s, which has no field %q", n.Node, base, name)
	case base.Fields[name] != nil:
		// A def, a part or the export also serves other routes.
		if base.RulesOut(name) && len(c.expanding) == 0 && !s.exporting {
			c.Warnf(c.at(n, s), source.RuleNotRun, "`%.100s` has the field %q only on another branch, so here it is always nil; it has %s",
				n.Node, name, strings.Join(types.OneOf(base.Variants).FieldNames(), ", "))
			return types.Unknown
		}
		return base.Fields[name]
	case base.Elem != nil:
		return base.Elem
	default:
		c.Errorf(c.at(n, s), source.RuleUnknownField, "`%.100s` has no field %q; %s", n.Node, name, c.fieldHint(base, name, n.Node))
	}
	return types.Unknown
}

func (c *checker) fieldHint(base *types.Type, name string, node ast.Node) string {
	if ph := c.phaseOf(node); ph != nil {
		switch {
		case ph.Action == "":
			return "the phase has no action, so it has no result"
		case ph.Ask != nil && ph.Each != nil && (name == "results" || replyType(ph).Fields[name] != nil):
			return "the phase has each, so read it from one of its replies"
		case ph.Each != nil && ph.Ask == nil && (name == "replies" || c.actionType(ph).Fields[name] != nil):
			return "the phase has each, so read it from one of its results"
		case (name == "output" || name == "trailer") && ph.Ask != nil:
			return fmt.Sprintf("give phase %q a schema under %s", ph.Name, name)
		}
	}
	if output := base.Fields["output"]; output != nil && output.Fields[name] != nil {
		return fmt.Sprintf("did you mean output.%s?", name)
	}
	if at := slices.IndexFunc(c.mode.Phases, func(ph *spec.Phase) bool { return ph.Branch(name) != nil }); at >= 0 && node.String() == "phases" {
		return fmt.Sprintf("that is a branch; write phases.%s.%s", c.mode.Phases[at].Name, name)
	}
	if c.ownerHas(node.String(), name) {
		return c.privateHint()
	}
	if _, isGlobal := node.(*ast.IdentifierNode); isGlobal && len(base.Fields) == 0 {
		return fmt.Sprintf("declare it under %s", node)
	}
	return text.Hint(name, base.FieldNames())
}

func (c *checker) slice(n *ast.SliceNode, s scope) *types.Type {
	for _, bound := range []ast.Node{n.From, n.To} {
		if bound != nil {
			c.operand(bound, s, types.Int, "a slice's bound")
		}
	}
	base := c.base(n.Node, n.Optional, s)
	if !base.Is(types.List | types.String) {
		c.Errorf(c.at(n, s), source.RuleTypeMismatch, "`%.100s` is %s, which cannot be sliced", n.Node, base)
		return types.Unknown
	}
	return base.Plain()
}
