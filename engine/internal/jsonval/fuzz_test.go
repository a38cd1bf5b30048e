package jsonval_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"palabre/engine/internal/jsonval"
)

var fuzzSeeds = []string{
	`{"agree": true}`,
	"Scripted.\n\n{\"agree\": false}\n",
	"Scripted, déjà.\n```json\n{\"agree\": true}\n```",
	"Code:\n```go\nfunc f() {}\n```\n```\n{\"agree\": true, \"why\": \"a } and a {\"}\n```",
	"Scripted.\n<v>**`{\"agree\": true}`**</v>.",
	"> {\"agree\": true}",
	`An example, {"agree": 1}, then [1e999, {"agree": true}] {"other": {"agree": true}}`,
	`{"unfinished": [{"agree": true}`,
}

func verdictSchema(f *testing.F) *jsonval.Schema {
	schema, problems := jsonval.Compile([]byte(`{"type": "object", "required": ["agree"], "properties": {"agree": {"type": "boolean"}}}`))
	if problems != nil {
		f.Fatal(problems)
	}
	return schema
}

func FuzzFind(f *testing.F) {
	schema := verdictSchema(f)
	for _, seed := range fuzzSeeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		value, problems := jsonval.FindAnswer(reply, schema)
		if problems != nil {
			return
		}
		// The journal stores the value, and a replay must get the same one back.
		stored, _ := jsonval.Encode(value)
		if again, err := jsonval.Decode(stored); err != nil || schema.Check(value) != nil || !reflect.DeepEqual(again, value) {
			t.Fatalf("found %#v, which is stored as %s and read back as %#v, %v", value, stored, again, err)
		}
	})
}

func FuzzTrailer(f *testing.F) {
	schema := verdictSchema(f)
	for i, seed := range fuzzSeeds {
		f.Add(seed, uint8(0))
		f.Add(seed, uint8(3+i))
	}
	f.Fuzz(func(t *testing.T, reply string, pieceLength uint8) {
		if !utf8.ValidString(reply) {
			t.Skip("drivers give whole characters")
		}
		prose, trailer := jsonval.CutTrailer(reply, schema)
		if trailer != nil && schema.Check(trailer) != nil {
			t.Fatalf("the trailer %v does not fit", trailer)
		}
		var filter jsonval.TrailerFilter
		var streamed strings.Builder
		for rest := []rune(reply); len(rest) > 0; {
			n := min(len(rest), int(pieceLength)+1)
			streamed.WriteString(filter.Next(string(rest[:n])))
			rest = rest[n:]
		}
		if !strings.HasPrefix(prose, streamed.String()) {
			t.Fatalf("streamed %q, and the prose is %q", &streamed, prose)
		}
	})
}

// A schema that compiles gives a verdict, and its pattern means the same under `not`.
func FuzzPattern(f *testing.F) {
	for _, pattern := range []string{`^[a-z]+$`, `^(?!x)\w+$`, `(?P<a>.)\1`, `\U0001F600|\p{L}`, `(?<=a)b{2,}?`} {
		f.Add(pattern, "abb")
	}
	f.Fuzz(func(t *testing.T, pattern, value string) {
		quoted, _ := json.Marshal(pattern)
		plain, problems := jsonval.Compile(fmt.Appendf(nil, `{"pattern": %s}`, quoted))
		negated, negatedProblems := jsonval.Compile(fmt.Appendf(nil, `{"not": {"pattern": %s}}`, quoted))
		if (problems == nil) != (negatedProblems == nil) {
			t.Fatalf("%s gives %v, and under not %v", quoted, problems, negatedProblems)
		}
		if problems == nil && plain.Check(value) == nil && negated.Check(value) == nil {
			t.Errorf("%q both fits %s and does not", value, quoted)
		}
	})
}
