package check

import (
	"maps"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/types"
)

// A scope is what is known at one point of one expression. It is passed by value and never changed in place.
type scope struct {
	// phase is nil for what can be evaluated anywhere in the run.
	phase *spec.Phase
	facts facts
	// globals replaces the run's globals before the run has begun.
	globals types.Fields
	locals  types.Fields
	lets    []let
	// item and accumulator are # and #acc.
	item, accumulator *types.Type
	// assumeRun treats every phase as having run. It is for expressions that have no place in the graph.
	assumeRun bool
	// exporting marks the export, which is checked at every end and may serve only some.
	exporting bool

	// acted is set once the phase's action is over.
	acted bool

	expr *eval.Expr
	// wanted is what the place of the expression takes, when that is known. It is used only for hints.
	wanted *types.Type
	// blame is where to report what goes wrong inside the prelude.
	blame func() source.Pos
}

// A let is a condition that has been given a name, with what is known when it holds and when it does not.
type let struct {
	name    string
	yes, no facts
}

// localNames says where each name that only some places have can be used.
var localNames = map[string]string{
	"item":    "an ask, a run or a call with each",
	"index":   "an ask, a run or a call with each",
	"self":    "the prompt, require and events of an ask",
	"reply":   "the require and reply event of an ask",
	"command": "the require of a command",
}

func (s scope) bind(name string, t *types.Type) scope {
	if name == "" {
		return s
	}
	locals := types.Fields{}
	maps.Copy(locals, s.locals)
	locals[name] = t
	s.locals = locals
	s.facts = s.facts.forget(name)
	return s
}

func (s scope) knowing(more facts) scope {
	s.facts = s.facts.and(more)
	return s
}

func (s scope) wantedValues() []any {
	if s.wanted == nil {
		return nil
	}
	return s.wanted.Enum
}
