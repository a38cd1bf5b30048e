package driver

import (
	"context"
	"encoding/json"
)

type Checker interface {
	Check(ctx context.Context, model string) error
}

type Config struct {
	Name              string
	Type              string
	Command           string
	Args              []string
	PromptMode        string
	ModelArg          string
	Shell             bool
	ResponseFormat    string
	AllowEmptyOutput  bool
	Cols              int
	Rows              int
	Model             string
	Role              string
	TimeoutMs         int64
	IdleTimeoutMs     int64
	MaxOutputBytes    int64
	BaseURL           string
	APIKeyEnv         string
	SystemPrompt      string
	Temperature       *float64
	KeepAlive         json.RawMessage
	ValidateModel     *bool
	AutoPullModel     bool
	PullTimeoutMs     int64
	UnloadOtherModels *bool
	Replies           []string
	Env               []string
}

type Details struct {
	Code            string
	Command         string
	TimeoutMs       int64
	IdleTimeoutMs   int64
	MaxOutputBytes  int64
	OutputBytes     int64
	ExitCode        int
	Signal          string
	Stderr          *string
	Raw             *string
	Status          int
	Model           string
	AvailableModels []string
	RetryAfter      RetryAfter
}

type Driver interface {
	Ask(ctx context.Context, req Request) (Reply, error)
}

type Error struct {
	Kind    Kind
	Message string
	Details Details
}

func (*Error) Error() string { panic(0) }

type Factory func(Config) (Driver, error)

type Kind string

const KindAuthFailed Kind = "auth-failed"
const KindCancelled Kind = "cancelled"
const KindCommandNotFound Kind = "command-not-found"
const KindEmptyOutput Kind = "empty-output"
const KindHTTPError Kind = "http-error"
const KindIdleTimeout Kind = "idle-timeout"
const KindModelPullFailed Kind = "model-pull-failed"
const KindModelUnavailable Kind = "model-unavailable"
const KindNonZeroExit Kind = "non-zero-exit"
const KindOutputTooLarge Kind = "output-too-large"
const KindSpawnFailed Kind = "spawn-failed"
const KindTimeout Kind = "timeout"
const KindUnknown Kind = "unknown"
const KindUnsupportedModel Kind = "unsupported-model"
const KindUsageLimit Kind = "usage-limit"

type Progress struct {
	Text     string
	Activity string
	Warning  string
}

type Registry map[string]Factory

func (Registry) Open(cfg Config) (Driver, error) { panic(0) }

type Reply struct {
	Text  string
	Model string
	Usage *Usage
}

type Request struct {
	Prompt     string
	Model      string
	Schema     json.RawMessage
	Dir        string
	OnProgress func(Progress)
}

func (Request) Report(p Progress) { panic(0) }

type RetryAfter struct {
	Seconds float64
	At      string
}

func (RetryAfter) String() string                   { panic(0) }
func (RetryAfter) MarshalJSON() ([]byte, error)     { panic(0) }
func (*RetryAfter) UnmarshalJSON(data []byte) error { panic(0) }

type Usage struct {
	InputTokens  int
	CachedTokens int
	OutputTokens int
	CostUSD      *float64
}
