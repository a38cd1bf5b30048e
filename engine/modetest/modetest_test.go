package modetest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"palabre/engine"
	"palabre/engine/modetest"
)

// loadText loads a test file that lies beside a copy of testdata/release.yaml.
func loadText(t *testing.T, file string) (*modetest.Suite, engine.Diagnostics) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{"release.yaml": read(t, "testdata/release.yaml"), "release.test.yaml": file} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return modetest.Load(engine.Loader{}, filepath.Join(dir, "release.test.yaml"))
}

// oneTest makes a file of one test, whose given keys start on line 5.
func oneTest(keys ...string) string {
	return "mode: release.yaml\ntests:\n  - name: it\n    inputs: {subject: v2}\n    " + strings.Join(keys, "\n    ") + "\n"
}

func runText(t *testing.T, file string) []modetest.Result {
	t.Helper()
	suite, diagnostics := loadText(t, file)
	if suite == nil {
		t.Fatalf("\n%s", diagnostics)
	}
	return suite.Run(t.Context())
}

const (
	approved = "replies: {draft: one, vote: [{ok: true}, {ok: true}]}"
	shipping = approved + "\n    commands: ship\n    programs: {build: built}"
)

func TestTestsThatPass(t *testing.T) {
	for name, keys := range map[string][]string{
		"a fan-out takes each item's repairs and retries before the next item": {
			`replies: {draft: one, vote: [prose, {$fail: timeout}, {ok: true}, {ok: true}]}`,
			"expect: {status: suspended, prompts: {vote: [{agent: panel1}, {agent: panel1, contains: prose}, {agent: panel1}, {agent: panel2}]}}",
		},
		"JSON that looks like a failure is a reply": {
			`replies: {draft: one, vote: [{ok: true, fail: timeout}, {$reply: {ok: true, $fail: timeout}}]}`, "expect: {outcome: gate}",
		},
		"onError catches a scripted failure": {"replies: {draft: {$fail: auth-failed}}", "expect: {path: [draft, dropped], exitCode: 3}"},
		"usage counts against a budget": {
			"budget: {tokens: 10}", "replies: {draft: {$reply: one, $usage: {outputTokens: 10}}}", "expect: {failure: budget-exceeded}",
		},
		"a number is a reply as it is written": {"replies: {draft: 1.10, vote: [{$fail: usage-limit}, {ok: true}]}",
			"expect: {failure: usage-limit, prompts: {vote: {contains: 'on: 1.10'}}}"},
		"seats and files": {"seats: {panel: [x, y, z]}", "files: {a.txt: hello}", "replies: {draft: one, vote: [{ok: true}, {ok: true}, {ok: true}]}",
			"expect: {outcome: gate, prompts: {draft: {agent: writer, contains: with hello}, vote: [{agent: x}, {agent: y}, {agent: z}]}}"},
		"a program's result and arguments": {approved, "commands: [/ship]", "programs: {build: {exitCode: 2}}",
			"expect: {result: {text: one, exitCode: 2}, prompts: {build: {contains: make v2}}}"},
		"a relay's defaults follow its status": {approved, "commands: {type: tell, note: hi}", "relays: {notify: {status: timeout}}",
			"expect: {result: [timeout, unknown, 4], prompts: {notify: {agent: 'b:2', contains: hi}}}"},
		"a refused relay is not delivered": {approved, "commands: {type: tell, note: hi}", "relays: {notify: {status: target-busy}}",
			"expect: {result: [target-busy, not-delivered, 3]}"},
		"a relay's delivery can be given": {approved, "commands: {type: tell, note: hi}", "relays: {notify: {status: timeout, delivery: persisted-no-reply}}",
			"expect: {result: [timeout, persisted-no-reply, 4]}"},
		"time passes only when the test says so": {approved, "commands: [{$wait: 2h}]", "expect: {status: suspended, view: {minutes: 120}}"},
		"a refusal may be of an unknown command": {approved, "commands: [launch, drop]", "expect: {refused: invalid-arguments, outcome: dropped}"},
	} {
		t.Run(name, func(t *testing.T) {
			if problems := runText(t, oneTest(keys...))[0].Problems; problems != nil {
				t.Errorf("%+v", problems)
			}
			fitsSchema(t, oneTest(keys...))
		})
	}
}

