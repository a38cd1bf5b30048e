package engine_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
	"palabre/engine/relay"
)

// batch asks twice for each item. The text after it goes into the phase.
func batch(t *testing.T, size int, phase string) *engine.Plan {
	t.Helper()
	return planned(t, modeFrom(t, "batch.yaml", fmt.Sprintf(`
seats: {worker: {}}
start: sort
phases:
  sort:
    each: 0..%d
    call: handle
    with: {n: item}
    next: done
    %s
  done:
    end: success
    result:
      results: map(phases.sort.results, [.index, .result])
      failures: map(phases.sort.failures, [.index, .kind])
modes:
  handle:
    inputs: {n: {type: integer}}
    seats: {worker: {}}
    start: first
    phases:
      first: {ask: seats.worker, prompt: "first {{ inputs.n }}", next: second}
      second: {ask: seats.worker, prompt: "second {{ inputs.n }} {{ usage.calls }} {{ len(transcript) }}", next: over}
      over: {end: success, result: phases.second.text, emit: {notice: over}}
`, size-1, phase)), engine.Options{})
}

// A meter is a host's Ask that takes time on the clock of synctest, and notes what it saw.
type meter struct {
	mu        sync.Mutex
	now, most int
	places    []string
	// fails gives the failure of a place, and takes its time. Both may be nil.
	fails map[string]driver.Kind
	takes map[string]time.Duration
}

func (m *meter) work(key engine.Key) {
	m.mu.Lock()
	m.now++
	m.most, m.places = max(m.most, m.now), append(m.places, key.Place())
	m.mu.Unlock()
	time.Sleep(max(m.takes[key.Place()], time.Second))
	m.mu.Lock()
	m.now--
	m.mu.Unlock()
}

func (m *meter) ask(ctx context.Context, call engine.Call) (driver.Reply, error) {
	m.work(call.Key)
	if kind := m.fails[call.Place()]; kind != "" {
		return failing(kind)
	}
	return echo(ctx, call)
}

func (m *meter) run(_ context.Context, program engine.Program) (engine.ProgramResult, error) {
	m.work(program.Key)
	if kind := m.fails[program.Place()]; kind != "" {
		return engine.ProgramResult{}, &driver.Error{Kind: kind, Message: "scripted " + string(kind)}
	}
	return engine.ProgramResult{Stdout: strings.Join(program.Args, " ")}, nil
}

func (m *meter) host() engine.Host { return engine.Host{Ask: m.ask, Run: m.run, Concurrent: true} }

func (m *meter) seen() string { return strings.Join(slices.Sorted(slices.Values(m.places)), " ") }

func TestItemsAreJoinedInListOrderAndSeeOnlyTheirOwnWork(t *testing.T) {
	plan := batch(t, 3, "")
	synctest.Test(t, func(t *testing.T) {
		var events []string
		host := (&meter{takes: map[string]time.Duration{"sort[0]/first": time.Hour}}).host()
		host.Event = func(e engine.Event) {
			if e.Type == "message" {
				events = append(events, fmt.Sprint(e.Branch, "/", e.Turn))
			}
		}
		j := new(journal.Journal)
		report, _ := played(t.Context(), t, plan, j, host)
		expect(t, "result", fmt.Sprint(report.Result), "map[failures:[] results:[[0 ann on second 0 1 1] [1 ann on second 1 1 1] [2 ann on second 2 1 1]]]")
		expect(t, "messages", strings.Join(events, " "), "sort[0]/1 sort[0]/2 sort[1]/3 sort[1]/4 sort[2]/5 sort[2]/6")
		expect(t, "calls", report.Usage.Calls, 6)
		expect(t, "the journal's version", j.Records()[0].V, journal.Version2)
	})
}

func TestAModeWithoutBranchesKeepsTheFirstJournalVersion(t *testing.T) {
	j := new(journal.Journal)
	played(t.Context(), t, planned(t, modeFrom(t, "plain.yaml", "\nstart: done\nphases: {done: {end: success}}"), engine.Options{}), j, engine.Host{})
	expect(t, "version", j.Records()[0].V, journal.Version)
}

