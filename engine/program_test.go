package engine_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
)

func programMode(t *testing.T, keys string) *engine.Mode {
	return modeFrom(t, "tool.yaml", `
start: work
phases:
  work: {run: [tool], next: [{when: phases.work.exitCode == 0, to: done}, {to: caught}], `+keys+`}
  done: {end: success}
  caught: {end: failure}
`)
}

func TestWhatAResumeDoesAboutAProgram(t *testing.T) {
	const lost driver.Kind = "the process dies"
	for _, c := range []struct {
		keys     string
		first    driver.Kind
		decision engine.Decision
		// offered is what the stored run says of a resume, and then what one does.
		offered, then string
	}{
		{"", driver.KindCancelled, "", "decide", "work, 1 run"},
		{"", driver.KindTimeout, "", "decide", "work, 1 run"},
		{"", lost, "", "decide", "work, 1 run"},
		{"", driver.KindCancelled, engine.DecisionRetry, "decide", "done, 2 run"},
		{"", driver.KindOutputTooLarge, engine.DecisionRetry, "decide", "done, 2 run"},
		{"", lost, engine.DecisionRetry, "decide", "done, 2 run"},
		{"", driver.KindTimeout, engine.DecisionFail, "decide", "work, 1 run"},
		{"onError: caught", lost, engine.DecisionFail, "decide", "caught, 1 run"},
		{"onError: caught", driver.KindCancelled, engine.DecisionFail, "decide", "caught, 1 run"},
		{"idempotent: true", driver.KindCancelled, "", "resume", "done, 2 run"},
		{"idempotent: true", driver.KindTimeout, "", "resume", "done, 2 run"},
		{"idempotent: true", lost, "", "resume", "done, 2 run"},
		{"idempotent: true", driver.KindInvalidOutput, "", "resume", "done, 2 run"},
		{"", driver.KindSpawnFailed, "", "resume", "done, 2 run"},
		{"", driver.KindInvalidOutput, engine.DecisionRetry, "none", "work, 1 run"},
	} {
		t.Run(fmt.Sprint(c.keys, " ", c.first, " ", c.decision), func(t *testing.T) {
			j, runs := new(journal.Journal), 0
			var atIntent []journal.Record
			host := engine.Host{Run: func(context.Context, engine.Program) (engine.ProgramResult, error) {
				runs++
				if runs > 1 {
					return engine.ProgramResult{}, nil
				}
				atIntent = slices.Clone(j.Records())
				return engine.ProgramResult{}, &driver.Error{Kind: c.first, Message: "scripted"}
			}}
			offer := func(report *engine.Report) string {
				return map[[2]bool]string{{true, true}: "decide", {true, false}: "resume", {}: "none"}[[2]bool{report.Resumable, report.Uncertain}]
			}
			report, _ := played(t.Context(), t, planned(t, programMode(t, c.keys), engine.Options{}), j, host)
			if c.first == lost {
				j = journalOf(t, atIntent)
			} else {
				expect(t, "offered by the run", offer(report), c.offered)
			}
			expect(t, "offered by the journal", offer(inspected(t, j)), c.offered)

			host.Uncertain = c.decision
			report, _ = played(t.Context(), t, restored(t, j), j, host)
			expect(t, "after a resume", fmt.Sprintf("%s, %d run", report.Outcome, runs), c.then)
			replayed := inspected(t, j)
			expect(t, "replayed", replayed.Outcome+" "+offer(replayed), report.Outcome+" "+offer(report))
		})
	}
}

func TestADecisionCoversOneAttempt(t *testing.T) {
	j, runs := new(journal.Journal), 0
	host := engine.Host{Uncertain: engine.DecisionRetry, Run: func(context.Context, engine.Program) (engine.ProgramResult, error) {
		runs++
		return engine.ProgramResult{}, context.DeadlineExceeded
	}}
	played(t.Context(), t, planned(t, programMode(t, ""), engine.Options{}), j, host)
	report, _ := played(t.Context(), t, restored(t, j), j, host)
	expect(t, "runs", runs, 2)
	expect(t, "uncertain again", report.Uncertain, true)
}

func TestAHostThatWouldIgnoreTheEnvironmentIsRefused(t *testing.T) {
	plan := planned(t, programMode(t, "env: {A: b}"), engine.Options{})
	if _, err := plan.Run(t.Context(), new(journal.Journal), engine.Host{Run: quietProgram}); err == nil || !strings.Contains(err.Error(), "RunSetsEnv") {
		t.Errorf("got %v", err)
	}
	report, _ := played(t.Context(), t, plan, new(journal.Journal), engine.Host{Run: quietProgram, RunSetsEnv: true})
	expect(t, "outcome", report.Outcome, "done")
}

func TestAJournalThatCannotBeWrittenIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	closed, err := journal.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	played(t.Context(), t, planned(t, programMode(t, ""), engine.Options{}), closed, engine.Host{}) // this host starts no program
	if err := closed.Close(); err != nil {
		t.Fatal(err)
	}
	copied, err := journal.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, j := range []*journal.Journal{copied, closed} {
		if report, err := restored(t, j).Run(t.Context(), j, engine.Host{Run: quietProgram}); err == nil {
			t.Errorf("the run went on to %s", report.Outcome)
		}
	}
}
