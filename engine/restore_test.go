package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"palabre/engine"
	"palabre/engine/journal"
)

// storedWith returns the journal of a run that has only begun, with its mode's text replaced.
func storedWith(t *testing.T, modeText string) *journal.Journal {
	j := new(journal.Journal)
	plan := planned(t, modeFrom(t, "first.yaml", "\nseats: {a: {}}\nstart: done\nphases: {done: {end: success}}"), engine.Options{})
	played(t.Context(), t, plan, j, engine.Host{})
	header := j.Records()[0]
	before, _ := json.Marshal(plan.Mode().Sources()[plan.Mode().Path()])
	after, _ := json.Marshal(modeText)
	header.Data = bytes.Replace(header.Data, before, after, 1)
	return journalOf(t, []journal.Record{header})
}

// Each of these stands for a mode that an earlier checker let through.
func TestAStoredModeIsHeldToNoRuleOfTheChecker(t *testing.T) {
	for rule, text := range map[string]string{
		"reserved-name":   "name: validate\nphases: {work: {next: done}, done: {end: success}}",
		"unknown-field":   "name: m\nphases: {work: {next: [{when: false && vars.no, to: work}, {to: done}]}, done: {end: success}}",
		"type-mismatch":   "name: m\nphases: {work: {ask: seats.a, prompt: '{{ if false }}{{ 1 + \"a\" }}{{ end }}', next: done}, done: {end: success}}",
		"unbounded-cycle": "name: m\nphases: {work: {ask: seats.a, prompt: go, next: [{when: visits.work < 3, to: work}, {to: done}]}, done: {end: success}}",
	} {
		j := storedWith(t, "version: 1\nseats: {a: {}}\nstart: work\n"+text)
		report, _ := played(t.Context(), t, restored(t, j), j, engine.Host{Ask: echo})
		expect(t, rule, report.Outcome, "done")
		expect(t, rule+", replayed", inspected(t, j).Status, journal.Completed)
	}
}

// A journal may come from anywhere. Whatever is wrong with its mode, the run is refused or fails, and never panics or hangs.
func TestAStoredModeWithMistakesEndsCleanly(t *testing.T) {
	paths, _ := filepath.Glob("internal/check/testdata/mistakes/*.yaml")
	texts := []string{
		"defs: {a: defs.b, b: defs.a}\nphases: {work: {end: success, result: defs.a}}",
		"parts: {a: '{{ parts.a }}'}\nphases: {work: {end: success, result: parts.a}}",
		"phases: {work: {end: success, result: defs.absent}}",
		"phases: {work: {set: {absent: 1}, next: work}}",
		"phases: {work: {next: [{when: false, to: work}]}}",
		"phases: {work: {next: absent}}",
	}
	for i, text := range texts {
		texts[i] = "version: 1\nname: m\nstart: work\n" + text
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		expect(t, path, err, nil)
		texts = append(texts, string(data))
	}
	for i, text := range texts {
		j := storedWith(t, text)
		plan, err := engine.Restore(j)
		if err != nil {
			expect(t, "the refusal says that the journal is damaged", errors.Is(err, journal.ErrCorrupt), true)
			continue
		}
		plan.Limits()
		plan.Mode().Graph()
		ctx, cancel := context.WithCancel(t.Context())
		// Stop a cycle without a limit early.
		report, err := plan.Run(ctx, j, engine.Host{Ask: echo, Run: quietProgram, Trace: func(step engine.Step) {
			if step.Visit > 100 {
				cancel()
			}
		}})
		cancel()
		if writtenHere := i < len(texts)-len(paths); writtenHere && err == nil && report.Success {
			t.Errorf("this mode succeeded:\n%s", text)
		}
	}
}
