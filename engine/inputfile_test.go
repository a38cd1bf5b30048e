package engine_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestATypedFileIsReadInEachFormat(t *testing.T) {
	inputs := modeFrom(t, "typed.yaml", `
inputs:
  rows: {fromFile: true, type: array, items: {type: object, required: [id], properties: {id: {type: integer}}}}
  notes: {fromFile: true, type: string}
start: done
phases: {done: {end: success}}
`).Inputs()
	const two = "[map[id:1] map[id:2]]"
	for _, tc := range []struct{ name, content, want string }{
		{"a.json", `[{"id": 1}, {"id": 2}]`, two},
		{"a.json", "{\"id\": 1}\n{\"id\": 2}\n", two},
		{"a.JSONL", "{\"id\": 1}\r\n\r\n{\"id\": 2}", two},
		{"a.jsonl", `{"id": 1}`, "[map[id:1]]"},
		{"a.jsonl", `[{"id": 1}, {"id": 2}]`, two},
		{"a.jsonl", "", "[]"},
		{"a.yaml", "- id: 1\n- {id: 2}\n", two},
		{"a.yml", "- {id: 1, day: 2026-01-02}", "[map[day:2026-01-02 id:1]]"},
		{"stdin", `[{"id": 1}, {"id": 2}]`, two},
		{"stdin", `{"id": 1}`, "[map[id:1]]"},
		{"stdin", "# Two rows.\n- id: 1\n- id: 2", two},

		{"a.csv", "id,title\n1,One\n", "a.csv holds plain text, and must be a list in JSON, JSON Lines or YAML"},
		{"a.jsonl", "{\"id\": 1}\n{\"id\": 2}\n" + strings.Repeat("3\n", 10), "a.jsonl does not fit: line 3: item 2: expected object, but got number; " +
			"line 4: item 3: expected object, but got number; line 5: item 4: expected object, but got number; and 7 more"},
		{"a.json", " \n", "a.json: it is empty"},
		{"a.yaml", "# Nothing.\n", "a.yaml: line 1: the file is empty"},
		{"a.json", `{"rows": []}`, "a.json does not fit: line 1: expected array, but got object"},
		{"a.json", "[\n{\"id\": 1},\n{\"id\": \"2\"}\n]", "a.json does not fit: line 3: item 1: id: expected integer, but got string"},
		{"a.json", "[\n{\"id\": 1},\n{\"id\": 2,}\n]", "a.json: line 3 is not JSON: invalid character '}' looking for beginning of object key string"},
		{"a.jsonl", "{\"id\": 1}\n{\"id\": 2\n{\"id\": 3}", "a.jsonl: line 2 is not JSON: invalid character '{' after object key:value pair"},
		{"a.jsonl", "{\"id\": 1}\n{\"id\": ", "a.jsonl: line 2 is not JSON: unexpected EOF"},
		{"a.jsonl", "{\"id\": 1}\n\n{}", "a.jsonl does not fit: line 3: item 1: missing properties: 'id'"},
		{"a.yaml", "- id: 1\n- id: two", "a.yaml does not fit: line 2: item 1: id: expected integer, but got string"},
		{"a.yaml", "- id: 1\n  id: 2", `a.yaml: line 2: "id" is already on line 1; remove or rename one of them`},
	} {
		value, err := inputs[0].ParseFile(tc.name, []byte(tc.content))
		if err != nil {
			value = err
		}
		expect(t, fmt.Sprintf("%s with %q", tc.name, tc.content), fmt.Sprint(value), tc.want)
	}
	value, _ := inputs[1].ParseFile("a.json", []byte("[1]\n"))
	expect(t, "text", value, any("[1]\n"))
}
