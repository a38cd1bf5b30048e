// Package awake has time limits that count only the time in which this process runs. An agent
// goes on while we are stopped by Ctrl+Z, and must not be blamed for an answer that we did not read.
package awake

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	step = 100 * time.Millisecond
	// A step that ends this late was slept through.
	late = 400 * time.Millisecond
	// catchUp is the least time that is left after that, to read what came meanwhile.
	catchUp = time.Second
)

// A Timer is a time.Timer that stands still with the process.
type Timer struct {
	restarted atomic.Bool
	// Stop keeps the timer from firing.
	Stop func()
}

// AfterFunc calls f after d, unless the timer is stopped. A zero d never passes.
func AfterFunc(d time.Duration, f func()) *Timer {
	stopped, stop := context.WithCancel(context.Background())
	t := &Timer{Stop: stop}
	if d > 0 {
		go t.run(stopped.Done(), d, f)
	}
	return t
}

// Restart counts from zero again. It is cheap, and safe for concurrent use.
func (t *Timer) Restart() { t.restarted.Store(true) }

func (t *Timer) run(stopped <-chan struct{}, d time.Duration, f func()) {
	for left, last := d, time.Now(); left > 0; {
		planned := min(left, step)
		select {
		case <-stopped:
			return
		case <-time.After(planned):
		}
		now := time.Now()
		if took := now.Sub(last); took > planned+late {
			left = max(left, catchUp)
		} else {
			left -= took
		}
		if t.restarted.Swap(false) {
			left = max(left, d)
		}
		last = now
	}
	f()
}

// WithTimeoutCause is context.WithTimeoutCause on a Timer. Its Deadline is the earliest at which it can end.
func WithTimeoutCause(parent context.Context, d time.Duration, cause error) (context.Context, context.CancelFunc) {
	if cause == nil {
		cause = context.DeadlineExceeded
	}
	inner, cancel := context.WithCancelCause(parent)
	c := &timeoutContext{Context: inner, deadline: time.Now().Add(d), done: make(chan struct{})}
	timer := AfterFunc(d, func() { cancel(cause) })
	context.AfterFunc(inner, func() {
		timer.Stop()
		c.err = inner.Err()
		if context.Cause(inner) == cause { //nolint:errorlint // it is this very value, or not ours
			c.err = context.DeadlineExceeded
		}
		close(c.done)
	})
	if inner.Err() != nil {
		<-c.done
	}
	return c, func() { cancel(nil) }
}

// A timeoutContext has a channel of its own, so that derived contexts take their error from Err.
type timeoutContext struct {
	context.Context
	deadline time.Time
	done     chan struct{}
	err      error
}

func (c *timeoutContext) Done() <-chan struct{} { return c.done }

func (c *timeoutContext) Deadline() (time.Time, bool) {
	if earlier, has := c.Context.Deadline(); has && earlier.Before(c.deadline) {
		return earlier, true
	}
	return c.deadline, true
}

func (c *timeoutContext) Err() error {
	if c.Context.Err() == nil {
		return nil
	}
	<-c.done
	return c.err
}
