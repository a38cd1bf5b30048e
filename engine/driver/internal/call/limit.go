package call

import (
	"cmp"
	"context"
	"errors"
	"time"

	"palabre/engine/driver"
	"palabre/engine/internal/awake"
)

// With no timeout from the user, an agent is ended for its silence and not for being slow.
// A model can think for minutes, and some agents show nothing of it.
const (
	defaultSilence = 10 * time.Minute
	defaultTotal   = 2 * time.Hour
)

// Patience is how long a passing rate limit or a busy server is waited for, in all.
const Patience = 20 * time.Second

// RaiseTimeout is the way out of a limit that timeoutMs sets.
const RaiseTimeout = "raise its timeoutMs in the config"

// Limit applies the agent's limits on time. A deadline of ctx replaces its timeout, and either replaces the defaults.
func (c *Call) Limit(ctx context.Context) (context.Context, context.CancelFunc) {
	total := Milliseconds(c.Config.TimeoutMs)
	c.silence = Milliseconds(c.Config.IdleTimeoutMs)
	if _, has := ctx.Deadline(); !has && total == 0 {
		total, c.silence = defaultTotal, cmp.Or(c.silence, defaultSilence)
	}
	return c.LimitTo(ctx, total, RaiseTimeout)
}

// LimitTo bounds a part of the call, unless ctx has a deadline of its own.
func (c *Call) LimitTo(ctx context.Context, limit time.Duration, wayOut string) (context.Context, context.CancelFunc) {
	if _, has := ctx.Deadline(); has {
		return context.WithCancel(ctx)
	}
	return awake.WithTimeoutCause(ctx, limit, c.Fail(driver.KindTimeout, driver.Details{TimeoutMs: limit.Milliseconds()},
		"timed out after %s; %s", limit, wayOut))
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
	if own, ok := errors.AsType[*driver.Error](context.Cause(ctx)); ok {
		return own
	}
	if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return c.Fail(driver.KindCancelled, driver.Details{}, "was cancelled")
	}
	deadline, _ := ctx.Deadline()
	limit := max(deadline.Sub(c.began).Round(10*time.Millisecond), time.Millisecond)
	return c.Fail(driver.KindTimeout, driver.Details{TimeoutMs: limit.Milliseconds()},
		"timed out after %s; raise the timeout of this step", limit)
}

func (c *Call) silent() *driver.Error {
	wayOut := "raise or remove its idleTimeoutMs in the config"
	if c.Config.IdleTimeoutMs <= 0 {
		wayOut = "if it needs longer, set its timeoutMs in the config"
	}
	return c.Fail(driver.KindIdleTimeout, driver.Details{IdleTimeoutMs: c.silence.Milliseconds()}, "was silent for %s; %s", c.silence, wayOut)
}
