package check

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/spec"
)

// spoken is the key of the fact that the transcript has an entry. No phase can have that name.
const spoken = leftPrefix + "*"

func records(ph *spec.Phase) bool {
	return ph.Ask != nil && !ph.Ask.Unrecorded || ph.Record != nil || ph.Call != nil || ph.Damaged || ph.ActionMissing
}

// mayBeEmpty reports the two lists that a correct run can be expected to leave empty: what a filter
// kept, and the transcript before its first entry. Of any other list, its author knows more than its type says.
func (c *checker) mayBeEmpty(list ast.Node, s scope) bool {
	switch n := list.(type) {
	case *ast.BuiltinNode:
		return n.Name == "filter" && !countsItems(s)
	case *ast.IdentifierNode:
		return n.Value == "transcript" && s.facts[spoken] == nil && !s.assumeRun && !countsItems(s) &&
			!slices.ContainsFunc(c.mode.Phases, func(ph *spec.Phase) bool { return records(ph) && (hasRun(ph, s) || c.mustHaveRun(ph, s)) })
	}
	return false
}
