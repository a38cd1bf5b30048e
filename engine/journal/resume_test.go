package journal_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
	"palabre/engine/relay"
)

var long = flag.Bool("long", false, "resume from every byte, and damage every field")

// scripted returns a host that answers the tour, and notes each effect in made. Each agent's first poll needs a repair.
func scripted(made *[]string) engine.Host {
	note := func(key any) { *made = append(*made, fmt.Sprint(key)) }
	return engine.Host{
		Serial: true, Now: func() time.Time { return noon },
		Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
			note(call.Key)
			if call.Phase == "poll" && call.Visit == 1 && call.Attempt == 0 {
				return driver.Reply{Text: "Scripted, with no number."}, nil
			}
			return driver.Reply{Text: fmt.Sprintf(`Scripted, déjà. {"n": %d}`, call.Visit+call.Index), Usage: &driver.Usage{InputTokens: 9, CostUSD: new(0.5)}}, nil
		},
		Wait: func(_ context.Context, gate *engine.Gate) (engine.Command, error) {
			if gate.Refused != nil {
				return engine.Command{}, engine.ErrSuspend
			}
			note(gate.Phase)
			return gate.Parse("/go 7")
		},
		Run: func(_ context.Context, program engine.Program) (engine.ProgramResult, error) {
			note(program.Key)
			return engine.ProgramResult{}, &driver.Error{Kind: driver.KindTimeout, Message: "A scripted timeout.", Details: driver.Details{TimeoutMs: 5}}
		},
		Relay: func(_ context.Context, request engine.RelayRequest) relay.Result {
			note(request.Key)
			return relay.Result{Reply: "Scripted."}
		},
	}
}

// tour runs testdata/tour.yaml to its end, and returns its journal's text and its effects in order.
func tour(t testing.TB) (stored string, effects []string, report *engine.Report) {
	mode, findings := engine.Loader{}.Mode("testdata/tour.yaml")
	if mode == nil {
		t.Fatal(findings)
	}
	plan, planErr := mode.Plan(engine.Options{
		Seats:  map[string][]engine.Pick{"panel": {{Agent: "a"}, {Agent: "b"}}},
		Agents: []engine.Agent{{Name: "a", Role: "critic"}, {Name: "b", Role: "scout"}}, Session: engine.Session{StartedAt: noon},
	})
	j, err := journal.Create(filepath.Join(t.TempDir(), "run.jsonl"))
	check(t, planErr, err)
	report, err = plan.Run(t.Context(), j, scripted(&effects))
	check(t, err, j.Close())
	if fmt.Sprint(report.Result) != "[56 Scripted. 1]" {
		t.Fatalf("the tour gave %v, %v", report.Result, report.Failure)
	}
	return contentOf(t, j.Path()), effects, report
}

func TestCutAnywhereResumesToTheSameResult(t *testing.T) {
	stored, effects, whole := tour(t)
	path := fileWith(t, "")
	for cut := strings.Index(stored, "\n"); cut < len(stored)-1; cut++ {
		// What matters is which side of a line's end the cut is on.
		if !*long && !strings.Contains(stored[cut-1:cut+2], "\n") {
			continue
		}
		check(t, os.WriteFile(path, []byte(stored[:cut]), 0o600))
		j, err := journal.Open(path)
		check(t, err)
		kept := j.Records()
		plan, err := engine.Restore(j)
		check(t, err)
		var made []string
		report, err := plan.Run(t.Context(), j, scripted(&made))
		check(t, err, j.Close())

		if kept[len(kept)-1].Type == "intent" {
			if report.Failure == nil || report.Failure.Kind != engine.KindUncertain || made != nil {
				t.Fatalf("cut at %d, after an intent: made %v and ended with %v", cut, made, report.Failure)
			}
			continue
		}
		results := len(slices.DeleteFunc(slices.Clone(kept), func(r journal.Record) bool { return r.Type != "result" }))
		if !slices.Equal(made, effects[results:]) {
			t.Fatalf("cut at %d: made %v, want %v", cut, made, effects[results:])
		}
		j, err = journal.Read(path)
		check(t, err)
		reread, err := engine.Inspect(j, noon)
		check(t, err)
		for _, got := range []*engine.Report{report, reread} {
			if outcome(got) != outcome(whole) {
				t.Fatalf("cut at %d:\n%s\nwant:\n%s", cut, outcome(got), outcome(whole))
			}
		}
	}
}

func outcome(r *engine.Report) string {
	return fmt.Sprint(r.Status, r.Result, r.Path, r.Usage, r.Markdown)
}

// useDamaged does all that commands do with a journal. Each step may refuse it, and none may panic.
func useDamaged(t *testing.T, path, content string) (opened bool) {
	check(t, os.WriteFile(path, []byte(content), 0o600))
	_, _ = journal.Peek(path)
	j, err := journal.Read(path)
	if err != nil {
		return false
	}
	report, err := engine.Inspect(j, noon)
	if err != nil {
		return false
	}
	report.Plan.Limits()
	report.Plan.Setup()
	for _, changes := range []engine.Changes{{Seats: map[string][]engine.Pick{"panel": {{Agent: "b"}, {Agent: "a"}}}}, {}} {
		if plan, err := report.Plan.With(changes); err == nil {
			_, _ = plan.Run(t.Context(), j, scripted(new([]string)))
		}
	}
	return true
}

// unfinished drops the status that closes the run, so that it can be resumed.
func unfinished(stored string) string {
	return stored[:strings.LastIndex(strings.TrimSuffix(stored, "\n"), "\n")+1]
}

func TestADamagedFieldNeverPanics(t *testing.T) {
	stored, _, _ := tour(t)
	stored = unfinished(stored)
	path, opened := fileWith(t, ""), 0
	for i, field := range regexp.MustCompile(`[{,]"\w+":`).FindAllStringIndex(stored, -1) {
		for n, value := range []string{"null", "-1", `""`, `"poll"`, "[]", "[null]", "{}"} {
			if !*long && (i+n)%29 != 0 {
				continue
			}
			// The value that was there moves to a key that nothing reads.
			if useDamaged(t, path, stored[:field[1]]+value+`,"moved":`+stored[field[1]:]) {
				opened++
			}
		}
	}
	if opened < 20 {
		t.Errorf("only %d damaged journals got as far as a replay", opened)
	}
}

func FuzzJournal(f *testing.F) {
	stored, _, _ := tour(f)
	// Apart, or the long header would take most of the changes.
	header, records, _ := strings.Cut(unfinished(stored), "\n")
	f.Add(header, records)
	f.Add(header, records[:len(records)/2])
	path := fileWith(f, "")
	f.Fuzz(func(t *testing.T, header, records string) { useDamaged(t, path, header+"\n"+records) })
}
