package engine

import "time"

// A StepKind says what a Step reports.
type StepKind int

// The kinds of step. More may be added.
const (
	// PhaseEntered opens a visit.
	PhaseEntered StepKind = iota + 1
	// GuardTested sets Text to the guard, and Edge, To, Holds and Reads.
	GuardTested
	// EdgeTaken sets Edge and To.
	EdgeTaken
	// CallStarted sets Agent and Role, as do the three kinds that follow.
	CallStarted
	// CallText sets Text to the next piece of the reply, without its trailer.
	CallText
	// CallActivity sets Text to what the agent is doing.
	CallActivity
	// CallEnded sets Effect, and Usage to the run's total.
	CallEnded
	// ProgramStarted sets Text to the command.
	ProgramStarted
	// BranchEnded closes the branch that Key names.
	BranchEnded
	// Progressed sets Total, Done and Failed: the items or branches of a visit, when it starts and when one of them ends.
	Progressed
	// LimitAwaited sets Agent, Role and Left, each second while a call waits for a usage limit to reset.
	LimitAwaited
)

// A Step is a moment of a run, for those who watch it. Steps that are replayed from a journal are not reported.
// Those of different branches come as they happen, in any order.
type Step struct {
	Kind StepKind
	Key
	Agent, Role string
	Text        string
	// Structured says that the Text of a CallText is a piece of JSON.
	Structured bool
	// Edge is the Label of an Edge of the mode's Graph.
	Edge, To string
	Holds    bool
	// Reads lists the values that a guard read, as `visits.draft = 2`.
	Reads  []string
	Effect *Effect
	Usage  Usage

	Total, Done, Failed int
	Left                time.Duration
}
