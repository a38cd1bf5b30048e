package bound_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"palabre/engine"
)

const head = `version: 1
name: counted
inputs:
  rounds: {type: integer, default: 3, maximum: 10}
  deep: {type: boolean, default: false}
seats:
  one: {}
  panel: {max: 5}
vars:
  extra: {type: integer, default: 1, maximum: 4}
  free: {type: integer, default: 1}
x-ask: &ask {ask: seats.one, prompt: Go.}
start: a
phases:
  done: {end: success}
`

// callee is a mode of two calls, a wait, and up to its input of calls more.
const callee = `version: 1
name: callee
inputs:
  rounds: {type: integer, default: 1, maximum: 4}
seats: {one: {}}
start: a
phases:
  a: {ask: seats.one, prompt: Go., retry: 1, next: gate}
  gate: {wait: {go: {to: b}}}
  b: {ask: seats.one, prompt: Go., limit: inputs.rounds, next: [{when: usage.partial, to: b}, done]}
  done: {end: success}
`

// limitsOf plans a mode with a panel of two.
func limitsOf(folder, content string, budget int) (engine.Limits, error) {
	path := filepath.Join(folder, "mode.yaml")
	for name, text := range map[string]string{path: content, filepath.Join(folder, "callee.yaml"): callee} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			return engine.Limits{}, err
		}
	}
	mode, findings := engine.Loader{}.Mode(path)
	if mode == nil {
		return engine.Limits{}, fmt.Errorf("%s", findings)
	}
	plan, err := mode.Plan(engine.Options{
		Agents: []engine.Agent{{Name: "x", Role: "critic"}}, Budget: engine.Budget{Calls: budget},
		Seats: map[string][]engine.Pick{"one": {{Agent: "x"}}, "panel": {{Agent: "x"}, {Agent: "x"}}},
	})
	if err != nil {
		return engine.Limits{}, err
	}
	return plan.Limits(), nil
}

func TestLimits(t *testing.T) {
	loop := func(limit string) string {
		return "a: {<<: *ask, limit: '" + limit + "', next: [{when: usage.partial, to: a}, done]}"
	}
	fanOut := func(schema, each string) string {
		return "a: {<<: *ask, output: " + schema + ", repair: 0, next: b}\nb: {<<: *ask, each: '" + each + "', next: done}"
	}
	for _, tc := range []struct {
		name, phases         string
		budget               int
		calls, asks, replies int
	}{
		{"no call", "a: {next: done}", 0, 0, 0, 0},
		{"repairs and retries", "a: {<<: *ask, output: {type: string}, retry: 1, next: done}", 0, 4, 1, 1},
		{"an unrecorded reply", "a: {<<: *ask, record: false, next: done}", 0, 1, 1, 0},
		{"the longer branch", "a: {next: [{when: usage.partial, to: b}, c]}\nb: {<<: *ask, next: c}\nc: {<<: *ask, next: done}", 0, 2, 2, 2},
		{"a branch that an input rules out", "a: {next: [{when: inputs.deep, to: b}, done]}\nb: {<<: *ask, next: done}", 0, 0, 0, 0},
		{"onError", "a: {<<: *ask, onError: b, next: done}\nb: {<<: *ask, next: done}", 0, 2, 2, 2},
		{"a limit from an input", loop("inputs.rounds * 2"), 0, 6, 6, 6},
		{"a limit from a variable's schema", loop("2 * vars.extra - 1"), 0, 7, 7, 7},
		{"a limit that nothing bounds", loop("vars.free"), 0, -1, -1, -1},
		{"a budget", loop("vars.free"), 9, 9, 9, 9},
		{"a loop of two", "a: {<<: *ask, limit: 3, next: b}\nb: {<<: *ask, next: [{when: usage.partial, to: a}, done]}", 0, 6, 6, 6},
		{"a seat's agents", "a: {<<: *ask, each: seats.panel, next: done}", 0, 2, 2, 2},
		{"a reply's maxItems", fanOut("{type: array, maxItems: 6}", `filter(phases.a.output, {# != 1})`), 0, 7, 7, 7},
		{"a reply without maxItems", fanOut("{type: array}", "phases.a.output"), 0, -1, -1, -1},
		{"the first few of a reply", fanOut("{type: array}", "take(phases.a.output, inputs.rounds)"), 0, 4, 4, 4},
		{"a phase that goes through its own replies", "a: {<<: *ask, limit: 2, each: 'concat(phases.a?.replies ?? [1], phases.a?.replies ?? [])', " +
			"next: [{when: usage.partial, to: a}, done]}", 0, -1, -1, -1},
		{"the longest stretch between waits", "a: {<<: *ask, next: w}\nw: {wait: {again: {to: b}, stop: {to: done}}}\nb: {<<: *ask, next: a}", 0, 2, 2, 2},
		{"a call with an input known now", "a: {<<: *ask, next: b}\nb: {call: callee.yaml, with: {rounds: 3}, next: done}", 0, 4, 4, 4},
		{"a call with one known later", "a: {<<: *ask, next: b}\nb: {call: callee.yaml, with: {rounds: vars.free}, next: done}", 0, 5, 5, 5},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := limitsOf(t.TempDir(), head+"  "+strings.ReplaceAll(tc.phases, "\n", "\n  "), tc.budget)
			if want := (engine.Limits{Calls: tc.calls, Asks: tc.asks, Replies: tc.replies}); err != nil || got != want {
				t.Errorf("got %+v, %v; want %+v", got, err, want)
			}
		})
	}
}

// The bound of a random graph is compared with a walk along all of its paths.
func TestNoPathMakesMoreCallsThanTheBound(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		type phase struct{ limit, cost, back int }
		phases := make([]phase, rapid.IntRange(1, 5).Draw(t, "phases"))
		content := head + "  a: {next: p0}\n"
		for i := range phases {
			phases[i] = phase{rapid.IntRange(0, 2).Draw(t, "limit"), rapid.IntRange(1, 3).Draw(t, "cost"), rapid.IntRange(0, len(phases)-1).Draw(t, "jump")}
			limit := ""
			if phases[i].limit > 0 {
				limit = fmt.Sprintf("limit: %d, ", phases[i].limit)
			}
			content += fmt.Sprintf("  p%d: {<<: *ask, %sretry: %d, next: [{when: usage.partial, to: p%d}, p%d]}\n", i, limit, phases[i].cost-1, phases[i].back, i+1)
		}
		got, err := limitsOf(folder, content+fmt.Sprintf("  p%d: {next: done}\n", len(phases)), 0)
		if err != nil {
			if !strings.Contains(err.Error(), "unbounded-cycle") {
				t.Fatal(err)
			}
			return
		}
		visits := make([]int, len(phases))
		var longest func(int) int
		longest = func(i int) int {
			if i == len(phases) || phases[i].limit > 0 && visits[i] == phases[i].limit {
				return 0
			}
			visits[i]++
			defer func() { visits[i]-- }()
			return phases[i].cost + max(longest(i+1), longest(phases[i].back))
		}
		if want := longest(0); got.Calls < want {
			t.Fatalf("the bound is %d, and a path makes %d calls:\n%s", got.Calls, want, content)
		}
	})
}