func TestTestsThatFail(t *testing.T) {
	for _, c := range []struct{ name, keys, want string }{
		{"a missing reply, although onError would catch a failure", "expect: {outcome: dropped}",
			"3: replies.draft has 0, and the run needs number 1"},
		{"a missing repair", "replies: {draft: one, vote: [{ok: maybe}]}",
			"5: replies.vote has 1, and the run needs number 2\nit asked again because panel1 gave a reply that does not fit: ok: expected boolean, but got string"},
		{"a missing program", approved + "\n    commands: ship", "3: programs.build has 0, and the run needs number 1"},
		{"a missing relay", approved + "\n    commands: tell hi", "3: relays.notify has 0, and the run needs number 1"},
		{"an unused reply", "replies: {draft: [one, two], vote: [{ok: true}, {ok: true}]}\n    commands: drop",
			"5: phase \"draft\" used 1 of its 2 scripted answers\nvisit 1 of vote went to gate\n  to gate when all(phases.vote.replies, .output.ok): true"},
		{"an unused command", approved + "\n    commands: [drop, ship]", "6: the run took 1 of the 2 commands"},
		{"a failure that is not expected", "replies: {draft: one, vote: [{$fail: usage-limit}, {ok: true}]}\n    expect: {outcome: vote}",
			"3: the run failed in phase \"vote\" with usage-limit: scripted failure: usage-limit\nif it should, expect `failure: usage-limit`"},
		{"a failure that does not come", shipping + "\n    expect: {failure: timeout}", `8: expected the failure timeout, but the run completed in phase "shipped"`},
		{"a wait that is not expected", approved, `3: the run waits for a command in phase "gate"`},
		{"a status", shipping + "\n    expect: {status: suspended}", "8: expected the status suspended, but the run completed"},
		{"a refusal that is not expected", approved + "\n    commands: [tell, drop]", "6: the command was refused as invalid-arguments: tell needs its note"},
		{"a refusal that does not come", shipping + "\n    expect: {refused: budget}", "8: expected 1 refused command(s), and the run refused 0"},
		{"a path", "replies: {draft: [one, two], vote: [&no {ok: false}, *no, *no, *no]}\n    expect: {path: [draft, vote, draft, vote, draft]}",
			"6: the path differs (- expected, + got)\n  vote\n  draft\n  vote\n- draft\n+ dropped\nvisit 2 of vote went to dropped\n" +
				"  to gate when all(phases.vote.replies, .output.ok): false\n"},
		{"the values that a guard read", "replies: {draft: [one, two], vote: [&no {ok: false}, *no, *no, *no]}\n    expect: {outcome: gate}",
			"  to draft when visits.draft < 2: false\n    visits.draft = 2"},
		{"a path that stops short", shipping + "\n    expect: {path: [draft, vote, gate, build]}", "+ shipped"},
		{"an exit code", shipping + "\n    expect: {exitCode: 1}", "8: the exit code differs (- expected, + got)\n- 1\n+ 0"},
		{"a result is compared whole", shipping + "\n    expect: {result: {text: one}}", `+   "exitCode": 0,`},
		{"a null result", shipping + "\n    expect: {result: null}", "- null"},
		{"part of a result", shipping + "\n    expect: {resultHas: {text: two}}", "  {\n-   \"text\": \"two\"\n+   \"text\": \"one\"\n  }"},
		{"a field that is absent is not null", shipping + "\n    expect: {resultHas: {txet: null}}", `-   "txet": null`},
		{"a view", shipping + "\n    expect: {view: {drafts: 2}}", "8: the view differs"},
		{"events out of order", shipping + "\n    expect: {events: [wait-start, message]}", "8: no message event came here; what came was: program-start, program-end, done"},
		{"an event's field", shipping + "\n    expect: {events: {type: done, outcome: told}}", "8: the next done event differs"},
		{"an event that must not come", shipping + "\n    expect: {noEvents: message}", "8: the run sent this event: "},
		{"a prompt", shipping + "\n    expect: {prompts: {draft: {contains: v3}}}", "8: prompt 1 of phase \"draft\" does not contain \"v3\":\n  | Draft 1 of v2"},
		{"a prompt that says too much", shipping + "\n    expect: {prompts: {vote: [{}, {notContains: one}]}}", "8: prompt 2 of phase \"vote\" contains \"one\":\n  | Vote on: one"},
		{"a prompt's agent", shipping + "\n    expect: {prompts: {vote: {agent: panel1}}}", `8: prompt 2 of phase "vote" went to "panel2", not to "panel1"`},
		{"a prompt that was never sent", shipping + "\n    expect: {prompts: {notify: {notContains: x}}}", `8: this is about prompt 1 of phase "notify", which sent 0`},
		{"an export", shipping + "\n    expect: {export: {contains: nowhere}}", `8: the export does not contain "nowhere"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			problems := runText(t, oneTest(c.keys))[0].Problems
			if len(problems) != 1 || !strings.Contains(fmt.Sprintf("%d: %s", problems[0].Line, problems[0].Message), c.want) {
				t.Errorf("got %+v\nwant one problem with: %s", problems, c.want)
			}
		})
	}
}

func TestFilesThatDoNotFit(t *testing.T) {
	for _, c := range []struct{ file, want string }{
		{oneTest("replies: {darft: one}"), `5:15: mode "release" has no phase "darft"; did you mean "draft"?`},
		{oneTest("replies: {build: one}"), `5:15: phase "build" has the action run, which is scripted under programs`},
		{oneTest("replies: {told: one}"), `5:15: phase "told" has no ask; choose from draft, vote`},
		{oneTest("replies: {draft: {$fail: timeuot}}"), `5:30: there is no kind of failure "timeuot"; did you mean "timeout"?`},
		{oneTest("replies: {vote: {$fial: timeout}}"), `5:22: a reply with $ keys has no key "$fial"; did you mean "$fail"?`},
		{oneTest("replies: {draft: {fail: timeout}}"), `5:22: phase "draft" has no output, and gets this as JSON`},
		{oneTest("seats: {writre: x}"), `5:13: mode "release" has no seat "writre"; did you mean "writer"?`},
		{oneTest("seats: {panel: x}"), `5:13: seat "panel" of mode "release" takes 2 to 3 agents, not 1`},
		{oneTest("commands: [shp]"), `5:16: there is no command "shp"; did you mean "ship"?`},
		{oneTest("commands: {type: tell, nots: hi}"), `5:28: command tell has no key "nots"; did you mean "note"?`},
		{oneTest("commands: {$wait: soon}"), "5:15: $wait takes a time above 0"},
		{oneTest("programs: {build: {code: 1}}"), `5:24: a program's result has no key "code"`},
		{oneTest("relays: {notify: {status: late}}"), "5:31: this is not a relay-result: status: value must be one of"},
		{oneTest("relays: {notify: {replay: hi}}"), `5:22: this is not a relay-result: unknown field "replay"`},
		{oneTest("language: not a tag"), "5:15: language must be a tag"},
		{oneTest("expect: {outcome: shiped}"), `5:23: mode "release" has no phase "shiped"; did you mean "shipped"?`},
		{oneTest("expect: {path: [draft, voet]}"), `5:28: mode "release" has no phase "voet"`},
		{oneTest("expect: {events: [mesage]}"), `5:23: there is no event "mesage"; did you mean "message"?`},
		{oneTest("expect: {noEvents: {type: message, text: x}}"), `5:40: this event has no key "text"`},
		{oneTest("expect: {view: {draft: 1}}"), `5:21: the mode's view has no key "draft"; did you mean "drafts"?`},
		{oneTest("expect: {export: {contains: ''}}"), "5:33: every text contains the empty text"},
		{oneTest("expects: {}"), `5:5: a test has no key "expects"; did you mean "expect"?`},
		{"mode: release.yaml\ntests: [{name: it, inputs: {subjet: x}}]", `2:29: mode "release" has no input "subjet"; did you mean "subject"?`},
		{"mode: release.yaml\ntests: [{name: it}]", `2:9: mode "release" needs the input "subject"; add it under inputs`},
		{"mode: triage\ntests: [{name: it}]", `1:7: there is no mode "triage"`},
		{"mode: gone.yaml\ntests: [{name: it}]", "1:7: cannot read "},
		{"mode: chat\ntests: []", "2:8: tests is empty"},
		{"mode: chat\ntests:\n- name: it\n- name: it", "4:3: the test on line 3 has this name too"},
		{"version: 2\nsuites: []", "1:10: this palabre reads test files of version 1"},
		{"", "1:1: the file is empty"},
	} {
		_, found := loadText(t, c.file)
		if len(found) != 1 || !strings.HasPrefix(fmt.Sprintf("%d:%d: %s", found[0].Line, found[0].Column, found[0].Message), c.want) {
			t.Errorf("got:\n%s\nwant only: %s", found, c.want)
		}
	}
}

func TestCoverageCountsOnlyTestsThatPass(t *testing.T) {
	failing := "  - {name: wrong, inputs: {subject: x}, replies: {draft: {$fail: timeout}}, expect: {exitCode: 0}}\n"
	var missed []string
	for _, route := range modetest.Coverage(runText(t, oneTest(shipping)+failing)) {
		if !route.Taken {
			missed = append(missed, route.From+" "+route.Label)
		}
	}
	want := []string{"draft onError", "vote next[1]", "vote next[2]", "gate wait.tell", "gate wait.drop", "notify next[0]"}
	if diff := cmp.Diff(want, missed); diff != "" {
		t.Error(diff)
	}
}

// No file makes the loader or a run panic.
func FuzzTestFile(f *testing.F) {
	f.Add(oneTest(shipping, "expect: {path: [draft], events: [{type: done}], prompts: {vote: [{contains: x}]}, view: {drafts: 1}}"))
	f.Add(oneTest(approved, "commands: [{$wait: 1s}, {type: tell, note: x}]", "relays: {notify: {status: timeout}}", "agents: {x: critic}"))
	f.Fuzz(func(t *testing.T, file string) {
		suite, diagnostics := loadText(t, file)
		if (suite == nil) != diagnostics.HasErrors() {
			t.Fatalf("the suite is %v, with:\n%s", suite, diagnostics)
		}
		if suite != nil {
			suite.Run(t.Context())
		}
	})
}

func TestABundledModeIsFoundWithOrWithoutItsPrefix(t *testing.T) {
	for _, name := range []string{"debate", "builtin:debate"} {
		file := "mode: " + name + "\ntests: [{name: it, inputs: {subject: why}}]\n"
		if suite, diagnostics := loadText(t, file); suite == nil {
			t.Errorf("%s:\n%s", name, diagnostics)
		}
	}
}
