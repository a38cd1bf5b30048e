package check

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/types"
)

func (c *checker) member(n *ast.MemberNode, s scope) *types.Type {
	if group, name, ok := eval.Named(n); ok {
		if !c.mode.Library.Has(group, name) {
			hint := source.Suggest(name, c.groupNames(group))
			if owner := c.mode.Owner; owner != nil && owner.Library.Has(group, name) {
				hint = c.privateHint()
			}
			c.Errorf(c.at(n, s), source.RuleUnknownField, "%s has no member %q; %s", group, name, hint)
			return types.Unknown
		}
		return c.expand(group, name, func() source.Pos { return c.at(n, s) }, s)
	}
	base := c.base(n, n.Node, n.Optional, s)
	if name, named := n.Property.(*ast.StringNode); named {
		return c.ofGlobal(n, c.field(base, name.Value, n, s).Inherit(base), s)
	}
	switch base.Kind {
	case types.List:
		return c.index(n, base, s)
	case types.Object:
		return c.lookUp(n, base, s)
	}
	c.typeOf(n.Property, s)
	if base.Known() {
		c.mistake(base)(c.at(n, s), source.RuleTypeMismatch, "`%.100s` is %s, which cannot be indexed", n.Node, base)
	} else if !base.Unchecked() && base.Kind != types.Never {
		c.onlyKinds(n, n.Node, base, s, types.List, "what is indexed")
	}
	return types.Unknown
}

// ofGlobal adds what the flow tells of a member of phases, visits or seats.
func (c *checker) ofGlobal(n *ast.MemberNode, field *types.Type, s scope) *types.Type {
	root, name, _ := eval.Member(n)
	ph := c.mode.Phase(name)
	switch {
	case field.Unchecked():
	case root == "session" && name == "result" && !s.proves():
		return types.Unknown
	case root == "session" && name == "result" && s.result != nil:
		return s.result
	case root == "seats" && field.Kind == types.List && c.seated(c.mode.Seat(name), s):
		return field.Bounded(types.From(float64(c.mode.Seat(name).Min)))
	case root == "seats" && field.Nullable && c.seated(c.mode.Seat(name), s):
		return field.NotNil()
	case root == "visits" && ph != nil && (ph == s.phase || !s.assumeRun && hasRun(ph, s)):
		return field.Bounded(types.From(1))
	case root == "phases" && ph != nil && (hasRun(ph, s) || s.pass == precisePass && c.mustHaveRun(ph, s)):
		return c.resultOf(ph, s)
	case root == "phases" && ph != nil:
		return c.resultOf(ph, s).OrNil()
	}
	return field
}

// base checks the value that a field, an item or a slice is taken from.
func (c *checker) base(operation, node ast.Node, optional bool, s scope) *types.Type {
	member, _ := operation.(*ast.MemberNode)
	byName := member != nil && isText(member.Property)
	t := c.typeAt(node, s, !byName)
	if t.Assumed {
		c.onlyKinds(operation, node, t, s, t.Kind, "")
	}
	switch ph := c.phaseOf(node); {
	case optional || !t.Nullable || t.Untyped || c.Report == nil:
	case ph != nil:
		if !c.mustHaveRun(ph, s) {
			c.reportNotRun(ph, c.start(node, s), s)
		}
	case byName:
		c.nilRisk(node, s, "`%.100s` may be nil; follow it with ?. or test it against nil first", node)
	default:
		c.nilRisk(node, s, "`%.100s` may be nil; write ?.[ instead of [, or test it against nil first", node)
	}
	if t.Kind == types.Nil && (optional && t.Lenient || t.Optional) {
		return types.Unknown
	}
	return t.NotNil()
}

func isText(node ast.Node) bool {
	_, is := node.(*ast.StringNode)
	return is
}

