package engine_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
)

func fanOut(t *testing.T, keys string) *engine.Plan {
	return planned(t, modeFrom(t, "fan.yaml", `
seats: {panel: {min: 1}}
start: poll
phases:
  poll: {each: seats.panel, ask: item, prompt: "{{ index }}", next: counted, `+keys+`}
  counted:
    end: success
    result: map(phases.poll.replies, .index)
`), engine.Options{})
}

// after makes each agent answer after so many seconds, and those without an entry fail after one.
func after(seconds map[string]time.Duration) func(context.Context, engine.Call) (driver.Reply, error) {
	return func(ctx context.Context, call engine.Call) (driver.Reply, error) {
		call.Request.Report(driver.Progress{Text: call.Agent.Name})
		wait, answers := seconds[call.Agent.Name]
		select {
		case <-ctx.Done():
			return driver.Reply{}, ctx.Err()
		case <-time.After(max(wait, 1) * time.Second):
		}
		if !answers {
			return failing(driver.KindNonZeroExit)
		}
		return echo(ctx, call)
	}
}

func TestFanOutRunsSideBySideAndShowsInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, host := time.Now(), engine.Host{Ask: after(map[string]time.Duration{"ann": 3, "bob": 2, "cy": 1}), Stream: true}
		report, events := played(t.Context(), t, fanOut(t, ""), nil, host)
		expect(t, "time", time.Since(began), 3*time.Second)
		expect(t, "events", events, "start turn-start:ann delta:ann delta:ann message:ann "+
			"turn-start:bob delta:bob delta:bob message:bob turn-start:cy delta:cy delta:cy message:cy done")
		expect(t, "first stored", report.Effects[0].Agent, "cy")
		expect(t, "result", fmt.Sprint(report.Result), "[0 1 2]")

		began = time.Now()
		played(t.Context(), t, fanOut(t, "parallel: 1"), nil, host)
		expect(t, "time, one at a time", time.Since(began), 6*time.Second)
	})
}

func TestQuorumDecidesWhetherAnEarlyFailureIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		report, events := played(t.Context(), t, fanOut(t, "quorum: 2"), nil, engine.Host{Ask: after(map[string]time.Duration{"bob": 5, "cy": 9})})
		expect(t, "met", events, "start turn-start:ann warning turn-start:bob message:bob turn-start:cy message:cy done")
		expect(t, "result", fmt.Sprint(report.Result), "[1 2]")

		report, events = played(t.Context(), t, fanOut(t, "quorum: 2"), nil, engine.Host{Ask: after(map[string]time.Duration{"bob": 5})})
		expect(t, "missed", events, "start turn-start:ann error:ann turn-start:bob message:bob turn-start:cy error:cy done")
		expect(t, "exit code", report.ExitCode, 1)
	})
}

func TestNoAnswersAreNeverAConsensus(t *testing.T) {
	plan := planned(t, modeFrom(t, "empty.yaml", `
seats: {judge: {}}
vars: {claims: {type: array, items: {type: string}, default: []}}
start: vote
phases:
  vote: {each: vars.claims, ask: seats.judge, prompt: "{{ item }}", next: unanimous}
  unanimous: {end: success}
`), engine.Options{})
	report, _ := played(t.Context(), t, plan, nil, engine.Host{Ask: echo})
	expect(t, "kind", report.Failure.Kind, engine.KindNoQuorum)
}

func TestCancellingAFanOutKeepsTheRepliesThatCame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(2*time.Second, cancel)
		j, host := new(journal.Journal), engine.Host{Ask: after(map[string]time.Duration{"ann": 5, "bob": 5, "cy": 1})}
		report, events := played(ctx, t, fanOut(t, ""), j, host)
		expect(t, "events", events, "start turn-start:ann error:ann turn-start:cy message:cy done")
		expect(t, "exit code", report.ExitCode, 130)
		expect(t, "exported", strings.Contains(report.Markdown, "cy on 2"), true)

		report, events = played(t.Context(), t, restored(t, j), j, host)
		expect(t, "resumed", events, "start turn-start:ann message:ann turn-start:bob message:bob done")
		expect(t, "calls", report.Usage.Calls, 3)
	})
}

func TestTimeoutIsAFailureOfThatCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		report, _ := played(t.Context(), t, fanOut(t, "timeout: 2s"), nil, engine.Host{Ask: after(map[string]time.Duration{"ann": 1, "bob": 3, "cy": 1})})
		expect(t, "failure", report.Failure.Agent+" "+string(report.Failure.Kind), "bob timeout")
	})
}

func TestRetryAndOnError(t *testing.T) {
	mode := modeFrom(t, "fallback.yaml", `
seats: {first: {}, second: {}}
start: try
phases:
  try: {ask: seats.first, prompt: go, retry: 2, onError: other, next: finished}
  other: {ask: seats.second, prompt: "{{ session.error.kind }}", next: finished}
  finished: {end: success, result: last(transcript).text}
`)
	for kind, want := range map[driver.Kind]string{
		driver.KindTimeout:    "start turn-start:ann notice notice warning turn-start:bob message:bob done",
		driver.KindUsageLimit: "start turn-start:ann warning turn-start:bob message:bob done",
	} {
		j := new(journal.Journal)
		report, events := played(t.Context(), t, planned(t, mode, engine.Options{}), j, engine.Host{Ask: func(ctx context.Context, call engine.Call) (driver.Reply, error) {
			if call.Phase == "try" {
				return failing(kind)
			}
			return echo(ctx, call)
		}})
		expect(t, "events", events, want)
		expect(t, "result", report.Result, any("bob on "+string(kind)))
		replayed, err := engine.Inspect(j, time.Now())
		if err != nil || replayed.Result != report.Result {
			t.Errorf("the replay gives %+v, %v", replayed, err)
		}
	}
}

func TestARepairThatWasInterruptedGoesOnFromTheRefusedReply(t *testing.T) {
	plan := planned(t, modeFrom(t, "even.yaml", `
seats: {counter: {}}
start: pick
phases:
  pick:
    ask: seats.counter
    prompt: A number.
    output: number.json
    require: {that: reply.output.n % 2 == 0, else: "{{ reply.output.n }} is odd"}
    next: picked
  picked: {end: success, result: phases.pick.output.n}
`, "number.json", `{"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}}}`), engine.Options{})
	j := new(journal.Journal)
	played(t.Context(), t, plan, j, engine.Host{Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
		if call.Attempt > 0 {
			return driver.Reply{}, engine.ErrSuspend
		}
		return driver.Reply{Text: `{"n": 3}`}, nil
	}})
	report, _ := played(t.Context(), t, restored(t, j), j, engine.Host{Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
		expect(t, "told why", strings.Contains(call.Request.Prompt, "refused: 3 is odd"), true)
		expect(t, "schema", string(call.Request.Schema), `{"type":"object","required":["n"],"properties":{"n":{"type":"integer"}}}`)
		return driver.Reply{Text: `{"n": 4}`}, nil
	}})
	expect(t, "result", report.Result, any(4))
	expect(t, "calls", report.Usage.Calls, 2)
}

func TestEachBudgetStopsTheNextCall(t *testing.T) {
	mode := modeFrom(t, "loop.yaml", `
seats: {talker: {}}
start: talk
phases:
  talk:
    ask: seats.talker
    prompt: go
    limit: 9
    next: [{when: visits.talk < 9, to: talk}, {to: finished}]
  finished: {end: success}
`)
	for _, budget := range []engine.Budget{{Calls: 3}, {Tokens: 250}, {Cost: 0.75}, {Duration: 150 * time.Second}} {
		synctest.Test(t, func(t *testing.T) {
			var calls atomic.Int32
			j, host := new(journal.Journal), engine.Host{Ask: func(context.Context, engine.Call) (driver.Reply, error) {
				calls.Add(1)
				time.Sleep(time.Minute)
				return driver.Reply{Text: "said", Usage: &driver.Usage{InputTokens: 90, OutputTokens: 10, CostUSD: new(0.25)}}, nil
			}}
			report, _ := played(t.Context(), t, planned(t, mode, engine.Options{Budget: budget}), j, host)
			expect(t, "kind", report.Failure.Kind, engine.KindBudgetExceeded)
			expect(t, "usage", report.Usage, engine.Usage{Calls: 3, InputTokens: 270, OutputTokens: 30, CostUSD: 0.75})

			played(t.Context(), t, restored(t, j), j, host)
			expect(t, "calls once resumed", calls.Load(), 3)
		})
	}
}
