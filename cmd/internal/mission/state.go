package mission

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"palabre/engine"
)

// State is a mission as programs see it, in state.json and in mission-result.
type State struct {
	V         int    `json:"v"`
	ID        string `json:"id"`
	CreatedAt Time   `json:"createdAt"`
	UpdatedAt Time   `json:"updatedAt"`
	Workspace string `json:"workspace"`
	Config    string `json:"config"`
	Language  string `json:"language"`

	// From the mode's view.
	Objective      string   `json:"objective"`
	Criteria       string   `json:"criteria"`
	From           string   `json:"from"`
	To             string   `json:"to"`
	Tasks          []string `json:"tasks"`
	MaxSteps       int      `json:"maxSteps"`
	TimeoutSeconds int      `json:"timeoutSeconds"`
	Deadline       int64    `json:"deadline"` // in epoch milliseconds
	Status         string   `json:"status"`
	StopReason     *string  `json:"stopReason"`
	Steps          []Step   `json:"steps"`

	unknown unknownFields
}

// running is the status of a mission in a step. The other statuses that matter here are kinds of refusal too.
const running = "running"

// SchemaName implements schemas.Document.
func (State) SchemaName() string { return "mission-result/state" }

// A Step is one message. It has no Result while it is under way, or if it was cut short.
type Step struct {
	Number     int     `json:"number"`
	Task       string  `json:"task"`
	Message    string  `json:"message"`
	PR         string  `json:"pr,omitempty"`
	StartedAt  Time    `json:"startedAt"`
	FinishedAt Time    `json:"finishedAt,omitempty"`
	Result     *Result `json:"result,omitempty"`

	unknown unknownFields
}

// stateOf adds the facts about a run to its mode's view. stoppedAt is zero unless it was asked to stop.
func stateOf(report *engine.Report, stoppedAt time.Time) (State, error) {
	var state State
	view, err := json.Marshal(report.View)
	if err == nil {
		err = json.Unmarshal(view, &state)
	}
	// Of the view's other fields, only those that an imported state came with are printed.
	imported := state.unknown["unknownFields"]
	state.unknown = nil
	if err == nil && imported != nil {
		err = json.Unmarshal(imported, &state.unknown)
	}
	session := report.Plan.Setup().Session
	state.V, state.ID, state.Workspace, state.Config, state.Language = 1, session.ID, session.Dir, session.Config, session.Language
	state.CreatedAt = timeOf(session.StartedAt)
	state.UpdatedAt = max(state.UpdatedAt, state.CreatedAt, timeOf(stoppedAt))
	for _, effect := range report.Effects {
		state.UpdatedAt = max(state.UpdatedAt, timeOf(effect.EndedAt))
	}
	return state, err
}

// An Error is a refusal. Kind is one of the constants, or the kind of a requirement in the mode.
type Error struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// The refusals that do not come from the mode.
const (
	InvalidArguments = "invalid-arguments"
	NotFound         = "not-found"
	InvalidState     = "invalid-state"
	Busy             = "busy"
	Stopped          = "stopped"
	Uncertain        = "uncertain"
	StorageError     = "storage-error"
)

func (e *Error) Error() string { return e.Message }

func refuse(kind, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// AsError returns err as a refusal, of the given kind unless it is one already.
func AsError(err error, kind string) *Error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal
	}
	return &Error{Kind: kind, Message: err.Error()}
}
