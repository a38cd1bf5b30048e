package relay

import (
	"encoding/json"
	"fmt"

	"palabre/engine/driver"
)

// A Result is the outcome of one relay, whether it succeeded or not.
// relay-result.schema.json describes each field.
type Result struct {
	V              int      `json:"v"`
	Type           string   `json:"type"`
	Status         Status   `json:"status"`
	ExitCode       int      `json:"exitCode"`
	From           *Ref     `json:"from"`
	To             *Target  `json:"to"`
	Subject        string   `json:"subject,omitempty"`
	Reply          string   `json:"reply,omitempty"`
	Delivery       Delivery `json:"delivery"`
	Identity       *string  `json:"identity"`
	ObservedModels []string `json:"observedModels"`
	Error          *Error   `json:"error"`
	ExportPath     *string  `json:"exportPath"`
	DurationMs     int64    `json:"durationMs"`

	Nonce               string            `json:"nonce,omitempty"`
	Retryable           bool              `json:"retryable,omitempty"`
	Remedy              string            `json:"remedy,omitempty"`
	RetryAfter          driver.RetryAfter `json:"retryAfter,omitzero"`
	PermissionsRestored *bool             `json:"permissionsRestored,omitempty"`
	Warning             string            `json:"warning,omitempty"`
	ReadAccess          *ReadAccess       `json:"readAccess,omitempty"`
	CLI                 *CLI              `json:"cli,omitempty"`
	Task                *Task             `json:"task,omitempty"`

	// Mode is "background" or "open". A result that was stored earlier may have none.
	Mode string `json:"mode,omitempty"`

	// Only for an open conversation.
	Receiver          string       `json:"receiver,omitempty"`
	Queue             *Queue       `json:"queue,omitempty"`
	Correlation       *Correlation `json:"correlation,omitempty"`
	TargetPermissions *Permissions `json:"targetPermissions,omitempty"`
}

// SchemaName implements schemas.Document.
func (Result) SchemaName() string { return "relay-result" }

// Refused returns the result of a request that never got as far as [Send].
func Refused(err *Error) Result {
	result := newResult()
	result.end(err)
	return result
}

func newResult() Result {
	return Result{V: 1, Type: "relay-result", Mode: "background", ObservedModels: []string{}, Delivery: Delivery{NotDelivered, No, No}}
}

func (r *Result) end(err *Error) {
	r.Status, r.Error = Replied, err
	if err != nil {
		r.Status = err.Kind
	}
	r.ExitCode = r.Status.exitCode()
	r.Retryable = r.Status == TargetBusy
}

// A Status says how a relay ended.
type Status string

// The statuses.
const (
	Replied              Status = "replied"
	InternalError        Status = "internal-error"
	CLIFailure           Status = "cli-failure"
	NoValidReply         Status = "no-valid-reply"
	UsageLimit           Status = "usage-limit"
	OutputTooLarge       Status = "output-too-large"
	ReadUnavailable      Status = "read-unavailable"
	TargetBusy           Status = "target-busy"
	TargetStateUnknown   Status = "target-state-unknown"
	NeutralizationFailed Status = "neutralization-failed"
	TargetNotOpen        Status = "target-not-open"
	Timeout              Status = "timeout"
	IdentityMismatch     Status = "identity-mismatch"
	SessionNotFound      Status = "session-not-found"
	CommandNotFound      Status = "command-not-found"
	InvalidRequest       Status = "invalid-request"
	ReviewFailed         Status = "review-failed"
	Cancelled            Status = "cancelled"
)

func (s Status) exitCode() int {
	switch s {
	case Replied:
		return 0
	case CLIFailure, NoValidReply, UsageLimit, OutputTooLarge, ReadUnavailable:
		return 2
	case TargetBusy, TargetStateUnknown, NeutralizationFailed, TargetNotOpen:
		return 3
	case Timeout:
		return 4
	case IdentityMismatch:
		return 5
	case SessionNotFound:
		return 6
	case CommandNotFound:
		return 7
	case InvalidRequest:
		return 8
	case ReviewFailed:
		return 9
	case Cancelled:
		return 130
	}
	return 1
}

