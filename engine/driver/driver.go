// Package driver defines how the engine talks to an agent. Each subpackage is one driver.
package driver

import (
	"context"
	"encoding/json"
)

// A Driver puts one prompt to an agent and returns its reply. It keeps no conversation
// between calls unless a request has a Thread, and must be safe for concurrent use.
type Driver interface {
	// Ask returns when the reply has ended or ctx is done, and leaves nothing running.
	//
	// A reply ends in one of three ways. It is finished; or it is cut, and Reply.Cut says why;
	// or it is refused, which is an error of KindRefused. An ending that the driver does not know is a cut.
	//
	// A failure should be an *Error; any other error is reported as KindUnknown.
	// The Reply returned with it may hold what the agent had written and used by then.
	Ask(ctx context.Context, req Request) (Reply, error)
}

// A Checker is a Driver that can tell, at no cost, that a call would fail.
// Runs check every seated agent before their first call.
type Checker interface {
	// Check takes the model that a Request would name.
	Check(ctx context.Context, model string) error
}

// A Warner is a Driver that can tell, at no cost, what the user should know before the first call:
// that the agent can write, say, or that a setting of the project will not be used.
type Warner interface {
	// Warnings takes the folder that a Request would name. Each warning starts with the agent's name.
	Warnings(dir string) []string
}

// A Request is one call.
type Request struct {
	Prompt string
	// Model replaces the agent's own model when it is not empty.
	Model string
	// Schema is the JSON Schema that the whole reply must fit, or nil. The prompt already
	// asks for it and the engine validates the reply, so a driver may ignore it.
	Schema json.RawMessage
	// Dir is where the agent works; empty means the current directory.
	Dir string
	// Workspace is nil unless Dir is in a private copy. It is set whenever Allow has Edit or Shell.
	Workspace *Workspace
	// Allow has grants only for a Granter.
	Allow Grants
	// NoProjectInstructions asks the agent not to load AGENTS.md and its like from Dir, since they may be what it is to judge.
	// A driver whose agent has no switch for that ignores it.
	NoProjectInstructions bool
	// Thread is nil for a call that stands alone. A driver may ignore it, since Prompt quotes what came before.
	Thread *Thread
	// OnProgress may be nil. Drivers call it through Report, from one goroutine
	// at a time and never after Ask has returned.
	OnProgress func(Progress)
}

// A Thread asks a driver to have the agent keep the conversation, and to name it in Reply.Conversation.
type Thread struct {
	// From is the Conversation of the previous turn, or empty. It must be forked and never changed, so that a retry starts clean.
	From string
	// Prompt is sent in place of the request's when From could be forked. It quotes nothing.
	Prompt string
}

// Report passes p to the request's OnProgress, if it has one.
func (r Request) Report(p Progress) {
	if r.OnProgress != nil {
		r.OnProgress(p)
	}
}

// Progress is an update from a running call. One field is set.
type Progress struct {
	// Text is the next piece of what the agent writes. It is only a preview: Reply.Text is the final text.
	Text string
	// Activity says in a few words what the agent is doing, such as "Read main.go".
	Activity string
	// Warning is something the user should know although the call goes on.
	Warning string
}

// A Reply is what an agent answered.
type Reply struct {
	// Text is the reply. With native structured output it is the JSON text of the value.
	Text string
	// Cut says in a few words why Text stops before its end, such as "length limit". It is empty for a finished reply.
	Cut string
	// Model is the model that answered, when the agent says so.
	Model string
	// Usage is nil when the agent reports none.
	Usage *Usage
	// Conversation is the agent's own id for the conversation that a request with a Thread has left, or empty.
	Conversation string
}

// Usage is what one call consumed.
type Usage struct {
	// InputTokens includes CachedTokens.
	InputTokens  int `json:"inputTokens"`
	CachedTokens int `json:"cachedTokens"`
	OutputTokens int `json:"outputTokens"`
	// CostUSD is nil when the agent reports no price.
	CostUSD *float64 `json:"costUsd,omitempty"`
}
