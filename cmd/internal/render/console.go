// Package render shows a run's events. It decides nothing about the run.
package render

import (
	"context"
	"fmt"
	"io"

	"palabre/engine"
)

// A Console is where a run is watched and its gates are answered. The run's goroutine makes all the calls.
type Console interface {
	Event(engine.Event)
	Step(engine.Step)
	Wait(context.Context, *engine.Gate) (engine.Command, error)
	// Err returns the first failure to write, if there was one. So does Close.
	Err() error
	Close() error
}

// An Output is a stream that remembers its first failure, so that a run whose reader has gone can be stopped.
type Output struct {
	W   io.Writer
	err error
}

// Printf writes unless an earlier write has failed.
func (o *Output) Printf(format string, args ...any) {
	if o.err == nil {
		_, o.err = fmt.Fprintf(o.W, format, args...)
	}
}

// Err returns the first failure.
func (o *Output) Err() error { return o.err }

// Close implements Console.
func (o *Output) Close() error { return o.err }

// NDJSON prints each event as its line of JSON.
type NDJSON struct {
	Output
	*Lines
}

// Event implements Console.
func (n *NDJSON) Event(event engine.Event) { n.Printf("%s\n", event.JSON) }

// Step implements Console.
func (*NDJSON) Step(engine.Step) {}

// Message is that of a notice, a warning or an error, after the name of its branch if it has one.
func Message(e engine.Event) string {
	if e.Branch == "" {
		return e.Message
	}
	return e.Branch + ": " + e.Message
}

// Place names the phase of a program's event, with its branch.
func Place(e engine.Event) string { return engine.Key{Phase: e.Phase, Branch: e.Branch}.Place() }