func TestASlowItemHoldsUpNoOther(t *testing.T) {
	plan := batch(t, 24, "parallel: 8")
	synctest.Test(t, func(t *testing.T) {
		m, started := &meter{takes: map[string]time.Duration{"sort[0]/first": 7 * time.Second}}, time.Now()
		played(t.Context(), t, plan, nil, m.host())
		expect(t, "most calls at once", m.most, 8)
		expect(t, "time", time.Since(started), 8*time.Second)
	})
}

func TestParallelBoundsCallsAtAnyDepth(t *testing.T) {
	plan := planned(t, modeFrom(t, "deep.yaml", `
seats: {panel: {min: 3}}
start: outer
phases:
  outer: {each: 1..4, call: middle, parallel: 5, next: done}
  done: {end: success}
modes:
  middle:
    seats: {panel: {min: 1}}
    start: both
    phases:
      both:
        branches:
          vote: {each: seats.panel, ask: item, prompt: vote}
          chair: {ask: "seats.panel[0]", prompt: chair}
        next: over
      over: {end: success}
`), engine.Options{})
	expect(t, "the plan's bound", plan.Limits().Calls, 16)
	synctest.Test(t, func(t *testing.T) {
		m := &meter{}
		report, _ := played(t.Context(), t, plan, nil, m.host())
		expect(t, "most calls at once", m.most, 5)
		expect(t, "calls", report.Usage.Calls, 16)
		expect(t, "the last message's branch", report.Transcript[15].Branch, "outer[3]/both/chair")
	})
}

func TestAFailedItemCancelsNothingAndResumeDoesOnlyThat(t *testing.T) {
	plan := batch(t, 4, "parallel: 2")
	synctest.Test(t, func(t *testing.T) {
		j := new(journal.Journal)
		report, events := played(t.Context(), t, plan, j, (&meter{fails: map[string]driver.Kind{"sort[1]/second": driver.KindTimeout}}).host())
		expect(t, "failure", fmt.Sprint(report.Failure.Kind, " ", report.Failure.Branch, " ", report.Failure.Turn, report.Resumable), "timeout sort[1] 4 true")
		expect(t, "errors", strings.Count(events, "error"), 1)
		expect(t, "replies", len(report.Transcript), 7)
		expect(t, "stored replies", len(inspected(t, j).Transcript), 7)

		m := &meter{}
		report, events = played(t.Context(), t, restored(t, j), j, m.host())
		expect(t, "calls of the resume", m.seen(), "sort[1]/second")
		expect(t, "events of the resume", events, "start turn-start:ann message:ann notice done")
		expect(t, "items that saw only their own call", strings.Count(fmt.Sprint(report.Result), " 1 1]"), 4)
	})
}

func TestQuorumOfItems(t *testing.T) {
	fails := map[string]driver.Kind{"sort[0]/first": driver.KindTimeout, "sort[2]/second": driver.KindRefused}
	met, missed := batch(t, 3, "quorum: 1"), batch(t, 3, "quorum: 2")
	synctest.Test(t, func(t *testing.T) {
		report, events := played(t.Context(), t, met, nil, (&meter{fails: fails}).host())
		expect(t, "result", fmt.Sprint(report.Result), "map[failures:[[0 timeout] [2 refused]] results:[[1 ann on second 1 1 1]]]")
		expect(t, "warnings and errors", [2]int{strings.Count(events, "warning"), strings.Count(events, "error")}, [2]int{2, 0})

		report, events = played(t.Context(), t, missed, nil, (&meter{fails: fails}).host())
		expect(t, "failure", report.Failure.Message, `phase "sort" needs 2 of its 3 branches, and 2 failed; the first: scripted timeout`)
		expect(t, "ends with an error", strings.HasSuffix(events, "error:ann done"), true)
	})
}

