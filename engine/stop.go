package engine

import (
	"context"
	"time"

	"palabre/engine/journal"
)

func (r *run) stopRequest() *journal.Stop {
	if r.log == nil {
		return nil
	}
	return journal.Stopped(r.log.Path())
}

// watchForStop cancels the effect under way when a stop request appears.
// One that is there already is for the mode to read, and keeps any effect but a wait from starting.
func (r *run) watchForStop(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if r.log == nil || r.log.Path() == "" || r.stopRequest() != nil {
		return ctx, cancel
	}
	go func() {
		ticker := time.NewTicker(200 * time.Millisecond)
		defer ticker.Stop()
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-ticker.C:
				if r.stopRequest() != nil {
					cancel()
				}
			}
		}
	}()
	return ctx, cancel
}
