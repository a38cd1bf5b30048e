package engine

import (
	"encoding/json"
	"time"

	"palabre/engine/driver"
	"palabre/engine/journal"
	"palabre/engine/relay"
)

// The exit codes that do not come from an end phase.
const (
	exitFailed    = 1
	exitSuspended = 75
	exitCancelled = 130
)

// A Report says where a run stands and how it got there.
type Report struct {
	Plan   *Plan
	Topic  string
	Status journal.Status
	// Outcome is the name of the last phase.
	Outcome string
	// Success is set when the run reached an end phase that says so. Result is that phase's.
	Success  bool
	Result   any
	ExitCode int
	Failure  *Failure
	// Resumable is set when the run is stored and a resume could get further. Uncertain adds that
	// the run was stopped inside a program or a call that must not happen twice, so a resume needs Host.Uncertain.
	Resumable, Uncertain bool
	// Gate is what a suspended run waits for.
	Gate *Gate
	// View holds the mode's `view`, evaluated at the time of the report.
	View map[string]any

	// Work is what a run with a workspace has changed. It is nil for any other.
	Work *Work

	// Notes tell what a reader of the replies must know: who has stood in for whom, and what a rerun has reused. They end the export.
	Notes []string
	// Path lists the phases entered, named as in Key. Those of branches are in list order, as are Effects and Transcript.
	Path       []string
	Effects    []*Effect
	Transcript []Message
	Usage      Usage
	UpdatedAt  time.Time

	// Markdown is the export's text, and ExportPath where the host stored it. Either may be empty.
	Markdown   string
	ExportPath string

	// ended is the run's own frame once that has reached an end.
	ended          *frame
	readableResult string
}

// An Effect is a finished contact with the world, as the journal stores it.
// Action says which fields are set; Failure may be set for any.
type Effect struct {
	Key
	Action    string    `json:"action"`
	StartedAt time.Time `json:"startedAt"`
	EndedAt   time.Time `json:"endedAt"`

	Agent string `json:"agent,omitempty"`
	Role  string `json:"role,omitempty"`
	Model string `json:"model,omitempty"`
	// Text is the reply without its reasoning and its trailer. After a failure, it is what the agent had written.
	Text string `json:"text,omitempty"`
	// Cut says why Text stops before its end. Such a reply has no Output and no Trailer.
	Cut     string          `json:"cut,omitempty"`
	Output  json.RawMessage `json:"output,omitempty"`
	Trailer json.RawMessage `json:"trailer,omitempty"`
	Usage   *driver.Usage   `json:"usage,omitempty"`

	// Reused marks a result that a rerun has taken from an earlier run. It has no Usage, and counts as no call.
	Reused bool `json:"reused,omitempty"`
	// Commit is where a step in a workspace has left its copy.
	Commit string `json:"commit,omitempty"`

	// Args are a program's name and arguments.
	Args []string `json:"args,omitempty"`
	// Quiet marks a program whose output is for the mode alone, and not for a page or a terminal.
	Quiet bool `json:"-"`

	Command *Command       `json:"command,omitempty"`
	Program *ProgramResult `json:"program,omitempty"`
	Relay   *relay.Result  `json:"relay,omitempty"`
	Failure *Failure       `json:"failure,omitempty"`
}

// A Message is an entry of the transcript.
type Message struct {
	Phase string `json:"phase"`
	// Branch is named as in Key.
	Branch    string    `json:"branch,omitempty"`
	Agent     string    `json:"agent"`
	Role      string    `json:"role"`
	Text      string    `json:"text"`
	CreatedAt time.Time `json:"createdAt"`
}
