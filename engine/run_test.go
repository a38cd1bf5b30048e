package engine_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/internal/check"
	"palabre/engine/internal/types"
	"palabre/engine/journal"
	"palabre/engine/relay"
)

func TestCallRunsAnotherModeAndResumesInsideIt(t *testing.T) {
	plan := planned(t, modeFrom(t, "outer.yaml", `
seats: {lead: {}, helper: {}}
start: delegate
phases:
  delegate:
    call: inner.yaml
    with: {task: '"round " + string(visits.delegate)', checker: seats.lead}
    limit: 2
    next: [{when: visits.delegate < 2, to: delegate}, {to: finished}]
  finished: {end: success, result: phases.delegate.outcome + " " + phases.delegate.result}
`, "inner.yaml", `
inputs: {task: {type: string}}
seats: {helper: {}, checker: {role: critic}}
start: work
phases:
  work: {ask: seats.helper, prompt: "{{ inputs.task }}", next: check}
  check: {ask: seats.checker, prompt: "{{ self.role }}, {{ len(transcript) }} said", next: checked}
  checked: {end: success, result: phases.check.text}
`), engine.Options{})
	expect(t, "most calls", plan.Limits().Calls, 4)
	j := new(journal.Journal)
	played(t.Context(), t, plan, j, engine.Host{Ask: func(ctx context.Context, call engine.Call) (driver.Reply, error) {
		if call.Key == (engine.Key{Phase: "delegate/check", Visit: 2}) {
			return failing(driver.KindUsageLimit)
		}
		return echo(ctx, call)
	}})
	if err := os.RemoveAll(filepath.Dir(plan.Mode().Path())); err != nil {
		t.Fatal(err)
	}
	report, events := played(t.Context(), t, restored(t, j), j, engine.Host{Ask: echo})
	expect(t, "events", events, "start turn-start:ann message:ann done")
	expect(t, "result", report.Result, any("checked ann on critic, 1 said"))
	expect(t, "third message", report.Transcript[2].Text, "bob on round 2")
}