func TestTheBudgetHoldsAcrossBranchesAndResumes(t *testing.T) {
	within := func(plan *engine.Plan, calls int) *engine.Plan {
		plan, err := plan.With(engine.Changes{Budget: engine.Budget{Calls: calls}})
		if err != nil {
			t.Fatal(err)
		}
		return plan
	}
	plan := within(batch(t, 6, "parallel: 4"), 7)
	synctest.Test(t, func(t *testing.T) {
		// The first item is left to be resumed while later ones are stored, and not yet replayed.
		j, m := new(journal.Journal), &meter{takes: map[string]time.Duration{"sort[0]/first": time.Hour}}
		report, _ := played(t.Context(), t, plan, j, m.host())
		expect(t, "first run", fmt.Sprint(report.Failure.Kind, len(m.places), len(report.Transcript)), "budget-exceeded7 7")
		for _, calls := range []int{7, 9, 12} {
			report, _ = played(t.Context(), t, within(restored(t, j), calls), j, m.host())
			expect(t, "calls made, and in the report", [2]int{len(m.places), len(report.Transcript)}, [2]int{calls, calls})
		}
		expect(t, "success", report.Success, true)
	})
}

func TestAnAgentOutOfQuotaIsNotAskedForTheOtherItems(t *testing.T) {
	plan := batch(t, 100, "parallel: 4")
	synctest.Test(t, func(t *testing.T) {
		j, m := new(journal.Journal), &meter{}
		report, events := played(t.Context(), t, plan, j, engine.Host{Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
			m.work(call.Key)
			return failing(driver.KindUsageLimit)
		}})
		expect(t, "calls", [2]int{len(m.places), report.Usage.Calls}, [2]int{4, 4})
		expect(t, "errors and warnings", [2]int{strings.Count(events, "error"), strings.Count(events, "warning")}, [2]int{4, 1})
		report, _ = played(t.Context(), t, restored(t, j), j, engine.Host{Ask: echo})
		expect(t, "replies after a resume", len(report.Transcript), 200)
	})
}

func TestCancellingSaysSoOnceAndKeepsWhatHasArrived(t *testing.T) {
	plan := batch(t, 50, "parallel: 4")
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		report, events := played(ctx, t, plan, new(journal.Journal), engine.Host{Ask: func(ctx context.Context, call engine.Call) (driver.Reply, error) {
			if call.Branch == "sort[2]" {
				return echo(ctx, call)
			}
			<-ctx.Done()
			return driver.Reply{}, ctx.Err()
		}})
		expect(t, "status", report.Status, journal.Cancelled)
		expect(t, "errors and messages", [2]int{strings.Count(events, "error"), strings.Count(events, "message")}, [2]int{1, 2})
	})
}

func TestAnItemThatItsCalleeRefusesIsFoundBeforeAnyCall(t *testing.T) {
	const text = `
inputs: {words: {type: array, items: {type: string}, default: [fine, ""]}}
vars: {words: {type: array, items: {type: string}, default: [fine, ""]}}
seats: {worker: {}}
start: sort
phases:
  sort: {each: %s.words, call: handle, with: {word: item}, next: done}
  done: {end: success}
modes:
  handle:
    inputs: {word: {type: string, minLength: 1}}
    seats: {worker: {}}
    start: say
    phases:
      say: {ask: seats.worker, prompt: say, next: over}
      over: {end: success}
`
	_, err := modeFrom(t, "early.yaml", fmt.Sprintf(text, "inputs")).Plan(engine.Options{Agents: testAgents, Seats: map[string][]engine.Pick{"worker": {{Agent: "ann"}}}})
	expect(t, fmt.Sprint("the plan's error ", err), strings.Contains(fmt.Sprint(err), "for item 1 of inputs.words"), true)

	report, _ := played(t.Context(), t, planned(t, modeFrom(t, "late.yaml", fmt.Sprintf(text, "vars")), engine.Options{}), nil, engine.Host{Ask: echo})
	expect(t, report.Failure.Message, strings.Contains(report.Failure.Message, "for item 1 of vars.words"), true)
	expect(t, "calls", report.Usage.Calls, 0)
}

const checksMode = `
seats: {worker: {}}
start: checks
phases:
  checks:
    branches:
      lint: {run: [lint], idempotent: true}
      deploy: {each: 1..2, run: [deploy, "{{ item }}"]}
      review: {ask: seats.worker, prompt: review}
    next: done
    %s
  done:
    end: success
    result:
      - phases.checks.lint?.stdout
      - map(phases.checks.deploy?.results ?? [], .stdout)
      - phases.checks.review?.text
`

