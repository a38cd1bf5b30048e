package jsonval

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func schemaFor(t *testing.T, source string) *Schema {
	t.Helper()
	schema, problems := Compile([]byte(source))
	if problems != nil {
		t.Fatal(problems)
	}
	return schema
}

const verdictSchema = `{"type":"object","required":["ok"],"properties":{"ok":{"type":"boolean"},"n":{"type":"integer"}}}`

func TestFindTakesJSONWhereverAModelPutsIt(t *testing.T) {
	schema := schemaFor(t, verdictSchema)
	for _, reply := range []string{
		`{"ok": true, "n": 2}`,
		`{"ok": true, "n": 2.0}`,
		"```json\n{\"ok\": true, \"n\": 2}\n```",
		"Here it is:\n\n```\n{\n  \"ok\": true,\n  \"n\": 2\n}\n```\nAnything else?",
		`I used {braces} and [brackets] first: {"ok": true, "n": 2}.`,
		`<think>Perhaps {"ok": false}? No.</think>{"ok": true, "n": 2}`,
		`{"ok": true, "n": 2} and, for reference, {"unrelated": 1} [3]`,
		`{"ok": true, "n": 2} Were it worse, I would reply {"ok": false}.`,
		"The form is {\"ok\": false}, so:\n```json\n{\"ok\": true, \"n\": 2}\n```\nThat is all.",
		`I first thought {"ok": false}, but finally: {"ok": true, "n": 2}`,
		`[see {"ok": true, "n": 2}]`,
		"<analysis>Fine.</analysis>\n<answer>{\"ok\": true, \"n\": 2}</answer>",
		"It strips `<think>` and <thinking> tags.\n{\"ok\": true, \"n\": 2}",
		"I would say:\n{\"ok\": true, \"n\": 2}",
		"For example:\n{\"ok\": false}\nMy verified answer:\n```json\n{\"ok\": true, \"n\": 2}\n```",
		`The answer is {"ok": true, "n": 2}.`,
		`The form is {"ok": ...}. Mine: {"ok": true, "n": 2}`,
		"{\"ok\": tru}\nSorry, again:\n{\"ok\": true, \"n\": 2}",
		"{\"ok\": true, \"n\": 2}\nSee [the docs](x), and `if x { return T{a: 1} }`.",
	} {
		got, problems := FindAnswer(reply, schema)
		if diff := cmp.Diff(map[string]any{"ok": true, "n": 2}, got); problems != nil || diff != "" {
			t.Errorf("%q: %v\n%s", reply, problems, diff)
		}
	}
}

func TestFindSaysWhyNothingFits(t *testing.T) {
	schema := schemaFor(t, verdictSchema)
	for reply, want := range map[string]string{
		`It would be {"ok": true} if it were good. Mine: {"ok": "no"}`: "ok: expected boolean",
		`Either {"ok": false} or {"ok": true}, really.`:                "several different",
		`{"ok": false, "why": "say "x"", "before": {"ok": true}}`:      "line 1, column 28: invalid character 'x'",
		"Yes.":                             "no complete JSON value",
		`So: {"ok": "yes"}`:                "ok: expected boolean",
		`{"items": [{"ok": true}, {"ok": `: "starts at line 1, column 1 is unfinished",

		"A sound one gets {\"ok\": true}, but:\n{\"ok\": false, \"é\": \"a\\|b\"}": "line 2, column 23: invalid character '|' in string escape code, near `",
		"{\"ok\": true}\nNo:\n{\"ok\": false,}":                                    "line 3, column 14",
		"{\"ok\": true}\nNo:\n{'ok': false}":                                       "not valid",
		"{\"ok\": true}\nNo:\n{ // mine\n ok: false}":                              "not valid",
		"{\"ok\": true}\nNo:\n{“ok”: false}":                                       "not valid",
		"{\"ok\": true}\nNo:\n{\"ok\": fal":                                        "unfinished",
		"{\"ok\": true}\nNo:\n{":                                                   "unfinished",
		"{\"ok\": true}\nNo:\n{\"ok\": false, \"n\": 1e999}":                       "cannot be used",
		"{\"ok\": false,}\nA sound one gets {\"ok\": true}":                        "not valid",
		"{\"ok\": False, \"before\": [1,\n{\"ok\": true}":                          "not valid",
		"{\"ok\": true}\n</notes>{\"ok\": false} Bye.":                             "several different",
		"{\"ok\": true}\nWait, finally: {\"ok\": false}.":                          "several different",
		"{\"ok\": true}\nWait:\n[{\"fine\": false}]":                               "several different",
		`Mine: {"ok": false} whereas a sound one gets {"ok": true}`:                "several different",
		"A sound one gets `{\"ok\": true}`, but this one leaks.":                   "only mentions",
		"{\"ok\": true}\nMy \"answer\": {\"ok\": false}":                           "line 2, column 14",
		"<analysis>\n{\"ok\": true}\n</analysis>\nIt leaks.":                       "among its notes",
		"{\"ok\": false}\nA sound one would get:\n```json\n{\"ok\": true}\n```":    "several different",
		"{\"ok\": false}\n\nOnce fixed, for example:\n\n{\"ok\": true}":            "several different",
		"{\"ok\": false}\nSinon, ce serait :\n{\"ok\": true}":                      "several different",
		"{\"ok\": false,}\nIf it were sound:\n{\"ok\": true}":                      "not valid",
		"<scratchpad>\n{\"ok\": true}":                                             "among its notes",
		`{"ok": false, "ok": true}`:                                                `"ok" twice`,
		`{"wrapped": {"ok": true}}`:                                                "missing properties",
	} {
		if got, problems := FindAnswer(reply, schema); problems == nil || !strings.Contains(problems.Error(), want) {
			t.Errorf("%q: got %v, %v; want %q", reply, got, problems, want)
		}
	}
}

