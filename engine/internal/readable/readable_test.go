package readable

import (
	"encoding/json"
	"testing"
)

func TestMarkdown(t *testing.T) {
	style := Style{None: "none", Orders: [][]string{{"why", "verdict", "notes"}, {"line", "file"}, {"file", "line", "evidence"}}}
	for name, c := range map[string]struct{ json, want string }{
		"the schema's order":     {`{"verdict": "ok", "extra": 1.5, "why": "Since."}`, "**why**: Since.\n\n**verdict**: ok\n\n**extra**: 1.5"},
		"what is empty":          {`{"why": "", "verdict": null, "notes": []}`, "**why**: none\n\n**verdict**: none\n\n**notes**: none"},
		"several lines":          {`{"why": "One.\nTwo."}`, "**why**\n\nOne.\nTwo."},
		"words":                  {`{"notes": [2, "a", true]}`, "**notes**: 2, a, true"},
		"sentences":              {`["One thing.", "Two\nlines."]`, "- One thing.\n- Two\n  lines."},
		"a table":                {`[{"file": "a|é", "line": 3}, {"line": 14}]`, "| line | file |\n| ---  | ---  |\n| 3    | a\\|é |\n| 14   | none |"},
		"too much for a table":   {`[{"evidence": "A\nB", "line": 3, "file": "a"}, {"file": "b"}]`, "1. **file**: a; **line**: 3\n\n   **evidence**\n\n   A\n   B\n2. **file**: b"},
		"an object in an object": {`{"notes": {"file": "a", "line": 1}}`, "**notes**\n\n- **line**: 1\n- **file**: a"},
		"a name with a line end": {`{"a\n# b": 1}`, "**a # b**: 1"},
		"a fence left open":      {"{\"why\": \"````go\\n```\\nx\", \"verdict\": 1}", "**why**\n\n````go\n```\nx\n````\n\n**verdict**: 1"},
		"a mixed list":           {`["One thing.", {"a": 1}]`, "1. One thing.\n2. **a**: 1"},
		"nothing":                {`{}`, "none"},
	} {
		var value any
		if err := json.Unmarshal([]byte(c.json), &value); err != nil {
			t.Fatal(err)
		}
		if got := style.Markdown(value); got != c.want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, c.want)
		}
	}
}