func TestUnlikeBranchesRunSideBySideOnlyWhereTheHostAllows(t *testing.T) {
	plan := planned(t, modeFrom(t, "checks.yaml", fmt.Sprintf(checksMode, "")), engine.Options{})
	for concurrent, most := range map[bool]int{true: 3, false: 1} {
		synctest.Test(t, func(t *testing.T) {
			m := &meter{}
			report, _ := played(t.Context(), t, plan, new(journal.Journal), engine.Host{Ask: echo, Run: m.run, Concurrent: concurrent})
			expect(t, "result", fmt.Sprint(report.Result), "[lint [deploy 1 deploy 2] ann on review]")
			expect(t, "path", strings.Join(report.Path, " "), "checks checks/lint checks/deploy checks/review done")
			expect(t, "most programs at once", m.most, most)
		})
	}
}

func TestProgramsThatACrashCutShortInSeveralBranches(t *testing.T) {
	plan := planned(t, modeFrom(t, "checks.yaml", fmt.Sprintf(checksMode, "quorum: 2")), engine.Options{})
	synctest.Test(t, func(t *testing.T) {
		whole := new(journal.Journal)
		played(t.Context(), t, plan, whole, (&meter{}).host())
		crashed := whole.Records()[:slices.IndexFunc(whole.Records(), func(r journal.Record) bool { return r.Type == "result" })]
		expect(t, "uncertain when inspected", inspected(t, journalOf(t, crashed)).Uncertain, true)

		for decision, want := range map[engine.Decision]string{
			"":                   "checks/lint checks/review: <nil> true",
			engine.DecisionRetry: "checks/deploy[0] checks/deploy[1] checks/lint checks/review: [lint [deploy 1 deploy 2] ann on review] false",
			engine.DecisionFail:  "checks/lint checks/review: [lint [] ann on review] false",
		} {
			j, m := journalOf(t, crashed), &meter{}
			host := m.host()
			host.Uncertain = decision
			report, _ := played(t.Context(), t, restored(t, j), j, host)
			expect(t, "decision "+string(decision), fmt.Sprint(m.seen(), ": ", report.Result, " ", report.Uncertain), want)
		}
	})
}

func TestATimedOutProgramNeedsADecisionOnlyWhenTheQuorumIsMissed(t *testing.T) {
	plan := planned(t, modeFrom(t, "checks.yaml", fmt.Sprintf(checksMode, "quorum: 2")), engine.Options{})
	synctest.Test(t, func(t *testing.T) {
		fails := map[string]driver.Kind{"checks/deploy[1]": driver.KindTimeout}
		report, _ := played(t.Context(), t, plan, new(journal.Journal), (&meter{fails: fails}).host())
		expect(t, "met", fmt.Sprint(report.Success, report.Uncertain), "true false")

		j := new(journal.Journal)
		fails["checks/lint"] = driver.KindTimeout
		report, _ = played(t.Context(), t, plan, j, (&meter{fails: fails}).host())
		expect(t, "missed", fmt.Sprint(report.Resumable, report.Uncertain), "true true")

		m := &meter{}
		report, _ = played(t.Context(), t, restored(t, j), j, m.host())
		expect(t, "resumed", fmt.Sprint(m.seen(), " ", report.Success), "checks/lint true")
	})
}

func TestEachVisitToAForkHasBranchesOfItsOwn(t *testing.T) {
	plan := planned(t, modeFrom(t, "again.yaml", `
start: probe
phases:
  probe:
    each: 1..2
    run: [probe, "{{ visits.probe }}", "{{ item }}", "{{ len(programs) }}"]
    limit: 2
    next: [{when: visits.probe < 2, to: probe}, done]
  done: {end: success, result: "map(programs, [.branch, .output])"}
`), engine.Options{})
	synctest.Test(t, func(t *testing.T) {
		j := new(journal.Journal)
		played(t.Context(), t, plan, j, (&meter{}).host())
		expect(t, "stored result", fmt.Sprint(inspected(t, j).Result),
			"[[probe[0] probe 1 1 0] [probe[1] probe 1 2 0] [probe#2[0] probe 2 1 2] [probe#2[1] probe 2 2 2]]")
	})
}