func TestWhatIsKnownBeforeTheRunFailsBeforeIt(t *testing.T) {
	mode := modeFrom(t, "outer.yaml", `
inputs: {rounds: {type: integer}, seconds: {type: integer, default: 5}, helper: {type: string, default: bob}}
seats: {talker: {}}
start: talk
phases:
  talk: {ask: agent(inputs.helper), prompt: go, timeout: inputs.seconds, next: delegate}
  delegate: {call: inner.yaml, with: {rounds: inputs.rounds, about: phases.talk.text}, next: finished}
  finished: {end: success}
`, "inner.yaml", `
inputs: {rounds: {type: integer, minimum: 1, maximum: 9}, about: {type: string}}
seats: {talker: {}}
start: talk
phases:
  talk:
    ask: seats.talker
    prompt: "{{ inputs.about }}"
    limit: inputs.rounds
    next: [{when: visits.talk < inputs.rounds, to: talk}, {to: build}]
  build: {run: [no-such-tool], next: finished}
  finished: {end: success}
`)
	for want, inputs := range map[string]map[string]any{
		"must be <= 9":        {"rounds": 10},
		"timeout gave 0":      {"rounds": 1, "seconds": 0},
		`did you mean "bob"?`: {"rounds": 1, "helper": "bop"},
	} {
		_, err := mode.Plan(engine.Options{Inputs: inputs, Agents: testAgents, Seats: map[string][]engine.Pick{"talker": {{Agent: "ann"}}}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", inputs, err, want)
		}
	}
	plan := planned(t, mode, engine.Options{Inputs: map[string]any{"rounds": 2}})
	expect(t, "most calls", plan.Limits().Calls, 3)
	failure, _ := errors.AsType[*engine.Failure](plan.Check(t.Context(), func(string) (driver.Driver, error) { return nil, nil }))
	expect(t, "missing program", failure.Phase+" "+string(failure.Kind), "delegate/build command-not-found")
}

func TestAFailedVisitDoesNotKeepTheOneBefore(t *testing.T) {
	plan := planned(t, modeFrom(t, "twice.yaml", `
seats: {judge: {}}
start: judge
phases:
  judge:
    ask: seats.judge
    prompt: go
    limit: 2
    onError: finished
    next: [{when: visits.judge < 2, to: judge}, {to: finished}]
  finished:
    end: success
    result: phases.judge?.text
`), engine.Options{})
	report, _ := played(t.Context(), t, plan, nil, engine.Host{Ask: func(ctx context.Context, call engine.Call) (driver.Reply, error) {
		if call.Visit == 2 {
			return failing(driver.KindTimeout)
		}
		return echo(ctx, call)
	}})
	expect(t, "result", report.Result, nil)
}

func TestOneVisitPastTheLimitIsAnError(t *testing.T) {
	plan := planned(t, modeFrom(t, "spin.yaml", `
seats: {talker: {}}
start: talk
phases:
  talk:
    ask: seats.talker
    prompt: go
    limit: 2
    next: [{when: phases.talk.text == "stop", to: finished}, {to: talk}]
  finished: {end: success}
`), engine.Options{})
	report, _ := played(t.Context(), t, plan, nil, engine.Host{Ask: echo})
	expect(t, "failure", fmt.Sprintf("%s after %d", report.Failure.Kind, report.Usage.Calls), "limit-exceeded after 2")
}

func TestAReplayThatTakesAnotherEdgeStops(t *testing.T) {
	plan := planned(t, modeFrom(t, "picky.yaml", `
seats: {talker: {}}
start: choose
phases:
  choose: {next: [{when: seats.talker.name == "ann", to: talk}, {to: finished}]}
  talk: {ask: seats.talker, prompt: go, next: finished}
  finished: {end: success}
`), engine.Options{})
	j := new(journal.Journal)
	played(t.Context(), t, plan, j, engine.Host{})
	plan, err := restored(t, j).With(engine.Changes{Seats: map[string][]engine.Pick{"talker": {{Agent: "bob"}}}})
	if err != nil {
		t.Fatal(err)
	}
	report, _ := played(t.Context(), t, plan, j, engine.Host{Ask: echo})
	expect(t, "stopped", strings.Contains(report.Failure.Message, `went from "choose" to "talk"`), true)

	// The change that broke the replay can be taken back.
	if plan, err = restored(t, j).With(engine.Changes{Seats: map[string][]engine.Pick{"talker": {{Agent: "ann"}}}}); err != nil {
		t.Fatal(err)
	}
	report, _ = played(t.Context(), t, plan, j, engine.Host{Ask: echo})
	expect(t, "status", report.Status, journal.Completed)
}

func TestAnExportThatFailsGivesWayToTheTranscript(t *testing.T) {
	plan := planned(t, modeFrom(t, "two.yaml", `
seats: {talker: {}}
export: "{{ phases.second.text }}"
start: first
phases:
  first: {ask: seats.talker, prompt: paid for, next: second}
  second: {ask: seats.talker, prompt: go, next: finished}
  finished: {end: success}
`), engine.Options{Budget: engine.Budget{Calls: 1}})
	report, _ := played(t.Context(), t, plan, nil, engine.Host{Ask: echo})
	expect(t, "reply kept", strings.Contains(report.Markdown, "ann on paid for"), true)
}

func TestExpressionsSeeTheFieldsThatTheCheckerPromises(t *testing.T) {
	plan := planned(t, modeFrom(t, "mirror.yaml", `
seats: {talker: {}}
start: talk
phases:
  talk: {ask: seats.talker, prompt: go, next: tool}
  tool: {run: [tool], next: fail}
  fail: {ask: seats.talker, prompt: go, onError: finished, next: finished}
  finished:
    end: success
    result: {programs: programs, agents: agents, transcript: transcript, files: files, session: session, usage: usage}
`), engine.Options{Files: []engine.File{{Path: "a"}}})
	report, _ := played(t.Context(), t, plan, new(journal.Journal), engine.Host{Run: quietProgram, Ask: func(ctx context.Context, call engine.Call) (driver.Reply, error) {
		if call.Phase == "fail" {
			return failing(driver.KindTimeout)
		}
		return echo(ctx, call)
	}})
	var compare func(path string, value any, want *types.Type)
	compare = func(path string, value any, want *types.Type) {
		switch v := value.(type) {
		case []any:
			compare(path+"[0]", v[0], want.Elem)
		case map[string]any:
			expect(t, "fields of "+path, len(v), len(want.Fields))
			for name, field := range want.Fields {
				compare(path+"."+name, v[name], field)
			}
		default:
			if mismatch := types.Fit(types.OfLiteral(v), want); mismatch != nil {
				t.Errorf("%s %s", path, mismatch.Message)
			}
		}
	}
	compare("", report.Result, types.ObjectOf(check.FixedGlobals()))
}

var rewrite = flag.Bool("rewrite-journal", false, "write testdata/journal-v1.jsonl again; never once its version is released")

// The stored example holds every type of record and of effect, and stops at a failure.
func TestAJournalOfVersion1StillResumes(t *testing.T) {
	const example = "testdata/journal-v1.jsonl"
	if *rewrite {
		writeExampleJournal(t, example)
	}
	data, err := os.ReadFile(example)
	path := filepath.Join(t.TempDir(), "run.jsonl")
	if err != nil || os.WriteFile(path, data, 0o600) != nil {
		t.Fatal(err)
	}
	j, err := journal.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	report, events := played(t.Context(), t, restored(t, j), j, engine.Host{Ask: echo})
	expect(t, "events", events, "start turn-start:cy message:cy done")
	expect(t, "result", report.Result, any("cy on notes.txt 2 true 7 built not-delivered"))
	expect(t, "usage", report.Usage, engine.Usage{Calls: 5, InputTokens: 20, OutputTokens: 4, CostUSD: 0.5, Partial: true, CostPartial: true})
}

func writeExampleJournal(t *testing.T, path string) {
	_ = os.Remove(path)
	j, err := journal.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	now := time.Date(2026, 1, 2, 10, 0, 0, 0, time.UTC)
	host := engine.Host{
		Now: func() time.Time { return now },
		Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
			if call.Phase == "last" {
				return driver.Reply{}, &driver.Error{Kind: driver.KindUsageLimit, Message: "scripted", Details: driver.Details{RetryAfter: driver.RetryAfter{At: "15:16"}}}
			}
			return driver.Reply{Text: `Scripted. {"n": 2, "ok": true}`, Usage: &driver.Usage{InputTokens: 10, OutputTokens: 2, CostUSD: new(0.25)}}, nil
		},
		Wait: func(_ context.Context, gate *engine.Gate) (engine.Command, error) { return gate.Parse("/go 7") },
		Run: func(context.Context, engine.Program) (engine.ProgramResult, error) {
			return engine.ProgramResult{Stdout: "built"}, nil
		},
		Relay: func(context.Context, engine.RelayRequest) (result relay.Result) {
			result.Delivery.Status = "not-delivered"
			return result
		},
	}
	played(t.Context(), t, planned(t, modeAt(t, "testdata/every-effect.yaml"), engine.Options{
		Files: []engine.File{{Path: "notes.txt", Size: 2, Content: "hi"}}, Budget: engine.Budget{Calls: 9},
		Session: engine.Session{ID: "example", StartedAt: now, Dir: "/project"},
	}), j, host)
	plan, err := restored(t, j).With(engine.Changes{Seats: map[string][]engine.Pick{"talker": {{Agent: "cy"}}}})
	if err != nil {
		t.Fatal(err)
	}
	played(t.Context(), t, plan, j, host)
}

