package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"palabre/engine"
)

// growing is a loop that makes the assignments at each of its visits, with the lists a and b of that schema.
func growing(schema, set string) string {
	return `
inputs: {visits: {type: integer, default: 5}}
vars:
  a: {type: array, default: [0], ` + schema + `}
  b: {type: array, default: []}
start: add
phases:
  add:
    limit: inputs.visits
    set: ` + set + `
    next: [{when: visits.add < inputs.visits, to: add}, {to: done}]
  done: {end: success, result: [vars.a, vars.b]}
`
}

func TestAListThatGrowsInPlaceIsStillAValue(t *testing.T) {
	for _, c := range [][3]string{
		{"", `{b: vars.a, a: "concat(vars.a, [visits.add])"}`, "[[0 1 2 3 4 5] [0 1 2 3 4]]"},
		{"", `{a: "concat(vars.a, [visits.add])", b: "concat(vars.a, [9])"}`, "[[0 1 2 3 4 5] [0 1 2 3 4 5 9]]"},
		{"", `{a: "let x = concat(vars.a, [7]); let y = concat(vars.a, [8]); if y[-1] == 8 { x } else { y }"}`, "[[0 7 7 7 7 7] []]"},
		{"", `{a: "if visits.add % 2 == 0 { concat(vars.a, [4 / 2], []) } else { vars.a }"}`, "[[0 2 2] []]"},
		{"", `{a: "concat(vars.a[0:1], [visits.add])"}`, "[[0 5] []]"},
		{"", `{a: "concat([visits.add], vars.a, [[visits.add]])"}`, "[[5 4 3 2 1 0 [1] [2] [3] [4] [5]] []]"},
		{"items: {maximum: 3}", `{a: "concat([visits.add], vars.a)"}`, "0: must be <= 3"},
		{"items: {maximum: 3}", `{a: "concat([0, visits.add], vars.a)"}`, "1: must be <= 3"},
		{"minItems: 1", `{a: "if visits.add < 3 { concat(vars.a, [1]) } else { vars.a[1:] }"}`, "minimum 1 items"},
		{"items: {maximum: 3}", `{a: "concat(vars.a, [visits.add])"}`, "4: must be <= 3"},
		{"maxItems: 4", `{a: "concat(vars.a, [visits.add])"}`, "maximum 4 items"},
		{"uniqueItems: true", `{a: "concat(vars.a, [visits.add % 4])"}`, "items at index 0 and 4 are equal"},
	} {
		plan := planned(t, modeFrom(t, "grow.yaml", growing(c[0], c[1])), engine.Options{})
		for range 2 { // the second run would see a default that the first had changed
			report, _ := played(t.Context(), t, plan, nil, engine.Host{})
			if got := fmt.Sprint(report.Result, report.Failure); !strings.Contains(got, c[2]) {
				t.Errorf("%s gives %s, want %s", c[1], got, c[2])
			}
		}
	}
}

func TestAListThatGrowsInPlaceHasItsLimit(t *testing.T) {
	mode := modeFrom(t, "grow.yaml", growing("", `{a: "concat(vars.a, 1..300000)"}`))
	report, _ := played(t.Context(), t, planned(t, mode, engine.Options{}), nil, engine.Host{})
	if got := fmt.Sprint(report.Failure); !strings.Contains(got, "more than 1000000 parts") {
		t.Errorf("got %s", got)
	}
}

func TestAnObjectThatGrowsIsCheckedInItsNewFields(t *testing.T) {
	mode := modeFrom(t, "grow.yaml", `
vars:
  seen: {type: object, additionalProperties: {maximum: 3}, default: {}}
start: add
phases:
  add:
    limit: 9
    set: {seen: "merge(vars.seen, fromPairs([[string(visits.add % 3), visits.add]]))"}
    next: [{when: visits.add < 9, to: add}, {to: done}]
  done: {end: success}
`)
	report, _ := played(t.Context(), t, planned(t, mode, engine.Options{}), nil, engine.Host{})
	if got := fmt.Sprint(report.Failure); !strings.Contains(got, `{"0":3,"1":4,"2":2} does not fit: 1: must be <= 3`) {
		t.Errorf("got %s", got)
	}
}
