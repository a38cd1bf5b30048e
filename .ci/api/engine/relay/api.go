package relay

import (
	"context"
	"time"

	"palabre/engine/driver"
)

type CLI struct {
	Path    string
	Version *string
}

const CLIFailure Status = "cli-failure"
const Cancelled Status = "cancelled"

func Check(req Request, load Loader) error { panic(0) }

const CommandNotFound Status = "command-not-found"

type Config struct {
	Agents             []driver.Config
	AllowedTasks       []string
	ReviewRepositories []string
	Revision           string
}

type Conversation struct {
	Ref       string
	Provider  string
	Title     string
	Dir       string
	UpdatedAt time.Time
	Open      Fact
}

type Correlation struct {
	Status string
	Reason string
}

const DefaultTimeout time.Duration = 600000000000

type Delivery struct {
	Status         DeliveryStatus
	Persisted      Fact
	InActiveBranch Fact
}

const DeliveryReplied DeliveryStatus = "replied"

type DeliveryStatus string

const DeliveryUnknown DeliveryStatus = "unknown"

type Error struct {
	Kind    Status
	Message string
	Reason  string
}

func (*Error) Error() string { panic(0) }

type Fact uint8

func (Fact) String() string                   { panic(0) }
func (Fact) MarshalJSON() ([]byte, error)     { panic(0) }
func (*Fact) UnmarshalJSON(data []byte) error { panic(0) }

const IdentityMismatch Status = "identity-mismatch"
const InternalError Status = "internal-error"

func Invalid(reason string, format string, args ...any) *Error { panic(0) }

const InvalidRequest Status = "invalid-request"

func IsRepositoryPattern(s string) bool                              { panic(0) }
func List(agents []driver.Config, limit int) ([]Conversation, error) { panic(0) }

type Loader func() (Config, error)

const NeutralizationFailed Status = "neutralization-failed"
const No Fact = 1
const NoValidReply Status = "no-valid-reply"
const NotDelivered DeliveryStatus = "not-delivered"
const OutputTooLarge Status = "output-too-large"

func ParseRef(s string) (Ref, error) { panic(0) }

type Permissions struct {
	ApprovalPolicy string
	Sandbox        string
	Network        string
}

func (Permissions) MarshalJSON() ([]byte, error)     { panic(0) }
func (*Permissions) UnmarshalJSON(data []byte) error { panic(0) }

const PersistedNoReply DeliveryStatus = "persisted-no-reply"

type Queue struct {
	Attempted  bool
	Accepted   *Fact
	ItemID     string
	Diagnostic string
}

type ReadAccess struct {
	Status         string
	Reason         string
	FailedCommands int
}

const ReadUnavailable Status = "read-unavailable"

type Ref struct {
	Agent   string
	Session string
}

func (Ref) String() string      { panic(0) }
func Refused(err *Error) Result { panic(0) }

const Replied Status = "replied"

type Request struct {
	From    string
	To      string
	Message string
	Subject string
	Task    string
	PR      string
	Open    bool
	Timeout time.Duration
}

type Result struct {
	V                   int
	Type                string
	Status              Status
	ExitCode            int
	From                *Ref
	To                  *Target
	Subject             string
	Reply               string
	Delivery            Delivery
	Identity            *string
	ObservedModels      []string
	Error               *Error
	ExportPath          *string
	DurationMs          int64
	Nonce               string
	Retryable           bool
	Remedy              string
	RetryAfter          driver.RetryAfter
	PermissionsRestored *bool
	Warning             string
	ReadAccess          *ReadAccess
	CLI                 *CLI
	Task                *Task
	Mode                string
	Receiver            string
	Queue               *Queue
	Correlation         *Correlation
	TargetPermissions   *Permissions
}

func (Result) SchemaName() string { panic(0) }

const ReviewFailed Status = "review-failed"

func Send(ctx context.Context, req Request, load Loader) Result { panic(0) }

const SessionNotFound Status = "session-not-found"

type Status string

type Target struct {
	Ref
	Provider *string
}

const TargetBusy Status = "target-busy"
const TargetNotOpen Status = "target-not-open"
const TargetStateUnknown Status = "target-state-unknown"

type Task struct {
	Name        string
	PR          string
	HeadSHA     string
	Publication string
	ReviewURL   string
	Error       string
	Cancelled   bool
}

const Timeout Status = "timeout"
const Unknown Fact = 0
const UsageLimit Status = "usage-limit"
const Yes Fact = 2
