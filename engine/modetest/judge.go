package modetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/source"
	"palabre/engine/journal"
)

// judge compares the run with the test. If the run stopped early or took another path, it skips the checks that would fail as a result.
func (tr *testRun) judge() {
	tr.checkRefusals()
	if tr.ranOut {
		tr.checkPath()
		return
	}
	if !tr.checkStatus() || !tr.checkPath() || !tr.checkOutcome() {
		return
	}
	tr.checkScriptUsed()
	tr.checkValue(tr.expect.exitCode, "the exit code", tr.report.ExitCode, false)
	tr.checkValue(tr.expect.result, "the result", tr.report.Result, false)
	tr.checkValue(tr.expect.resultHas, "the result", tr.report.Result, true)
	tr.checkValue(tr.expect.view, "the view", tr.report.View, true)
	tr.checkChanged()
	tr.checkEvents()
	for _, check := range tr.expect.prompts {
		tr.checkPrompts(check)
	}
	tr.checkText(tr.expect.export, "the export", tr.report.Markdown)
	for _, check := range tr.expect.formats {
		if printed, err := tr.report.Format(check.name.Text); err != nil {
			tr.failf(check.name.Pos, "%v", err)
		} else {
			tr.checkText(check.textCheck, "format "+check.name.Text, printed)
		}
	}
}

// checkStatus accepts a failed or suspended run only when the test expects it.
func (tr *testRun) checkStatus() bool {
	e, report := tr.expect, tr.report
	ending := fmt.Sprintf("the run completed in phase %q", report.Outcome)
	if report.Failure != nil {
		ending = fmt.Sprintf("the run failed in phase %q with %s: %s", report.Failure.Phase, report.Failure.Kind, report.Failure.Message)
	} else if report.Status == journal.Suspended {
		ending = fmt.Sprintf("the run waits for a command in phase %q", report.Outcome)
	}
	expectsEnding := e.status != nil || e.exitCode != nil || e.outcome != nil || e.path != nil
	switch {
	case e.failure != nil && (report.Failure == nil || string(report.Failure.Kind) != e.failure.Text):
		tr.failf(e.failure.Pos, "expected the failure %s, but %s%s", e.failure.Text, ending, tr.explain(tr.lastGuarded()))
	case e.status != nil && string(report.Status) != e.status.Text:
		tr.failf(e.status.Pos, "expected the status %s, but %s%s", e.status.Text, ending, tr.explain(tr.lastGuarded()))
	case report.Failure != nil && e.failure == nil && e.status == nil:
		tr.failf(tr.pos, "%s\nif it should, expect `failure: %s`%s", ending, report.Failure.Kind, tr.explain(tr.lastGuarded()))
	case report.Status == journal.Suspended && !expectsEnding:
		tr.failf(tr.pos, "%s\nadd the command, or expect `status: suspended`", ending)
	default:
		return true
	}
	return false
}

func (tr *testRun) checkPath() bool {
	want, got := words(tr.expect.path), tr.report.Path
	same := 0
	for same < min(len(want), len(got)) && want[same] == got[same] {
		same++
	}
	if tr.expect.path == nil || same == len(got) && (same == len(want) || tr.ranOut) {
		return true
	}
	fork := tr.latest(func(t turn) bool { return t.position == same })
	tr.failf(tr.expect.path.Pos, "the path differs %s%s", difference(strings.Join(want, "\n"), strings.Join(got, "\n")), tr.explain(fork))
	return false
}

func (tr *testRun) checkOutcome() bool {
	want := tr.expect.outcome
	if want == nil || want.Text == tr.report.Outcome {
		return true
	}
	tr.failf(want.Pos, "the outcome differs %s%s", difference(want.Text, tr.report.Outcome), tr.explain(tr.awayFrom(want.Text)))
	return false
}

func (tr *testRun) checkRefusals() {
	want := words(tr.expect.refused)
	for i, refused := range tr.refusals {
		if i >= len(want) || want[i] != refused.Kind {
			tr.failf(refused.command, "the command was refused as %s: %s\nif it should be, list that kind under expect.refused", refused.Kind, refused.Message)
			return
		}
	}
	if len(tr.refusals) < len(want) && !tr.ranOut {
		tr.failf(tr.expect.refused.Pos, "expected %d refused command(s), and the run refused %d", len(want), len(tr.refusals))
	}
}

