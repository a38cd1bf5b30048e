// Package pretty formats a run's events as a styled transcript, which only ever grows.
// The pretty renderer prints it as it is, and the live view above its moving part.
package pretty

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"palabre/cmd/internal/render"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
)

// Console is the pretty renderer. It never moves the cursor, so it suits logs too.
type Console struct {
	render.Output
	lines      *render.Lines
	transcript *Transcript
}

// NewConsole writes to out, and answers gates from lines.
func NewConsole(out io.Writer, t *theme.Theme, lines *render.Lines) *Console {
	return &Console{Output: render.Output{W: out}, lines: lines, transcript: NewTranscript(t)}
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
	return c.lines.Wait(ctx, gate)
}

func (c *Console) width() int { return cmp.Or(theme.Width(c.W), 101) - 1 }

func (c *Console) print(lines []string) {
	// In pieces, so that a long reply is not copied whole.
	for piece := range slices.Chunk(lines, 1000) {
		c.Printf("%s\n", strings.Join(piece, "\n"))
	}
}