// An Error says why a relay did not end with a reply.
type Error struct {
	Kind    Status `json:"kind"`
	Message string `json:"message"`
	Reason  string `json:"reason,omitempty"` // only with InvalidRequest
}

func (e *Error) Error() string { return e.Message }

func fail(kind Status, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the refusal of a request, for one of the reasons that the schema lists.
func Invalid(reason, format string, args ...any) *Error {
	return &Error{Kind: InvalidRequest, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// A Ref names a conversation by the agent that holds it and its UUID.
type Ref struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
}

func (r Ref) String() string { return r.Agent + ":" + r.Session }

// A Target is the conversation that is addressed.
type Target struct {
	Ref
	Provider *string `json:"provider"`
}

// Delivery is what a caller relies on to decide whether to send again.
type Delivery struct {
	Status         DeliveryStatus `json:"status"`
	Persisted      Fact           `json:"persisted"`
	InActiveBranch Fact           `json:"inActiveBranch"`
}

// A DeliveryStatus says how far a message got.
type DeliveryStatus string

// Only NotDelivered makes it safe to send again.
const (
	DeliveryReplied  DeliveryStatus = "replied"
	PersistedNoReply DeliveryStatus = "persisted-no-reply"
	NotDelivered     DeliveryStatus = "not-delivered"
	DeliveryUnknown  DeliveryStatus = "unknown"
)

// A Fact is true, false or "unknown" in JSON.
type Fact uint8

// The zero Fact is Unknown.
const (
	Unknown Fact = iota
	No
	Yes
)

func factOf(holds bool, err error) Fact {
	switch {
	case err != nil:
		return Unknown
	case holds:
		return Yes
	}
	return No
}

const unknownJSON = `"unknown"`

func (f Fact) String() string { return [...]string{"unknown", "false", "true"}[f] }

// MarshalJSON implements json.Marshaler.
func (f Fact) MarshalJSON() ([]byte, error) {
	if f == Unknown {
		return []byte(unknownJSON), nil
	}
	return []byte(f.String()), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Fact) UnmarshalJSON(data []byte) error {
	switch string(data) {
	case "true":
		*f = Yes
	case "false":
		*f = No
	case unknownJSON:
		*f = Unknown
	default:
		return fmt.Errorf("%s is not true, false or %s", data, unknownJSON)
	}
	return nil
}

// ReadAccess reports that the target could not read its project.
type ReadAccess struct {
	Status         string `json:"status"`
	Reason         string `json:"reason"`
	FailedCommands int    `json:"failedCommands"`
}

// CLI is the program that was probed before a review.
type CLI struct {
	Path    string  `json:"path"`
	Version *string `json:"version"`
}

// A Task is the progress of a pull request review.
type Task struct {
	Name        string `json:"name"`
	PR          string `json:"pr"`
	HeadSHA     string `json:"headSha,omitempty"`
	Publication string `json:"publication"`
	ReviewURL   string `json:"reviewUrl,omitempty"`
	Error       string `json:"error,omitempty"`
	Cancelled   bool   `json:"cancelled,omitempty"`
}

// Queue is what became of the call to `codex queue`.
type Queue struct {
	Attempted  bool   `json:"attempted"`
	Accepted   *Fact  `json:"accepted,omitempty"`
	ItemID     string `json:"itemId,omitempty"`
	Diagnostic string `json:"diagnostic,omitempty"`
}

// Correlation says how far the history of an open conversation ties a reply to the message.
type Correlation struct {
	Status string `json:"status"`
	Reason string `json:"reason"`
}

// Permissions are those of the turn that answered. The zero value is "unknown" in JSON.
type Permissions struct {
	ApprovalPolicy string `json:"approvalPolicy,omitempty"`
	Sandbox        string `json:"sandbox,omitempty"`
	Network        string `json:"network,omitempty"`
}

type permissionFields Permissions

// MarshalJSON implements json.Marshaler.
func (p Permissions) MarshalJSON() ([]byte, error) {
	if p == (Permissions{}) {
		return []byte(unknownJSON), nil
	}
	return json.Marshal(permissionFields(p))
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Permissions) UnmarshalJSON(data []byte) error {
	if string(data) == unknownJSON {
		*p = Permissions{}
		return nil
	}
	return json.Unmarshal(data, (*permissionFields)(p))
}
