// Package script is an agent that gives canned replies, for tests and demonstrations.
package script

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
)

// New makes the driver of type "script". It answers with cfg.Replies in order, a word at a time.
func New(cfg driver.Config) (driver.Driver, error) { return Paced(0)(cfg) }

// Paced is New with a pause before each word, so that a person can follow.
func Paced(pause time.Duration) driver.Factory {
	return func(cfg driver.Config) (driver.Driver, error) {
		if len(cfg.Replies) == 0 {
			return nil, fmt.Errorf("agent %q is scripted but has no replies; list them under replies", cfg.Name)
		}
		return &agent{cfg: cfg, pause: pause}, nil
	}
}

type agent struct {
	cfg   driver.Config
	pause time.Duration
	asked atomic.Int64
}

// CheckGrants accepts them all, since canned replies use none.
func (*agent) CheckGrants(context.Context, driver.Request) (unconfined bool, err error) {
	return false, nil
}

func (a *agent) Ask(ctx context.Context, req driver.Request) (driver.Reply, error) {
	c := call.New(a.cfg, req)
	ctx, cancel := c.Limit(ctx)
	defer cancel()
	if err := c.Interrupted(ctx); err != nil {
		return driver.Reply{}, err
	}
	turn := int(a.asked.Add(1))
	if turn > len(a.cfg.Replies) {
		return driver.Reply{}, c.Fail(driver.KindEmptyOutput, driver.Details{},
			"has no scripted reply for call %d; add one to its replies", turn)
	}
	reply := a.cfg.Replies[turn-1]
	for word := range strings.SplitAfterSeq(reply, " ") {
		if a.pause > 0 {
			select {
			case <-time.After(a.pause):
			case <-ctx.Done():
				return driver.Reply{}, c.Interrupted(ctx)
			}
		}
		c.Text(word)
	}
	return c.Finish(driver.Reply{Text: reply}, "", driver.Details{})
}
