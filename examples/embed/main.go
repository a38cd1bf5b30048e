// Command embed runs the built-in Ask mode from Go, on a driver of its own.
//
//	go run ./examples/embed "How do I undo a commit?"
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"palabre/engine"
	"palabre/engine/driver"
)

// A faq is a driver that answers from a table. Yours would call a model here.
type faq map[string]string

// Ask implements driver.Driver.
func (f faq) Ask(_ context.Context, req driver.Request) (driver.Reply, error) {
	for question, answer := range f {
		if strings.Contains(req.Prompt, question) {
			return driver.Reply{Text: answer}, nil
		}
	}
	// The kind decides whether the engine may retry, and is what a mode's onError sees.
	return driver.Reply{}, &driver.Error{Kind: driver.KindEmptyOutput, Message: "the table has no such question"}
}

func run(ctx context.Context, question string, out io.Writer) error {
	mode, diagnostics := engine.Loader{}.Mode(engine.BuiltinPrefix + "ask.yaml")
	if mode == nil {
		return errors.New(diagnostics.String())
	}
	plan, err := mode.Plan(engine.Options{
		Inputs: map[string]any{"subject": question, "summary": false},
		Agents: []engine.Agent{{Name: "careful", Role: "reviewer", Type: "faq"}, {Name: "bold", Role: "implementer", Type: "faq"}},
		Seats:  map[string][]engine.Pick{"panel": {{Agent: "careful"}, {Agent: "bold"}}},
	})
	if err != nil {
		return err
	}
	tables := map[string]faq{
		"careful": {"undo a commit": "git revert adds a commit that undoes it."},
		"bold":    {"undo a commit": "git reset HEAD~ takes it back."},
	}
	drivers := engine.Drivers(func(agent string) (driver.Driver, error) { return tables[agent], nil })

	// Pass a journal instead of nil to make the run resumable.
	report, err := plan.Run(ctx, nil, engine.Host{
		Ask: drivers.Ask,
		Event: func(event engine.Event) {
			if event.Type == "ask-response" {
				fmt.Fprintf(out, "%s (scripted): %s\n", event.Agent, event.Content)
			}
		},
	})
	if err == nil && report.Failure != nil {
		return report.Failure
	}
	return err
}

func main() {
	if err := run(context.Background(), strings.Join(os.Args[1:], " "), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}