func TestBrokenAnswersOfOtherShapes(t *testing.T) {
	for source, reply := range map[string]string{
		`{"type":"array","items":{"type":"object"}}`:               "None would be [], but:\n[{\"a\": 1},]",
		`{"type":"array","items":{"type":"integer"}}`:              "[1]\nNo:\n[2, 3",
		`{"$ref":"#/$defs/v","$defs":{"v":` + verdictSchema + `}}`: "{\"ok\": true}\n{ok: false}",
		`{"required":["ok"]}`:                                      `{"ok": fals}`,
	} {
		if got, problems := FindAnswer(reply, schemaFor(t, source)); problems == nil {
			t.Errorf("%q: got %v", reply, got)
		}
	}
}

func TestAProgramMayLogAroundItsValue(t *testing.T) {
	schema := schemaFor(t, verdictSchema)
	for _, output := range []string{"result {\"ok\": true} written", "{\"ok\": true}\r\n{\"level\": 1}\r\n", "\ufeff{\"ok\": true}\n{\"level\": INFO}"} {
		if got, problems := Find(output, schema); !cmp.Equal(got, map[string]any{"ok": true}) {
			t.Errorf("%q: got %v, %v", output, got, problems)
		}
	}
	if got, problems := Find("{\"ok\": true}\n{\"ok\": fa", schema); problems == nil {
		t.Errorf("an earlier value won: %v", got)
	}
}

func TestFindTakesABareWordForText(t *testing.T) {
	if got, problems := FindAnswer(" bug\n", schemaFor(t, `{"enum":["bug","idea"]}`)); problems != nil || got != "bug" {
		t.Errorf("got %v, %v", got, problems)
	}
}

func TestTrailerIsCutFromTheReplyAndFromTheStream(t *testing.T) {
	schema, yes := schemaFor(t, verdictSchema), map[string]any{"ok": true}
	for _, c := range []struct {
		reply, prose string
		trailer      any
	}{
		{"Fine.\n\n{\"ok\": true}\n", "Fine.", yes},
		{"Fine. {\"ok\": true}", "Fine.", yes},
		{"Fine.\n```json\n{\n  \"ok\": true\n}\n```\n", "Fine.", yes},
		{"Use `x`:\n```go\nfunc f() {}\n```\n{\"ok\": true}", "Use `x`:\n```go\nfunc f() {}\n```", yes},
		{"Fine.\n{\"ok\": \"true\"}", "Fine.", nil},
		{"You said {\"ok\": true}, but no.", "", nil},
		{"Fine.\n**Verdict:** {\"ok\": true}", "Fine.\n**Verdict:**", yes},
		{"Fine.\n`{\"ok\": true}`", "Fine.", yes},
		{"Fine.\n\n**{\"ok\": true}**\n", "Fine.", yes},
		{"Fine.\n_`{\"ok\": true}`_.", "Fine.", yes},
		{"Fine.\n<verdict>{\"ok\": true}</verdict>", "Fine.", yes},
		{"Fine.\n<json>\n```json\n{\"ok\": true}\n```\n</json>", "Fine.", yes},
		{"Fine.\n**Verdict: {\"ok\": true}**", "Fine.\n**Verdict:**", yes},
		{"Fine.\n{\"ok\": false, \"ok\": true}", "Fine.", nil},
		{"I will not write `{\"ok\": true}`.", "", nil},
		{"No.\nYou said: {\"ok\": true}.", "", nil},
		{"No.\n~~{\"ok\": true}~~", "", nil},
		{"You wrote:\n<quote>{\"ok\": true}</quote>", "", nil},
		{"I disagree, and refuse to write {\"ok\": true}", "", nil},
		{"You wrote:\n> {\"ok\": true}", "", nil},
		{"Set it so:\n```json\n{\"port\": 80}\n```", "", nil},
		{"Nested: {\"theirs\": {\"ok\": true}}", "", nil},
		{"Cut short: {\"mine\": false, \"theirs\": {\"ok\": true}", "", nil},
	} {
		if c.prose == "" {
			c.prose = c.reply
		}
		prose, trailer := CutTrailer(c.reply, schema)
		if prose != c.prose || !cmp.Equal(trailer, c.trailer) {
			t.Errorf("%q: got %q and %v", c.reply, prose, trailer)
		}
		var filter TrailerFilter
		var streamed strings.Builder
		for _, r := range c.reply {
			streamed.WriteString(filter.Next(string(r)))
		}
		if !strings.HasPrefix(c.prose, streamed.String()) || c.trailer != nil && streamed.String() != strings.TrimRight(c.prose, "\n`*") {
			t.Errorf("%q: streamed %q", c.reply, streamed.String())
		}
	}
}
