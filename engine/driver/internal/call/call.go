// Package call is what the built-in drivers share: limits, progress, the wording
// of failures, and the running of a program or an HTTP request for an agent.
package call

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode"

	"palabre/engine/driver"
	"palabre/engine/internal/fault"
	"palabre/engine/text"
)

// The limits of an agent whose config sets none.
const (
	DefaultTimeout   = 180 * time.Second
	defaultMaxOutput = 50 << 20
)

// A Call is one request to one agent. It is not safe for concurrent use.
type Call struct {
	Config  driver.Config
	Request driver.Request
	// Model is the model to ask for, or empty for the agent's default.
	Model string

	began   time.Time
	scratch string
	cleaner text.Cleaner
	shown   bool   // some text has been reported
	blank   string // white space that is reported only if more text follows
}

// New begins a call.
func New(cfg driver.Config, req driver.Request) *Call {
	if cfg.MaxOutputBytes <= 0 {
		cfg.MaxOutputBytes = defaultMaxOutput
	}
	return &Call{Config: cfg, Request: req, Model: cmp.Or(req.Model, cfg.Model), began: time.Now()}
}

// Limit applies the agent's timeout, or else fallback, unless ctx has a deadline of its own.
func (c *Call) Limit(ctx context.Context, fallback time.Duration) (context.Context, context.CancelFunc) {
	return c.LimitTo(ctx, cmp.Or(Milliseconds(c.Config.TimeoutMs), fallback), "timeoutMs")
}

// LimitTo is Limit for a time that comes from another setting of the config.
func (c *Call) LimitTo(ctx context.Context, limit time.Duration, setting string) (context.Context, context.CancelFunc) {
	if _, has := ctx.Deadline(); has {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, c.Fail(driver.KindTimeout, driver.Details{TimeoutMs: limit.Milliseconds()},
		"timed out after %s; raise its %s in the config", limit, setting))
}

// Milliseconds converts a setting. One that is not positive is unset.
func Milliseconds(ms int64) time.Duration {
	const year = 365 * 24 * time.Hour
	return time.Duration(min(max(ms, 0), year.Milliseconds())) * time.Millisecond
}

// Interrupted returns the failure of a call whose ctx is done, or else nil.
func (c *Call) Interrupted(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return c.Fail(driver.KindCancelled, driver.Details{}, "was cancelled")
	}
	if own, ok := errors.AsType[*driver.Error](context.Cause(ctx)); ok {
		return own
	}
	deadline, _ := ctx.Deadline()
	limit := max(deadline.Sub(c.began).Round(10*time.Millisecond), time.Millisecond)
	return c.Fail(driver.KindTimeout, driver.Details{TimeoutMs: limit.Milliseconds()},
		"timed out after %s; raise the timeout of this step", limit)
}

// Text reports the next piece of what the agent writes. The pieces add up to a clean, trimmed text.
func (c *Call) Text(piece string) {
	piece = c.blank + c.cleaner.Next(piece)
	if !c.shown {
		piece = strings.TrimLeftFunc(piece, unicode.IsSpace)
	}
	visible := strings.TrimRightFunc(piece, unicode.IsSpace)
	c.blank = piece[len(visible):]
	if visible != "" {
		c.shown = true
		c.Request.Report(driver.Progress{Text: visible})
	}
}

// Paragraph sets what the agent writes next apart from what it has written.
func (c *Call) Paragraph() { c.blank = "\n\n" }

// Activity reports what the agent is doing.
func (c *Call) Activity(words ...string) {
	const limit = 80
	activity := []rune(fault.Quote(strings.Join(words, " ")))
	if len(activity) > limit {
		activity = append(activity[:limit-1], '…')
	}
	if len(activity) > 0 {
		c.Request.Report(driver.Progress{Activity: string(activity)})
	}
}

// Warn reports a warning. Like a failure's message, it follows the agent's name.
func (c *Call) Warn(format string, args ...any) {
	c.Request.Report(driver.Progress{Warning: c.sentence(format, args...)})
}

// CutShort warns that the model stopped for lack of room.
func (c *Call) CutShort() { c.Warn("reached its length limit, so its reply is cut short") }

// Finish cleans a reply, and refuses an empty one with the given details.
func (c *Call) Finish(reply driver.Reply, details driver.Details) (driver.Reply, error) {
	reply.Text, reply.Model = Tidy(reply.Text), fault.Quote(reply.Model)
	if reply.Text == "" && !c.Config.AllowEmptyOutput {
		return driver.Reply{}, c.Fail(driver.KindEmptyOutput, details,
			"gave an empty reply; try again, or check that it answers when run by itself")
	}
	return reply, nil
}

// Tidy gives a text the form that replies have.
func Tidy(s string) string { return strings.TrimSpace(text.Clean(s)) }

// WithSchemaFallback returns ask's result. If the agent refused the request's
// schema before writing anything, it calls ask again with no schema.
func (c *Call) WithSchemaFallback(ask func() (driver.Reply, error)) (driver.Reply, error) {
	reply, err := ask()
	failed, ok := errors.AsType[*driver.Error](err)
	if !ok || c.Request.Schema == nil || c.shown || failed.Kind != driver.KindNonZeroExit && failed.Kind != driver.KindHTTPError {
		return reply, err
	}
	cause := strings.ToLower(strings.TrimPrefix(failed.Message, c.Config.Name))
	if !strings.Contains(cause, "schema") && !strings.Contains(cause, "response_format") && !strings.Contains(cause, "grammar") {
		return reply, err
	}
	c.Request.Schema = nil
	return ask()
}
