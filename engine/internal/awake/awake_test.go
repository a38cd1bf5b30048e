package awake

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestRestartAndStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, fired := time.Now(), make(chan time.Duration, 2)
		note := func() { fired <- time.Since(start) }
		AfterFunc(time.Second, note).Stop()
		timer := AfterFunc(time.Minute, note)
		time.Sleep(50*time.Second + step/2)
		timer.Restart()
		if got, want := <-fired, 110*time.Second+step; got != want {
			t.Errorf("it fired after %v, want %v", got, want)
		}
	})
}

func TestDerivedContextsSeeTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause := errors.New("too slow")
		ctx, cancel := WithTimeoutCause(t.Context(), time.Minute, cause)
		defer cancel()
		child, cancelChild := context.WithCancel(ctx)
		defer cancelChild()
		<-child.Done()
		if deadline, _ := child.Deadline(); !errors.Is(child.Err(), context.DeadlineExceeded) || !errors.Is(context.Cause(child), cause) || !deadline.Equal(time.Now()) {
			t.Errorf("got %v, %v at %v", child.Err(), context.Cause(child), deadline)
		}

		ctx, cancel = WithTimeoutCause(t.Context(), time.Minute, nil)
		cancel()
		if !errors.Is(ctx.Err(), context.Canceled) {
			t.Errorf("after cancel: %v", ctx.Err())
		}
	})
}