// chain gives a path with ?. its type, which is nil too when a step before a ?. may be.
func (c *checker) chain(n *ast.ChainNode, s scope) *types.Type {
	t := c.typeAt(n.Node, s, false)
	for node := n.Node; ; {
		optional := false
		switch step := node.(type) {
		case *ast.MemberNode:
			node, optional = step.Node, step.Optional
		case *ast.SliceNode:
			node, optional = step.Node, step.Optional
		default:
			return t
		}
		if t.Nullable && !t.Optional {
			return t
		}
		if optional && c.typeAt(node, s, false).Nullable {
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
	if name == "exitCode" {
		c.noteExitCode(base)
	}
	report := c.mistake(base)
	switch {
	case base.Unchecked() || base.Kind == types.Never:
	case base.Kind == types.Any:
		return c.fieldOfMixed(base, name, n, s)
	case c.Report == nil && base.Fields[name] == nil && (base.Kind != types.Object || base.Elem == nil):
	case base.Kind&(types.List|types.String) != 0 && (name == "length" || name == "size" || name == "count"):
		report(c.at(n, s), source.RuleUnknownField, "`%.100s` is %s, which has no field %q; write len(%.60s)", n.Node, base.Kind, name, n.Node)
	case base.Kind == types.List:
		report(c.at(n, s), source.RuleUnknownField, "`%.100s` is a list, which has no field %q; use an index, or map(list, .%s)", n.Node, name, name)
	case base.Kind != types.Object:
		report(c.at(n, s), source.RuleUnknownField, "`%.100s` is %s, which has no field %q", n.Node, base, name)
	case base.Fields[name] != nil:
		// A def, a part or the export also serves other routes.
		if base.RulesOut(name) && len(c.expanding) == 0 && !s.exporting {
			c.Warnf(c.at(n, s), source.RuleNotRun, "`%.100s` has the field %q only on another branch, so here it is always nil; it has %s",
				n.Node, name, strings.Join(types.OneOf(base.Variants).FieldNames(), ", "))
			return types.Unknown
		}
		return base.Fields[name]
	case base.Grouped && !s.facts.hasTrait(c.key(n), isPresent):
		return missingGroup(base.Elem, n)
	case base.Elem != nil:
		return base.Field(name)
	default:
		report(c.at(n, s), source.RuleUnknownField, "`%.100s` has no field %q; %s", n.Node, name, c.fieldHint(base, name, n.Node))
	}
	return types.Unknown
}

func (c *checker) fieldOfMixed(base *types.Type, name string, n *ast.MemberNode, s scope) *types.Type {
	switch other := base.Alternative(^types.Object); {
	case base.Untyped:
		c.risk(n, n.Node, s, source.RuleMaybeType, "no schema says that `%.100s` is an object, so reading %q may fail; give it one, or test `type(%.60s) == \"map\"` first",
			n.Node, name, n.Node)
	case s.refuses(n.Node) || s.facts.present(c.key(n)):
	case other != nil:
		c.Warnf(c.at(n, s), source.RuleUnknownField, "`%.100s` may be %s, which has no field %q; test which it is first, with type(), or with .success or .outcome for a call",
			n.Node, other, name)
	}
	return types.Unknown
}

func (c *checker) fieldHint(base *types.Type, name string, node ast.Node) source.Hint {
	if ph := c.phaseOf(node); ph != nil {
		switch {
		case ph.Action == "":
			return source.Hintf("the phase has no action, so it has no result")
		case ph.Ask != nil && ph.Each != nil && (name == "results" || replyType(ph).Fields[name] != nil):
			return source.Hintf("the phase has each, so read it from one of its replies")
		case ph.Each != nil && ph.Ask == nil && (name == "replies" || c.actionType(ph).Fields[name] != nil):
			return source.Hintf("the phase has each, so read it from one of its results")
		case (name == "output" || name == "trailer") && ph.Ask != nil:
			return source.Hintf("give phase %q a schema under %s", ph.Name, name)
		case name == "output" && ph.Run != nil && ph.Each == nil:
			return source.Hintf("read its stdout or stderr; for a program that prints JSON, give phase %q a schema under output", ph.Name)
		}
	}
	if output := base.Fields["output"]; output != nil && output.Fields[name] != nil {
		return didYouMean(name, "output."+name)
	}
	if at := slices.IndexFunc(c.mode.Phases, func(ph *spec.Phase) bool { return ph.Branch(name) != nil }); at >= 0 && node.String() == "phases" {
		return source.Hintf("that is a branch; write phases.%s.%s", c.mode.Phases[at].Name, name).Replacing(name, c.mode.Phases[at].Name+"."+name)
	}
	if c.ownerHas(node.String(), name) {
		return c.privateHint()
	}
	if _, isGlobal := node.(*ast.IdentifierNode); isGlobal && len(base.Fields) == 0 {
		return source.Hintf("declare it under %s", node)
	}
	return source.Suggest(name, base.FieldNames())
}

func didYouMean(written, meant string) source.Hint {
	return source.Hintf("did you mean %s?", meant).Replacing(written, meant)
}
