package property

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"palabre/engine"
	"palabre/engine/journal"
)

func TestTheOrderInWhichBranchesEndChangesNothing(test *testing.T) {
	dir := test.TempDir()
	var reordered, nested int
	rapid.Check(test, func(t *rapid.T) {
		mode := generateNested(t, dir, pick(t, 1, 2, 0), recipe{forks: 35, tries: 3}, new(tally))
		if mode == nil {
			return
		}
		plan, err := mode.Plan(drawOptions(t))
		if err != nil {
			return
		}
		w := world{seed: rapid.Uint64().Draw(t, "replies"), luck: pick(t, 40, 10)}
		var first played
		for i := range 4 {
			w.timing = rapid.Uint64Min(1).Draw(t, "timing")
			var p played
			j := new(journal.Journal)
			synctest.Test(test, func(*testing.T) { p, err = w.run(plan, j) })
			if err != nil {
				t.Fatal(err)
			}
			checkReplay(t, p, j)
			if i == 0 {
				first = p
			} else if diff := cmp.Diff(first.account(), p.account()); diff != "" {
				t.Fatalf("with another timing:\n%s", diff)
			}
			if !slices.Equal(first.calls, p.calls) {
				reordered++
			}
		}
		if slices.ContainsFunc(first.calls, func(key engine.Key) bool { return strings.Count(key.Branch, "/")+strings.Count(key.Branch, "[") > 1 }) {
			nested++
		}
		w.timing = 0
		for range 3 {
			w.checkResume(t, first, rapid.IntRange(1, len(first.records)-1).Draw(t, "records kept"))
		}
	})
	test.Logf("%d runs ended their calls in another order; %d modes had a branch inside a branch", reordered, nested)
	if !test.Failed() && (reordered < 30 || nested < 8) {
		test.Error("the generator no longer gives a fair mix, so the property says little")
	}
}

// account is all that must not depend on timing.
func (p played) account() []string {
	lines := []string{fmt.Sprint(p.Status), fmt.Sprintf("%+v", p.Failure)}
	if p.halted() {
		return lines
	}
	lines = append(lines, fmt.Sprint(p.Path), fmt.Sprint(p.Result), fmt.Sprint(p.Transcript), fmt.Sprint(p.Usage), p.Markdown, fmt.Sprint(p.prompts))
	for _, event := range p.events {
		lines = append(lines, string(event.JSON))
	}
	return lines
}

// checkReplay wants a stored run to show every reply of the run, however that ended.
func checkReplay(t *rapid.T, p played, j *journal.Journal) {
	stored, err := engine.Inspect(j, noon)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(fmt.Sprint(p.Status, p.Result, p.Transcript, p.Usage), fmt.Sprint(stored.Status, stored.Result, stored.Transcript, stored.Usage)); diff != "" {
		t.Fatalf("the replay differs:\n%s", diff)
	}
	if p.Usage.Calls != len(p.calls) {
		t.Fatalf("the run made %d calls, and reports %d", len(p.calls), p.Usage.Calls)
	}
}
