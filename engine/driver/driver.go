// Package driver defines how the engine talks to an agent. Each subpackage is one driver.
package driver

import (
	"context"
	"encoding/json"
)

// A Driver puts one prompt to an agent and returns its reply. It keeps no
// conversation between calls and must be safe for concurrent use.
type Driver interface {
	// Ask returns when the reply is complete or ctx is done, and leaves nothing running.
	// A failure should be an *Error; any other error is reported as KindUnknown.
	Ask(ctx context.Context, req Request) (Reply, error)
}

// A Checker is a Driver that can tell, at no cost, that a call would fail.
// Runs check every seated agent before their first call.
type Checker interface {
	// Check takes the model that a Request would name.
	Check(ctx context.Context, model string) error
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
	// OnProgress may be nil. Drivers call it through Report, from one goroutine
	// at a time and never after Ask has returned.
	OnProgress func(Progress)
}

// Report passes p to the request's OnProgress, if it has one.
func (r Request) Report(p Progress) {
	if r.OnProgress != nil {
		r.OnProgress(p)
	}
}

// Progress is news from a call under way. One field is set.
type Progress struct {
	// Text is the next piece of what the agent writes. It is a preview: Reply.Text decides.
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
	// Model is the model that answered, when the agent says so.
	Model string
	// Usage is nil when the agent reports none.
	Usage *Usage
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
