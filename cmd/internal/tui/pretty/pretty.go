// Package pretty sets a run's events as a styled transcript, which only ever grows.
// The pretty renderer prints it as it is, and the live view above its moving part.
package pretty

import (
	"cmp"
	"context"
	"io"
	"strings"

	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
)

// Console is the pretty renderer. It never moves the cursor, so it suits logs too.
type Console struct {
	out        io.Writer
	transcript *Transcript
	wait       func(context.Context, *engine.Gate) (engine.Command, error)
	err        error
}

// NewConsole writes to out, and leaves gates to wait.
func NewConsole(out io.Writer, t *theme.Theme, wait func(context.Context, *engine.Gate) (engine.Command, error)) *Console {
	return &Console{out: out, transcript: NewTranscript(t), wait: wait}
}

// Event prints what the event adds to the transcript.
func (c *Console) Event(event engine.Event) {
	width := c.width()
	// The heading goes out before the reply, as the only sign that somebody is at work.
	c.print(c.transcript.Add(event, width))
	c.print(c.transcript.Announce(width))
}

// Step notes what a call took.
func (c *Console) Step(step engine.Step) { c.transcript.Step(step) }

// Wait shows a gate's question and takes its answer.
func (c *Console) Wait(ctx context.Context, gate *engine.Gate) (engine.Command, error) {
	c.print(c.transcript.Question(gate, c.width()))
	c.print(c.transcript.Choices(gate, c.width()))
	return c.wait(ctx, gate)
}

// Close returns the first error of writing.
func (c *Console) Close() error { return c.err }

func (c *Console) width() int { return cmp.Or(theme.Width(c.out), 101) - 1 }

func (c *Console) print(lines []string) {
	if len(lines) > 0 && c.err == nil {
		_, c.err = io.WriteString(c.out, strings.Join(lines, "\n")+"\n")
	}
}
