package engine_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
)

// manyItems asks the agent that the expression gives about each of n items.
func manyItems(t *testing.T, n int, agent, keys string) *engine.Mode {
	return modeFrom(t, "many.yaml", fmt.Sprintf(`
seats: {panel: {min: 1}}
start: work
phases:
  work: {each: 1..%d, ask: "%s", prompt: go, next: [{when: usage.costUsd <= 0.6, to: cheap}, {to: dear}], %s}
  cheap: {end: success, result: len(phases.work.failures)}
  dear: {end: success}
`, n, agent, keys))
}

func costing(cost float64) driver.Reply {
	return driver.Reply{Text: "scripted", Usage: &driver.Usage{InputTokens: 100, CostUSD: &cost}}
}

// inOrder is a host whose three calls cost 0.1, 0.2 and 0.3, and finish in the given order.
func inOrder(order []int) engine.Host {
	turns := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})}
	close(turns[0])
	return engine.Host{
		Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
			<-turns[slices.Index(order, call.Index)]
			return costing([]float64{0.1, 0.2, 0.3}[call.Index]), nil
		},
		Trace: func(step engine.Step) {
			if step.Kind == engine.CallEnded {
				close(turns[step.Usage.Calls])
			}
		},
	}
}

func TestCostIsTheSameInAnyOrder(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}, {1, 2, 0}} {
		j := new(journal.Journal)
		report, _ := played(t.Context(), t, planned(t, manyItems(t, 3, "seats.panel[0]", ""), engine.Options{}), j, inOrder(order))
		expect(t, "cost", report.Usage.CostUSD, 0.6)
		expect(t, "replayed", inspected(t, j).Outcome, "cheap")
	}
}

// The first release added plain floats as calls finished, and its stored routes follow from that sum.
func TestCostOfAnEarlierJournalIsAddedAsItWas(t *testing.T) {
	for outcome, order := range map[string][]int{"dear": {0, 1, 2}, "cheap": {2, 1, 0}} {
		j := new(journal.Journal)
		played(t.Context(), t, planned(t, manyItems(t, 3, "seats.panel[0]", ""), engine.Options{}), j, engine.Host{})
		header := j.Records()[0]
		header.Data = bytes.Replace(header.Data, []byte(`,"exactCost":true`), nil, 1)
		j = journalOf(t, []journal.Record{header})
		report, _ := played(t.Context(), t, restored(t, j), j, inOrder(order))
		expect(t, "outcome", report.Outcome, outcome)
		expect(t, "replayed", inspected(t, j).Outcome, outcome)
	}
}

func TestABudgetCountsTheCallsUnderWay(t *testing.T) {
	for _, c := range []struct {
		agent  string
		budget engine.Budget
		calls  int
	}{
		{"seats.panel[0]", engine.Budget{Cost: 2}, 2},
		{"seats.panel[0]", engine.Budget{Cost: 10.5}, 11},
		{"seats.panel[0]", engine.Budget{Tokens: 500}, 5},
		{"seats.panel[index % 3]", engine.Budget{Cost: 2}, 3},
		{"seats.panel[0]", engine.Budget{Cost: 41}, 40},
	} {
		report, _ := played(t.Context(), t, planned(t, manyItems(t, 40, c.agent, ""), engine.Options{Budget: c.budget}), nil, engine.Host{
			Ask: func(context.Context, engine.Call) (driver.Reply, error) { return costing(1), nil },
		})
		expect(t, fmt.Sprint("calls of ", c.agent, " under ", c.budget), report.Usage.Calls, c.calls)
	}
}

