package modetest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
	"palabre/engine/modetest"
)

// loadBatch loads one test of testdata/batch.yaml.
func loadBatch(t *testing.T, keys string) (*modetest.Suite, engine.Diagnostics) {
	t.Helper()
	mode, err := filepath.Abs("testdata/batch.yaml")
	path := filepath.Join(t.TempDir(), "batch.test.yaml")
	if err := errors.Join(err, os.WriteFile(path, fmt.Appendf(nil, "mode: '%s'\ntests:\n- name: it%s", mode, keys), 0o600)); err != nil {
		t.Fatal(err)
	}
	return modetest.Load(engine.Loader{}, path)
}

func TestTheScriptThatNamesMostItemsAnswers(t *testing.T) {
	suite, diagnostics := loadBatch(t, `
  replies:
    all/look/vote: [a]
    all/look/vote[1]: [b]
    all[1]/look/vote[0]: [c]
    all[1]/look/vote[1]: [d]
  programs:
    all[0]/look/probe: x
    all/look/probe: y
  expect:
    result: [abx, cdy]
    prompts:
      all/look/vote[1]: [{contains: Vote 1.}, {contains: Vote 1.}]`)
	if suite == nil {
		t.Fatal(diagnostics)
	}
	results := suite.Run(t.Context())
	if results[0].Problems != nil {
		t.Fatal(results[0].Problems)
	}
	routes := modetest.Coverage(results)
	untaken := slices.DeleteFunc(slices.Clone(routes), func(route modetest.Route) bool { return route.Taken })
	if len(routes) != 5 || len(untaken) != 1 || untaken[0].To != "never" {
		t.Errorf("of %d routes, these were not taken: %+v", len(routes), untaken)
	}
}

func TestMistakesInTheScriptsOfItems(t *testing.T) {
	for key, want := range map[string]string{
		"all[x]/look/vote": "names no phase or item",
		"all/look[0]/vote": `phase "all/look" has no each`,
		"all/look":         `has branches; name one of them, as in "all/look/vote"`,
		"vote":             `as in "all/look/vote"`,
		"all[0]/look/vote": "replies.all[0]/look/vote has 1, and the run needs number 2",
		"all[7]/look/vote": "replies.all/look/vote has 0, and the run needs number 1, for all[0]/look/vote",
	} {
		suite, diagnostics := loadBatch(t, "\n  replies:\n    "+key+": [a]")
		got := diagnostics.String()
		if suite != nil {
			got = fmt.Sprint(suite.Run(t.Context())[0].Problems)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s\nwant %s", key, got, want)
		}
	}
}

func TestAFailureThatAResumeReplacedAfterAKillIsNotScripted(t *testing.T) {
	mode, _ := engine.Loader{}.Mode("testdata/batch.yaml")
	plan, err := mode.Plan(engine.Options{Agents: []engine.Agent{{Name: "x", Role: "critic"}}, Seats: map[string][]engine.Pick{"worker": {{Agent: "x"}}}})
	if err != nil {
		t.Fatal(err)
	}
	host := engine.Host{
		Run: func(context.Context, engine.Program) (engine.ProgramResult, error) {
			return engine.ProgramResult{}, nil
		},
		Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
			if call.Branch == "all[1]/look/vote" && call.Attempt == 0 {
				return driver.Reply{}, &driver.Error{Kind: driver.KindTimeout, Message: "scripted"}
			}
			return driver.Reply{Text: "v"}, nil
		},
	}
	failed, killed := new(journal.Journal), new(journal.Journal)
	_, err = plan.Run(t.Context(), failed, host)
	for _, record := range failed.Records()[:len(failed.Records())-1] {
		err = errors.Join(err, killed.Append(record.Type, record.At, record.Data))
	}
	_, resumeErr := plan.Run(t.Context(), killed, host)
	file, fileErr := modetest.FromRun(t.Context(), engine.Loader{}, killed)
	if err := errors.Join(err, resumeErr, fileErr); err != nil || !strings.Contains(string(file), "- vv") {
		t.Errorf("%v\n%s", err, file)
	}
}
