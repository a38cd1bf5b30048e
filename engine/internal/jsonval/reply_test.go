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
	} {
		got, problems := Find(reply, schema)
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
		`{"ok": false, "why": "say "x"", "before": {"ok": true}}`:      "no complete JSON value",
		"Yes.":                             "no complete JSON value",
		`So: {"ok": "yes"}`:                "ok: expected boolean",
		`{"items": [{"ok": true}, {"ok": `: "no complete JSON value",
		`{"wrapped": {"ok": true}}`:        "missing properties",
	} {
		if got, problems := Find(reply, schema); problems == nil || !strings.Contains(problems.Error(), want) {
			t.Errorf("%q: got %v, %v; want %q", reply, got, problems, want)
		}
	}
}

func TestFindTakesABareWordForText(t *testing.T) {
	if got, problems := Find(" bug\n", schemaFor(t, `{"enum":["bug","idea"]}`)); problems != nil || got != "bug" {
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
		if !strings.HasPrefix(c.prose, streamed.String()) || c.trailer != nil && streamed.String() != strings.TrimSuffix(c.prose, "\n```") {
			t.Errorf("%q: streamed %q", c.reply, streamed.String())
		}
	}
}
