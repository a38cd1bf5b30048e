package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
)

// scripted stands for a model. A real host would use engine.Drivers with the drivers of package builtin.
func scripted(_ context.Context, call engine.Call) (driver.Reply, error) {
	return driver.Reply{Text: "A scripted answer from " + call.Agent.Name + "."}, nil
}

func askPlan() *engine.Plan {
	mode, diagnostics := engine.Loader{}.Mode(engine.BuiltinPrefix + "ask.yaml")
	if mode == nil {
		log.Fatal(diagnostics)
	}
	plan, err := mode.Plan(engine.Options{
		Inputs: map[string]any{engine.Subject: "Tabs or spaces?", "summary": false},
		Agents: []engine.Agent{{Name: "first", Role: "critic", Type: "script"}, {Name: "second", Role: "scout", Type: "script"}},
		Seats:  map[string][]engine.Pick{"panel": {{Agent: "first"}, {Agent: "second"}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	return plan
}

// Load a mode, fill it in, and run it.
func Example() {
	mode, diagnostics := engine.Loader{}.Mode(engine.BuiltinPrefix + "debate.yaml")
	if mode == nil {
		log.Fatal(diagnostics)
	}
	plan, err := mode.Plan(engine.Options{
		Inputs: map[string]any{engine.Subject: "Should we add a cache?", "turns": 2, "summary": false},
		Agents: []engine.Agent{{Name: "first", Role: "implementer", Type: "script"}, {Name: "second", Role: "critic", Type: "script"}},
		Seats:  map[string][]engine.Pick{"a": {{Agent: "first"}}, "b": {{Agent: "second"}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	report, err := plan.Run(context.Background(), nil, engine.Host{Ask: scripted})
	if err != nil {
		log.Fatal(err)
	}
	for _, message := range report.Transcript {
		fmt.Println(message.Text)
	}
	fmt.Println(report.Status, report.Outcome)
	// Output:
	// A scripted answer from first.
	// A scripted answer from second.
	// completed outOfTurns
}

// A resume makes only the calls that have no stored reply.
func ExampleRestore() {
	stored := new(journal.Journal) // in memory; journal.Create and journal.Open use a file
	outOfQuota := func(ctx context.Context, call engine.Call) (driver.Reply, error) {
		if call.Agent.Name == "second" {
			return driver.Reply{}, &driver.Error{Kind: driver.KindUsageLimit, Message: "second is out of quota"}
		}
		return scripted(ctx, call)
	}
	report, err := askPlan().Run(context.Background(), stored, engine.Host{Ask: outOfQuota})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Failure, "- resumable:", report.Resumable)

	plan, err := engine.Restore(stored)
	if err != nil {
		log.Fatal(err)
	}
	report, err = plan.Run(context.Background(), stored, engine.Host{Ask: func(ctx context.Context, call engine.Call) (driver.Reply, error) {
		fmt.Println("asking", call.Agent.Name)
		return scripted(ctx, call)
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Status, "with", len(report.Transcript), "replies")
	// Output:
	// second is out of quota - resumable: true
	// asking second
	// completed with 2 replies
}

func ExampleInspect() {
	stored := new(journal.Journal)
	if _, err := askPlan().Run(context.Background(), stored, engine.Host{Ask: scripted}); err != nil {
		log.Fatal(err)
	}
	report, err := engine.Inspect(stored, time.Now())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Topic, report.Path, report.Usage.Calls)
	// Output: Tabs or spaces? [ask answered] 2
}

func ExamplePlan_Limits() {
	fmt.Println("at most", askPlan().Limits().Calls, "calls")
	// Output: at most 2 calls
}

// Events come in list order, whichever call finishes first.
func ExampleHost_events() {
	_, err := askPlan().Run(context.Background(), nil, engine.Host{Ask: scripted, Event: func(event engine.Event) {
		if event.Content != "" {
			fmt.Printf("%s: %s\n", event.Type, event.Content)
		}
	}})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// ask-response: A scripted answer from first.
	// ask-response: A scripted answer from second.
}

func ExampleMissingError() {
	mode, _ := engine.Loader{}.Mode(engine.BuiltinPrefix + "debate.yaml")
	_, err := mode.Plan(engine.Options{})
	if missing, ok := errors.AsType[*engine.MissingError](err); ok {
		fmt.Println("ask the user for:", missing.Input)
	}
	// Output: ask the user for: subject
}

func ExampleGate_Parse() {
	gate := engine.Gate{Choices: []engine.Choice{
		{Name: "approve", Slash: []string{"approve"}},
		{Name: "revise", Text: "note"},
	}}
	for _, line := range []string{"/approve", "Make it shorter."} {
		command, _ := gate.Parse(line)
		fmt.Println(command.Name, command.Fields)
	}
	// Output:
	// approve map[]
	// revise map[note:Make it shorter.]
}

func ExampleField_Parse() {
	field := engine.Field{Name: "ports", Schema: []byte(`{"type": "array", "items": {"type": "integer"}}`)}
	fmt.Println(field.Parse("80, 443"))
	// Output: [80 443] <nil>
}
