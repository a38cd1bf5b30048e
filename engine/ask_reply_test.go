package engine_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
)

func TestACutReplyGivesNoOutput(t *testing.T) {
	mode := modeFrom(t, "m.yaml", `
seats: {one: {}}
start: work
phases:
  work: {ask: seats.one, prompt: Go., output: {type: object}, next: done}
  done: {end: success, result: phases.work.output}
`)
	var prompts []string
	report, _ := played(t.Context(), t, planned(t, mode, engine.Options{}), nil, engine.Host{Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
		prompts = append(prompts, call.Request.Prompt)
		switch call.Attempt {
		case 0:
			return driver.Reply{Text: `{"draft": true}`, Cut: "length limit"}, nil
		case 1:
			return driver.Reply{Text: `{"wrong": true}`}, &driver.Error{Kind: driver.KindInvalidOutput, Message: "its own check said no"}
		}
		return driver.Reply{Text: `{"last": true}`}, nil
	}})
	expect(t, "the output", string(report.Effects[2].Output), `{"last":true}`)
	if !strings.Contains(prompts[1], "refused: it was cut short (length limit)") || !strings.Contains(prompts[2], "> {\"wrong\": true}\n\nThat reply was refused: its own check said no") {
		t.Errorf("the repairs were %q", prompts[1:])
	}
}

func TestACutReplyIsMarkedOnReplayToo(t *testing.T) {
	mode := modeFrom(t, "m.yaml", `
seats: {one: {}}
start: work
phases:
  work: {ask: seats.one, prompt: Go., trailer: {type: object}, next: done}
  done: {end: success, result: [phases.work.cut, phases.work.trailer, phases.work.text]}
`)
	j := new(journal.Journal)
	report, events := played(t.Context(), t, planned(t, mode, engine.Options{}), j, engine.Host{Ask: func(context.Context, engine.Call) (driver.Reply, error) {
		return driver.Reply{Text: "Fine.\n{}", Cut: "abort"}, nil
	}})
	expect(t, "the events", events, "start turn-start:ann warning message:ann done")
	stored, err := engine.Inspect(j, report.UpdatedAt)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range []*engine.Report{report, stored} {
		expect(t, "the result", fmt.Sprint(r.Result), "[abort <nil> Fine.\n{}\n\n[Cut short: abort]]")
	}
}
