package tui

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"palabre/cmd/internal/render"
	"palabre/cmd/internal/tui/pretty"
	"palabre/engine"
)

// A Run is what the live view needs to know of a run.
type Run struct {
	Graph *engine.Graph
	// Agents are offered where a command takes one.
	Agents []string
	// Stored says that a gate can be left for later.
	Stored bool
	// Cancel is called on Ctrl+C, which a terminal in raw mode does not turn into a signal.
	Cancel func()
	// Lines answers gates when the Screen has no keyboard.
	Lines *render.Lines
}

// Live shows a run as it happens. It takes the terminal at the first event, and gives it back at Close.
type Live struct {
	screen  *Screen
	run     Run
	program *tea.Program
	stopped chan struct{}
	err     error
}

// Watch returns the live view of a run.
func (s *Screen) Watch(run Run) *Live { return &Live{screen: s, run: run} }

func (l *Live) send(msg tea.Msg) {
	if l.program == nil {
		c := newCanvas(l.screen.Out)
		l.program = l.screen.program(&stage{
			Screen: l.screen, run: l.run, canvas: c, transcript: pretty.NewTranscript(l.screen.Theme), now: time.Now,
		}, c)
		l.stopped = make(chan struct{})
		go func() {
			defer close(l.stopped)
			_, l.err = l.program.Run()
		}()
	}
	l.program.Send(msg)
}

// Event adds to the transcript.
func (l *Live) Event(event engine.Event) { l.send(event) }

// Step moves the live part on.
func (l *Live) Step(step engine.Step) { l.send(stepMsg(step)) }

// Wait asks with the composer when the gate takes plain text, and otherwise with a form.
func (l *Live) Wait(ctx context.Context, gate *engine.Gate) (engine.Command, error) {
	answers := make(chan answer, 1)
	l.send(gateMsg{*gate, answers})
	defer l.send(gateClosedMsg{})
	if l.screen.In == nil {
		return l.run.Lines.Wait(ctx, gate)
	}
	select {
	case a := <-answers:
		return a.command, a.err
	case <-ctx.Done():
		return engine.Command{}, ctx.Err()
	case <-l.stopped:
		return engine.Command{}, engine.ErrSuspend
	}
}

// Err is always nil: Close reports a terminal that has failed.
func (*Live) Err() error { return nil }

// Close restores the terminal.
func (l *Live) Close() error {
	if l.program == nil {
		return nil
	}
	l.program.Send(closeMsg{})
	<-l.stopped
	return l.err
}
