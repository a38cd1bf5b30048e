package source

import (
	"strings"
	"testing"
)

func TestMend(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"sound YAML", "a: [1,\n  2]\nb: |\n  it's {\n", "a: [1,\n  2]\nb: |\n  it's {\n"},
		{"a key without its colon", "a: 1\nb\nc: 2", "a: 1\nb:\nc: 2"},
		{"a first key without its colon", "a:\n  b\n\n  c: 2", "a:\n  b:\n\n  c: 2"},
		{"open brackets", "a: {b: [c, 'd\ne: 2", "a: {b: [c, 'd']}\ne: 2"},
		{"a quote that a later one closes", "a: \"b\nc: 1\nd: \"e\"", "a: \"b\"\nc: 1\nd: \"e\""},
		{"a value that cannot be saved", "a: b: c\nd: 1", "a: \nd: 1"},
		{"a line out of place", "a:\n    b: 1\n  c: 2\nd: 3", "a:\n    b: 1\n\nd: 3"},
		{"a mistake inside brackets of several lines", "a: {\n  b: 1,\n  c: @,\n  d: 2}", "a: {\n  b: 1,\n\n  d: 2}"},
		{"several mistakes", "z: 0\na: [\"b\nc\nd: 1\n]\n", "z: 0\na: [\"b\"]\nc:\nd: 1\n\n"},
	} {
		if got := Mend(test.text); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

// An editor's positions must mean the same in the mended text.
func FuzzMend(f *testing.F) {
	for _, seed := range []string{"a: 1\nb\nc: 2", "a: {b: [c, 'd\ne: 2", "a: \"b\nc: 1\nd: \"e\"", "a: b: c\n- d: &x *y\n\te: |"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		before, after := strings.Split(text, "\n"), strings.Split(Mend(text), "\n")
		if len(before) != len(after) {
			t.Fatalf("%q became %q", before, after)
		}
		for i, line := range before {
			line, mended := strings.TrimRight(line, " \t\r"), strings.TrimRight(after[i], " \t\r")
			if !strings.HasPrefix(mended, line) && !strings.HasPrefix(line, mended) {
				t.Errorf("%q became %q", line, mended)
			}
		}
	})
}
