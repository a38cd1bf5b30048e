package check

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
)

// maxComparedRoutes is how many routes above it a route is compared with. Comparing all would take quadratic time.
const maxComparedRoutes = 30

// checkRoutes checks the guards of next, and reports a missing fallback and routes that are never taken.
func (c *checker) checkRoutes(s scope) {
	ph := s.phase
	// above holds the routes before this one, without those whose guard has a mistake.
	var above []spec.Route
	for _, command := range ph.Wait {
		if command.To.Name != "" {
			_, s = commandGiven(command, s) // it has its own `to`, so it never reaches next
		}
	}
	for _, route := range ph.Next {
		before := c.Count()
		_, s = c.guard(route.When, s)
		if ph.Damaged || c.Count() > before || route.When != nil && route.When.Tree == nil {
			continue
		}
		if c.checkTaken(route, above, scope{phase: ph}) {
			c.checkOverrun(route, above)
			above = append(above, route)
		}
	}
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
}

// checkTaken reports whether a route can be taken, and says why when it cannot.
func (c *checker) checkTaken(route spec.Route, above []spec.Route, s scope) bool {
	at, own := route.To.Pos, claim{&ast.BoolNode{Value: true}, true}
	if route.When != nil {
		at, own.node = route.When.Pos(), route.When.Tree
	}
	if !c.possible(s, own) {
		c.Warnf(at, source.RuleShadowedRoute, "this route is never taken, since its guard can never hold; fix the guard or remove the route")
		return false
	}
	claims := []claim{own}
	for _, earlier := range above[max(0, len(above)-maxComparedRoutes):] {
		// The fallback is required even when the guards leave nothing for it.
		if earlier.When == nil || earlier.When.Source == "true" || route.When != nil && !c.possible(s, own, claim{earlier.When.Tree, false}) {
			c.Errorf(at, source.RuleShadowedRoute, "this route is never taken, since the route to %q on line %d always matches first; reorder them or remove one",
				earlier.To.Name, earlier.To.Pos.Line)
			return false
		}
		claims = append(claims, claim{earlier.When.Tree, false})
	}
	if route.When != nil && len(above) > 1 && !c.possible(s, claims...) {
		c.Errorf(at, source.RuleShadowedRoute, "this route is never taken, since one of the routes above it always matches first; reorder them or remove one")
		return false
	}
	return true
}

// checkOverrun reports a guard that counts the visits to a phase and lets through more than the phase's limit.
func (c *checker) checkOverrun(route spec.Route, above []spec.Route) {
	target := c.mode.Phase(route.To.Name)
	if target == nil || target.Limit == nil || target.Limit.Tree == nil {
		return
	}
	var culprit *eval.Expr
	for i, r := range append(slices.Clip(above), route) {
		if r.When == nil {
			continue
		}
		for _, part := range conjuncts(claim{r.When.Tree, i == len(above)}) {
			switch excess, counted := excessOver(target, part); {
			case counted && excess > 0:
				culprit = r.When
			case c.mode.Library.Search("visits", "vars", "transcript").InTree(part.node):
				return // this part may be what enforces the limit
			}
		}
	}
	if culprit != nil {
		c.Warnf(culprit.Pos(), source.RuleLimitOverrun,
			"with this guard the run can enter phase %q more often than its limit of %s, which fails it; go there only when visits.%s < %s",
			target.Name, target.Limit.Source, target.Name, target.Limit.Source)
	}
}

// conjuncts splits a claim into those that must all be true.
func conjuncts(whole claim) []claim {
	switch n := whole.node.(type) {
	case *ast.UnaryNode:
		return conjuncts(claim{n.Node, !whole.holds})
	case *ast.BinaryNode:
		if isAnd(n) && whole.holds || isOr(n) && !whole.holds {
			return append(conjuncts(claim{n.Left, whole.holds}), conjuncts(claim{n.Right, whole.holds})...)
		}
	}
	return []claim{whole}
}

// excessOver reads `visits.x < n` and similar tests, and returns how many visits it allows beyond the limit of x.
func excessOver(ph *spec.Phase, part claim) (excess float64, counted bool) {
	n, ok := part.node.(*ast.BinaryNode)
	if !ok {
		return 0, false
	}
	count, operator, most := n.Left, n.Operator, n.Right
	if pathOf(count) != "visits."+ph.Name {
		count, operator, most = most, mirrored[operator], count
	}
	if !part.holds {
		operator = map[string]string{">=": "<", ">": "<="}[operator]
	}
	allowedBase, allowed := splitOffset(most)
	limitBase, limit := splitOffset(ph.Limit.Tree)
	if operator == "<=" {
		allowed++
	}
	return allowed - limit, pathOf(count) == "visits."+ph.Name && (operator == "<" || operator == "<=") && allowedBase == limitBase
}

// splitOffset reads `x + 1` as x and 1, and `3` as nothing and 3.
func splitOffset(node ast.Node) (base string, offset float64) {
	if n, written := constantNumber(node); written {
		return "", n
	}
	if sum, ok := node.(*ast.BinaryNode); ok {
		if n, written := constantNumber(sum.Right); written && sum.Operator == "+" {
			return sum.Left.String(), n
		} else if written && sum.Operator == "-" {
			return sum.Left.String(), -n
		}
	}
	return node.String(), 0
}
