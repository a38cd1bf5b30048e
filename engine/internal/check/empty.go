package check

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"palabre/engine/internal/spec"
)

// transcriptNotEmpty is the key of the fact that the transcript has an entry. No phase can have that name.
const transcriptNotEmpty = leftPrefix + "*"

func addsToTranscript(ph *spec.Phase) bool {
	return ph.Ask != nil && !ph.Ask.Unrecorded || ph.Record != nil || ph.Call != nil || ph.Damaged || ph.ActionMissing ||
		slices.ContainsFunc(ph.Branches, addsToTranscript)
}

// mayBeEmpty is true for the two lists that a correct run may well leave empty: the result of a filter, and
// the transcript before its first entry. For any other list, the author is trusted to know that it has items.
func (c *checker) mayBeEmpty(list ast.Node, s scope) bool {
	switch n := list.(type) {
	case *ast.BuiltinNode:
		return n.Name == "filter" && !countsItems(s)
	case *ast.IdentifierNode:
		if n.Value != "transcript" {
			return false
		}
		hasEntry := s.facts[transcriptNotEmpty] != nil || s.assumeRun
		addedEntry := func(ph *spec.Phase) bool { return addsToTranscript(ph) && (hasRun(ph, s) || c.mustHaveRun(ph, s)) }
		return !hasEntry && !countsItems(s) && !slices.ContainsFunc(c.mode.Phases, addedEntry)
	}
	return false
}