func TestTheEndOfInputCannotDriveALoop(t *testing.T) {
	plan := planned(t, modeFrom(t, "again.yaml", `
seats: {talker: {}}
start: gate
phases:
  gate: {wait: {again: {eof: true, to: talk}}}
  talk: {ask: seats.talker, prompt: go, next: gate}
`), engine.Options{Budget: engine.Budget{Calls: 9}})
	report, _ := played(t.Context(), t, plan, new(journal.Journal), engine.Host{Ask: echo, Wait: func(context.Context, *engine.Gate) (engine.Command, error) {
		return engine.Command{}, io.EOF
	}})
	expect(t, "end", fmt.Sprintf("%s after %d", report.Status, report.Usage.Calls), "suspended after 1")
}

func TestTheEndOfInputSuspendsAGateAndTheWaitIsNotWork(t *testing.T) {
	plan := planned(t, modeFrom(t, "gated.yaml", `
seats: {talker: {}}
start: gate
phases:
  gate: {wait: {go: {to: talk}}}
  talk: {ask: seats.talker, prompt: go, next: finished}
  finished: {end: success}
`), engine.Options{Budget: engine.Budget{Duration: time.Minute}})
	j, now := new(journal.Journal), time.Now()
	answers := []error{io.EOF, nil}
	host := engine.Host{Ask: echo, Now: func() time.Time { return now }, Wait: func(context.Context, *engine.Gate) (engine.Command, error) {
		err := answers[0]
		now, answers = now.Add(time.Hour), answers[1:]
		return engine.Command{Name: "go"}, err
	}}
	report, _ := played(t.Context(), t, plan, j, host)
	expect(t, "exit code", report.ExitCode, 75)
	report, _ = played(t.Context(), t, restored(t, j), j, host)
	expect(t, "status", report.Status, journal.Completed)
}
