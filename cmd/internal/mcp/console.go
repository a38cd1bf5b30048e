package mcp

import (
	"context"
	"fmt"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"palabre/cmd/internal/render"
	"palabre/engine"
	"palabre/engine/text"
)

// An agent can think in silence for longer than a client waits for news.
const heartbeat = 10 * time.Second

// A console turns the steps of a run into progress notifications, and keeps what went wrong for the result.
type console struct {
	warnings []string
	// lastError is how a mode explains an end that it counts as a failure.
	lastError *failure

	mu sync.Mutex
	// notify is nil when the client wants no progress, and once the console is closed.
	notify func(progress int, message string)
	sent   int
	last   string
	timer  *time.Timer
}

func newConsole(ctx context.Context, req *sdk.CallToolRequest) *console {
	c := &console{}
	if token := req.Params.GetProgressToken(); token != nil {
		c.notify = func(progress int, message string) {
			// A broken connection cancels the run by itself.
			_ = req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: float64(progress), Message: message})
		}
	}
	return c
}

func (c *console) Event(event engine.Event) {
	switch event.Type {
	case "warning":
		c.warnings = append(c.warnings, render.Message(event))
	case "error":
		c.lastError = &failure{Kind: event.Kind, Message: render.Message(event), Agent: event.Agent}
	}
}

func (c *console) Step(step engine.Step) {
	var activity string
	switch {
	case step.Kind == engine.PhaseEntered:
		activity = "started"
	case step.Kind == engine.CallStarted:
		activity = "asking " + step.Agent
	case step.Kind == engine.ProgramStarted:
		activity = "running " + step.Text
	case step.Kind == engine.CallActivity:
		activity = step.Agent + ": " + step.Text
	case step.Kind == engine.CallEnded && step.Effect.Failure != nil:
		activity = fmt.Sprintf("%s failed (%s)", step.Agent, step.Effect.Failure.Kind)
	case step.Kind == engine.CallEnded:
		activity = step.Agent + " answered"
	default:
		return
	}
	c.report(step.Place(), activity)
}

func (c *console) report(phase, activity string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = text.Clean(fmt.Sprintf("%s: %.200s", phase, activity))
	c.send()
}

// send is called with the lock held, so that the count rises in the order of sending.
func (c *console) send() {
	if c.timer != nil {
		c.timer.Stop()
	}
	if c.notify == nil {
		return
	}
	c.sent++
	c.notify(c.sent, c.last)
	c.timer = time.AfterFunc(heartbeat, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.send()
	})
}

func (*console) Wait(context.Context, *engine.Gate) (engine.Command, error) {
	return engine.Command{}, engine.ErrSuspend
}

func (*console) Err() error { return nil }

func (c *console) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notify = nil
	return nil
}
