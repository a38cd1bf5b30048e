package modetest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
	"palabre/engine/modetest"
	"palabre/engine/relay"
)

func releasePlan(t *testing.T, budget engine.Budget) *engine.Plan {
	mode, diagnostics := engine.Loader{}.Mode("testdata/release.yaml")
	if mode == nil {
		t.Fatal(diagnostics)
	}
	plan, err := mode.Plan(engine.Options{
		Inputs: map[string]any{"subject": "v2"}, Budget: budget, Agents: []engine.Agent{{Name: "x", Role: "critic"}, {Name: "y", Role: "scout"}},
		Seats: map[string][]engine.Pick{"writer": {{Agent: "x", Model: "big"}}, "panel": {{Agent: "x"}, {Agent: "y"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// FromRun runs what it writes, so a file that keeps its result is the proof. The replies are ones that YAML tends to change.
func TestAnyRunBecomesATest(t *testing.T) {
	texts := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"null", "1.10", "yes", "! not", "a: b", " lead\n\ttab\n", "\n\nlate", "x\r\ny", "\x1b[2J", `{"$fail": "timeout"}`, "<<", "2001-01-01",
	}))
	votes := rapid.SampledFrom([]string{`{"ok": true}`, `Sure: {"ok": true, "$fail": "timeout"}`, `{"ok": true, "<<": 1}`, `{"ok": false}`, "prose"})
	kinds := rapid.SampledFrom([]driver.Kind{"", "", "", "", "", "", driver.KindTimeout, driver.KindUsageLimit})
	rapid.Check(t, func(rt *rapid.T) {
		type scripted struct {
			text, vote string
			kind       driver.Kind
		}
		script := rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) scripted {
			return scripted{texts.Draw(rt, "text"), votes.Draw(rt, "vote"), kinds.Draw(rt, "kind")}
		}), 8, 8).Draw(rt, "script")
		line, calls := rapid.SampledFrom([]string{"ship", "tell hi", "drop", ""}).Draw(rt, "line"), 0
		host := engine.Host{
			Serial: true, Pause: func(context.Context, time.Duration) {},
			Now: func() time.Time { return time.Now().Truncate(15 * time.Millisecond) }, // as coarse as Windows' can be
			Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
				next := script[calls%len(script)]
				calls++
				if next.kind != "" {
					return driver.Reply{}, &driver.Error{Kind: next.kind, Message: "scripted"}
				}
				if call.Phase == "vote" {
					next.text = next.vote
				}
				return driver.Reply{Text: next.text, Usage: &driver.Usage{OutputTokens: 10}}, nil
			},
			Wait: func(_ context.Context, gate *engine.Gate) (engine.Command, error) {
				if line == "" {
					return engine.Command{}, engine.ErrSuspend
				}
				return gate.Parse(line)
			},
			Run: func(context.Context, engine.Program) (engine.ProgramResult, error) {
				return engine.ProgramResult{Stdout: script[0].text, ExitCode: 1}, nil
			},
			Relay: func(context.Context, engine.RelayRequest) relay.Result {
				return relay.Refused(&relay.Error{Kind: relay.TargetBusy, Message: "scripted"})
			},
		}
		j, budget := new(journal.Journal), engine.Budget{Tokens: rapid.SampledFrom([]int{0, 0, 30}).Draw(rt, "tokens")}
		report, err := releasePlan(t, budget).Run(t.Context(), j, host)
		// The calls that a resume replaces have spent some of a budget, which no single run repeats.
		if err == nil && report.Status == journal.Failed && budget.Tokens == 0 && rapid.Bool().Draw(rt, "resumed") {
			_, err = report.Plan.Run(t.Context(), j, host)
		}
		var file []byte
		if err == nil {
			file, err = modetest.FromRun(t.Context(), engine.Loader{}, j)
		}
		if err != nil || strings.Contains(string(file), "The result is left out") {
			rt.Fatalf("%v\n%s", err, file)
		}
	})
}

func TestARunThatStoppedMidwayIsRefused(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	j := new(journal.Journal)
	if _, err := releasePlan(t, engine.Budget{}).Run(ctx, j, engine.Host{}); err != nil {
		t.Fatal(err)
	}
	if _, err := modetest.FromRun(t.Context(), engine.Loader{}, j); !strings.Contains(fmt.Sprint(err), "resume it first") {
		t.Errorf("got %v", err)
	}
}

func TestItemsThatWereNotSentAreScriptedToo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "many.yaml")
	source := `{version: 1, name: many, seats: {panel: {min: 2}}, start: go, phases: {
  go: {each: 1..7, ask: "seats.panel[index % 2]", prompt: go, parallel: 2, quorum: 1, next: done},
  done: {end: success, result: len(phases.go.failures)}}}`
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	mode, diagnostics := engine.Loader{}.Mode(path)
	if mode == nil {
		t.Fatal(diagnostics)
	}
	plan, err := mode.Plan(engine.Options{
		Agents: []engine.Agent{{Name: "spent", Role: "critic"}, {Name: "fine", Role: "critic"}},
		Seats:  map[string][]engine.Pick{"panel": {{Agent: "spent"}, {Agent: "fine"}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	j := new(journal.Journal)
	report, err := plan.Run(t.Context(), j, engine.Host{Serial: true, Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
		if call.Agent.Name == "spent" {
			return driver.Reply{}, &driver.Error{Kind: driver.KindUsageLimit, Message: "scripted"}
		}
		return driver.Reply{Text: "scripted"}, nil
	}})
	if err != nil || report.Usage.Calls != 4 {
		t.Fatalf("got %v after %d calls, want 4 calls", err, report.Usage.Calls)
	}
	file, err := modetest.FromRun(t.Context(), engine.Loader{}, j)
	if err != nil || !strings.Contains(string(file), "result: 4") {
		t.Errorf("%v\n%s", err, file)
	}
}