func TestRelaysOfBranchesGoOneAtATime(t *testing.T) {
	plan := planned(t, modeFrom(t, "tell.yaml", `
start: all
phases:
  all: {each: 1..3, call: tell, next: done}
  done: {end: success}
modes:
  tell:
    start: send
    phases:
      send: {relay: {from: '"a:1"', to: '"b:2"'}, prompt: Hello, next: over}
      over: {end: success}
`), engine.Options{})
	synctest.Test(t, func(t *testing.T) {
		m := &meter{}
		played(t.Context(), t, plan, new(journal.Journal), engine.Host{Concurrent: true, Relay: func(_ context.Context, request engine.RelayRequest) relay.Result {
			m.work(request.Key)
			return relay.Refused(nil)
		}})
		expect(t, "relays, and the most at once", [2]int{len(m.places), m.most}, [2]int{3, 1})
	})
}

func TestAnItemBoundsWhatNoSchemaDoes(t *testing.T) {
	plan := planned(t, modeFrom(t, "sized.yaml", `
inputs: {groups: {type: array, items: {type: array}, default: [[1, 2, 3], [4]]}}
seats: {worker: {}}
start: all
phases:
  all: {each: inputs.groups, call: group, with: {things: item}, next: again}
  again: {each: phases.all.results, ask: seats.worker, prompt: again, next: done}
  done: {end: success}
modes:
  group:
    inputs: {things: {type: array}}
    seats: {worker: {}}
    start: say
    phases:
      say: {each: inputs.things, ask: seats.worker, prompt: say, retry: 1, next: over}
      over: {end: success}
`), engine.Options{})
	expect(t, "limits", plan.Limits(), engine.Limits{Calls: 10, Asks: 6, Replies: 6})
}

// In the stored example, the first item's review has failed, and all else is done.
func TestAJournalOfVersion2StillResumes(t *testing.T) {
	stored, err := journal.Read("testdata/journal-v2.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	j := journalOf(t, stored.Records())
	report, events := played(t.Context(), t, restored(t, j), j, engine.Host{Ask: echo})
	expect(t, "events", events, "start turn-start:ann message:ann done")
	expect(t, "result", fmt.Sprint(report.Result), "[1 ann on review 1 2 Scripted reply.]")
}

func TestARunThatFailsOnAnUnsentCallSaysWhy(t *testing.T) {
	plan := planned(t, modeFrom(t, "unsent.yaml", `
seats: {worker: {}}
start: both
phases:
  both:
    branches:
      lenient: {each: 0..1, ask: seats.worker, prompt: first, quorum: 1}
      strict: {ask: seats.worker, prompt: second}
    parallel: 1
    next: done
  done: {end: success}
`), engine.Options{})
	_, events := played(t.Context(), t, plan, nil, engine.Host{Ask: func(ctx context.Context, call engine.Call) (driver.Reply, error) {
		if call.Index == 1 {
			return failing(driver.KindUsageLimit)
		}
		return echo(ctx, call)
	}})
	expect(t, "events", events, "start turn-start:ann message:ann turn-start:ann warning warning error:ann done")
}

func TestACalleesOwnTotalOfTurnsMovesOnWithItsTurns(t *testing.T) {
	plan := planned(t, modeFrom(t, "debates.yaml", `
seats: {a: {}, b: {}}
start: all
phases:
  all: {each: ['"x"', '"y"'], call: debate, with: {subject: item, turns: 2, summary: false}, next: done}
  done: {end: success}
`), engine.Options{})
	var turns []string
	played(t.Context(), t, plan, nil, engine.Host{Ask: echo, Event: func(e engine.Event) {
		if e.Type == "turn-start" {
			turns = append(turns, fmt.Sprint(e.Turn, "/", e.TotalTurns))
		}
	}})
	expect(t, "turns", strings.Join(turns, " "), "1/2 2/2 3/4 4/4")
}

func TestAListThatFailsBeforeTheRunIsReportedOnce(t *testing.T) {
	_, err := modeFrom(t, "broken.yaml", `
inputs: {list: {type: string, default: x}}
start: all
phases:
  all: {each: fromJSON(inputs.list), run: [probe], next: done}
  done: {end: success}
`).Plan(engine.Options{})
	expect(t, fmt.Sprint(err), strings.Count(fmt.Sprint(err), "invalid character"), 1)
}
