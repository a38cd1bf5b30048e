package driver

// A Kind classifies a failure. Its value is the `kind` of an `error` event.
type Kind string

// The kinds of failure that drivers report.
const (
	KindCommandNotFound  Kind = "command-not-found"
	KindSpawnFailed      Kind = "spawn-failed"
	KindTimeout          Kind = "timeout"
	KindIdleTimeout      Kind = "idle-timeout"
	KindOutputTooLarge   Kind = "output-too-large"
	KindEmptyOutput      Kind = "empty-output"
	KindRefused          Kind = "refused"
	KindInvalidOutput    Kind = "invalid-output"
	KindNonZeroExit      Kind = "non-zero-exit"
	KindUsageLimit       Kind = "usage-limit"
	KindAuthFailed       Kind = "auth-failed"
	KindUnsupportedModel Kind = "unsupported-model"
	KindModelUnavailable Kind = "model-unavailable"
	KindModelPullFailed  Kind = "model-pull-failed"
	KindHTTPError        Kind = "http-error"
	KindCancelled        Kind = "cancelled"
	KindUnknown          Kind = "unknown"
)

// An Error is a failed call.
type Error struct {
	Kind Kind `json:"kind"`
	// Message names the agent, the cause and how to fix it.
	Message string  `json:"message"`
	Details Details `json:"details,omitzero"`
}

func (e *Error) Error() string { return e.Message }

// Details holds the facts behind an Error. Which are set depends on its Kind.
type Details struct {
	Code            string   `json:"code,omitempty"`
	Command         string   `json:"command,omitempty"`
	TimeoutMs       int64    `json:"timeoutMs,omitempty"`
	IdleTimeoutMs   int64    `json:"idleTimeoutMs,omitempty"`
	MaxOutputBytes  int64    `json:"maxOutputBytes,omitempty"`
	OutputBytes     int64    `json:"outputBytes,omitempty"`
	ExitCode        int      `json:"exitCode,omitempty"`
	Signal          string   `json:"signal,omitempty"`
	Stderr          *string  `json:"stderr,omitempty"`
	Raw             *string  `json:"raw,omitempty"`
	Status          int      `json:"status,omitempty"`
	Model           string   `json:"model,omitempty"`
	AvailableModels []string `json:"availableModels,omitzero"`
	// RetryAfter tells when a usage limit lifts.
	RetryAfter RetryAfter `json:"retryAfter,omitzero"`
}
