package batch

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/driver/internal/shape"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/lines"
	"palabre/engine/internal/proc"
)

// A Turn is one run of a CLI. Its Dialect fills in the exported fields.
type Turn struct {
	*call.Call
	// Sandbox is known only when the request may edit or run commands.
	Sandbox grant.Sandbox
	// Shape is the schema that the CLI was given.
	Shape shape.Shape
	Reply driver.Reply
	// Over is true once the CLI has reported the end of the turn, as a success or a failure.
	Over bool
	// Parting is how long the CLI may then take to exit.
	Parting time.Duration
	// StopReason is the vendor's word for why the reply ended.
	StopReason string
	// Refusal is the failure that the CLI reported, if any.
	Refusal *call.Refusal

	cli     CLI
	dialect Dialect
	events  lines.Writer
	// onEvent is called after each event, when it is not nil.
	onEvent  func()
	streamed bool            // an event has come
	plain    strings.Builder // stdout, until then
	stderr   strings.Builder
	forked   bool // the CLI was told to fork a conversation
	answered bool // the model has written something or used a tool

	retryCause   string // why the CLI is retrying
	limitedSince time.Time
}

// ErrOver is what a Dialect returns to stop a CLI that would make more paid requests after the turn is Over.
var ErrOver = errors.New("the turn is over")

// NewTurn returns a turn that has read nothing yet.
func (cli CLI) NewTurn(c *call.Call, sandbox grant.Sandbox) *Turn {
	t := &Turn{Call: c, Sandbox: sandbox, Parting: 2 * time.Second, cli: cli}
	t.dialect = cli.NewDialect(t)
	t.events.Each = t.event
	return t
}

// Write takes the next piece of stdout.
func (t *Turn) Write(p []byte) (int, error) {
	if !t.streamed {
		t.plain.Write(p)
	}
	return t.events.Write(p)
}

func (t *Turn) event(line []byte) error {
	kind := call.Decode[struct{ Type string }](line).Type
	if kind == "" {
		return nil
	}
	t.streamed = true
	err := t.dialect.Event(kind, line)
	if t.onEvent != nil {
		t.onEvent()
	}
	return err
}

// Stderr returns a writer for the CLI's stderr.
func (t *Turn) Stderr() io.Writer { return io.MultiWriter(&t.stderr, &lines.Writer{Each: t.log}) }

func (t *Turn) log(line []byte) error {
	if logger, ok := t.dialect.(Logger); ok {
		return logger.Log(string(line))
	}
	return nil
}

// Progressing notes that the model has answered, so earlier retries are over.
func (t *Turn) Progressing() { t.answered, t.retryCause, t.limitedSince = true, "", time.Time{} }

// Retrying notes that the CLI will try again after delay. It returns
// the error that stops the CLI when a usage limit is not worth the wait.
func (t *Turn) Retrying(cause call.Refusal, delay time.Duration) error {
	t.retryCause = fault.Quote(cause.Words)
	t.Activity("Retrying:", t.retryCause)
	if kind, _ := fault.Classify(cause.Words); cmp.Or(cause.Kind, kind) != driver.KindUsageLimit {
		return nil
	}
	if t.limitedSince.IsZero() {
		t.limitedSince = time.Now()
	}
	if time.Since(t.limitedSince)+delay < call.Patience {
		return nil
	}
	cause.RetryAfter = cmp.Or(cause.RetryAfter, driver.RetryAfter{Seconds: delay.Round(time.Second).Seconds()})
	return t.GiveUp(cause)
}

// GiveUp returns the error that stops a CLI whose retries cannot succeed.
func (t *Turn) GiveUp(cause call.Refusal) error {
	return t.refused(cause, call.ExitDetails(proc.Exit{}, t.stderr.String()))
}

func (t *Turn) refused(cause call.Refusal, details driver.Details) error {
	if err := t.Explain(cause, details, t.cli.SignIn); err != nil {
		return err
	}
	return t.Exited(details, cause.Words)
}

// An ExitReader is a Dialect whose CLI tells the kind of a failure by its exit code.
type ExitReader interface{ KindOfExit(code int) driver.Kind }

// A Recorder is a Dialect whose CLI leaves the reason for its reply's end in a file.
type Recorder interface{ RecordedStopReason() string }

// Outcome is the result of a turn whose CLI has exited.
func (t *Turn) Outcome(exit proc.Exit) (driver.Reply, error) {
	stderr := call.Tidy(t.stderr.String())
	details := call.ExitDetails(exit, stderr)
	// Once the CLI has reported a complete reply, its exit code does not matter.
	if t.Refusal != nil || exit.Code != 0 && !t.Over {
		cause := *cmp.Or(t.Refusal, new(call.Refusal))
		cause.Words = cmp.Or(cause.Words, stderr, t.plain.String())
		if reader, ok := t.dialect.(ExitReader); ok && exit.Signal == "" {
			cause.Kind = cmp.Or(cause.Kind, reader.KindOfExit(exit.Code))
		}
		return driver.Reply{Text: call.Tidy(cause.Rejected), Usage: t.Reply.Usage}, t.refused(cause, details)
	}
	switch {
	case !t.streamed:
		// A wrapper may ignore our flags and print the reply as plain text.
		t.Reply.Text = t.plain.String()
		t.Text(t.Reply.Text)
	case !t.Over:
		return driver.Reply{}, t.Fail(driver.KindEmptyOutput, details,
			"exited before the end of its reply; try again, or upgrade it with `%s`", t.cli.Upgrade)
	}
	if call.Tidy(t.Reply.Text) == "" {
		if err := t.Explain(call.Refusal{Words: stderr}, details, t.cli.SignIn); err != nil {
			return driver.Reply{}, err
		}
	}
	if recorder, ok := t.dialect.(Recorder); ok && t.StopReason == "" {
		t.StopReason = recorder.RecordedStopReason()
	}
	t.Reply.Text = t.Shape.Restore(t.Reply.Text)
	return t.Finish(t.Reply, t.StopReason, details)
}