func TestACheapModelSaysNothingOfADearOne(t *testing.T) {
	mode := modeFrom(t, "two.yaml", `
seats: {cheap: {}, dear: {}}
start: sort
phases:
  sort: {ask: seats.cheap, prompt: go, next: work}
  work: {each: 1..40, ask: seats.dear, prompt: go, next: done}
  done: {end: success}
`)
	plan, err := mode.Plan(engine.Options{
		Agents: testAgents, Budget: engine.Budget{Cost: 2},
		Seats: map[string][]engine.Pick{"cheap": {{Agent: "ann", Model: "small"}}, "dear": {{Agent: "ann", Model: "large"}}},
	})
	expect(t, "error", err, nil)
	report, _ := played(t.Context(), t, plan, nil, engine.Host{
		Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
			return costing(map[string]float64{"small": 0.001, "large": 1}[call.Agent.Model]), nil
		},
	})
	expect(t, "cost", report.Usage.CostUSD, 2.001)
}

func TestAnAgentThatCannotAnswerGetsNoMoreItems(t *testing.T) {
	for _, kind := range []driver.Kind{driver.KindUsageLimit, driver.KindAuthFailed, driver.KindModelUnavailable} {
		j := new(journal.Journal)
		report, events := played(t.Context(), t, planned(t, manyItems(t, 200, "seats.panel[index % 2]", "parallel: 1, quorum: 100"), engine.Options{}), j, engine.Host{
			Ask: func(ctx context.Context, call engine.Call) (driver.Reply, error) {
				if call.Agent.Name == "ann" {
					return failing(kind)
				}
				return echo(ctx, call)
			},
		})
		expect(t, "warnings", strings.Count(events, "warning"), 2)
		for _, report := range []*engine.Report{report, inspected(t, j)} {
			expect(t, "calls", report.Usage.Calls, 101)
			expect(t, "failures", report.Result, any(100))
		}
	}
}

func TestAResumeSendsTheItemsThatWereSkipped(t *testing.T) {
	j := new(journal.Journal)
	report, events := played(t.Context(), t, planned(t, manyItems(t, 200, "seats.panel[0]", "parallel: 1"), engine.Options{}), j, engine.Host{
		Ask: func(context.Context, engine.Call) (driver.Reply, error) { return failing(driver.KindUsageLimit) },
	})
	expect(t, "events", events, "start turn-start:ann warning error:ann done")
	expect(t, "resumable", report.Resumable, true)
	report, _ = played(t.Context(), t, restored(t, j), j, engine.Host{Ask: echo})
	expect(t, "replies", len(report.Transcript), 200)
	expect(t, "calls", report.Usage.Calls, 201)
}

// The count is not synchronized, so -race fails this test if Pause comes from the calls' goroutines.
func TestPauseIsCalledFromRunsGoroutine(t *testing.T) {
	pauses, pausesAtStart := 0, 0
	_, err := planned(t, manyItems(t, 8, "seats.panel[0]", "retry: 1"), engine.Options{}).Run(t.Context(), nil, engine.Host{
		Ask:   func(context.Context, engine.Call) (driver.Reply, error) { return failing(driver.KindTimeout) },
		Pause: func(context.Context, time.Duration) { pauses++ },
		Trace: func(engine.Step) { pausesAtStart = pauses },
	})
	expect(t, "error", err, nil)
	expect(t, "pauses", pausesAtStart, 8)
}

func TestARepairGetsTheWholeReasonAfterAResume(t *testing.T) {
	// The reason holds the very words that stand before it in the failure's message.
	const reason = "bob gave a reply that does not fit: say more"
	mode := manyItems(t, 1, "seats.panel[0]", `require: {that: "false", else: "`+reason+`"}`)
	j := new(journal.Journal)
	played(t.Context(), t, planned(t, mode, engine.Options{Budget: engine.Budget{Calls: 1}}), j, engine.Host{Ask: echo})
	plan, err := restored(t, j).With(engine.Changes{Budget: engine.Budget{Calls: 2}})
	expect(t, "error", err, nil)
	report, _ := played(t.Context(), t, plan, j, engine.Host{Ask: echo})
	expect(t, "the reason is quoted", strings.Contains(report.Effects[1].Text, "That reply was refused: "+reason+"\n"), true)
}