// checkValue compares a value with the expected one: whole, or only in the fields that the test names.
func (tr *testRun) checkValue(n *source.Node, what string, got any, partly bool) {
	if n == nil {
		return
	}
	want := plain(n.JSON())
	got = plain(got)
	if partly {
		got = project(got, want)
	}
	if reflect.DeepEqual(want, got) {
		return
	}
	_, wantsText := want.(string)
	_, gotText := got.(string)
	if !wantsText || !gotText || strings.TrimSpace(want.(string)) == strings.TrimSpace(got.(string)) {
		want, got = indented(want), indented(got)
	}
	tr.failf(n.Pos, "%s differs %s", what, difference(want.(string), got.(string)))
}

// plain turns a value that came from JSON or YAML into the types that expressions use.
func plain(value any) any {
	value, _ = jsonval.Normalize(value) // only what JSON cannot hold fails
	return value
}

func indented(value any) string {
	encoded, _ := jsonval.Encode(value) // it has been normalized
	var out bytes.Buffer
	_ = json.Indent(&out, encoded, "", "  ")
	return out.String()
}

// project keeps, of each object in value, only the fields that the pattern has in the same place.
func project(value, pattern any) any {
	switch v := value.(type) {
	case map[string]any:
		wanted, isObject := pattern.(map[string]any)
		if !isObject {
			break
		}
		kept := map[string]any{}
		for name := range wanted {
			if field, present := v[name]; present {
				kept[name] = project(field, wanted[name])
			}
		}
		return kept
	case []any:
		wanted, _ := pattern.([]any)
		kept := slices.Clone(v)
		for i := range min(len(kept), len(wanted)) {
			kept[i] = project(kept[i], wanted[i])
		}
		return kept
	}
	return value
}

func eventPattern(n *source.Node) (name string, matches func(event any) bool) {
	pattern, isMap := plain(n.JSON()).(map[string]any)
	if !isMap {
		pattern = map[string]any{"type": n.Text}
	}
	return pattern["type"].(string), func(event any) bool { return reflect.DeepEqual(project(event, pattern), pattern) }
}

// checkEvents looks for the expected events in order. Others may come between them.
func (tr *testRun) checkEvents() {
	for _, n := range tr.expect.noEvents {
		_, matches := eventPattern(n)
		if i := slices.IndexFunc(tr.events, matches); i >= 0 {
			tr.failf(n.Pos, "the run sent this event: %s", jsonval.Show(tr.events[i]))
		}
	}
	rest := tr.events
	for _, n := range tr.expect.events {
		name, matches := eventPattern(n)
		if i := slices.IndexFunc(rest, matches); i >= 0 {
			rest = rest[i+1:]
			continue
		}
		var left []string
		for _, event := range rest {
			left = append(left, event.(map[string]any)["type"].(string))
			if left[len(left)-1] == name {
				tr.checkValue(n, "the next "+name+" event", event, true)
				return
			}
		}
		tr.failf(n.Pos, "no %s event came here; what came was: %s", name, strings.Join(left, ", "))
		return
	}
}

func (tr *testRun) checkPrompts(check promptCheck) {
	sent := slices.DeleteFunc(slices.Clone(tr.sent[check.phase]), func(m message) bool { return !check.matches(m.at) })
	if len(sent) < max(check.call, 1) {
		tr.failf(check.pos, "this is about prompt %d of phase %q, which sent %d", max(check.call, 1), check.name, len(sent))
	}
	before := len(tr.problems)
	for i, prompt := range sent {
		if check.call != 0 && check.call != i+1 || len(tr.problems) > before {
			continue
		}
		what := fmt.Sprintf("prompt %d of phase %q", i+1, check.name)
		if check.agent != nil && check.agent.Text != prompt.agent {
			tr.failf(check.agent.Pos, "%s went to %q, not to %q", what, prompt.agent, check.agent.Text)
		}
		tr.checkText(check.textCheck, what, prompt.text)
	}
}

func (tr *testRun) checkText(check textCheck, what, text string) {
	quoted := ":" + excerpt(text)
	for _, piece := range check.contains {
		if !strings.Contains(text, piece.Text) {
			tr.failf(piece.Pos, "%s does not contain %q%s", what, piece.Text, quoted)
			quoted = ""
		}
	}
	for _, piece := range check.notContains {
		if before, after, found := strings.Cut(text, piece.Text); found {
			after, _, _ = strings.Cut(after, "\n")
			tr.failf(piece.Pos, "%s contains %q:%s", what, piece.Text, excerpt(before[strings.LastIndex(before, "\n")+1:]+piece.Text+after))
		}
	}
}
