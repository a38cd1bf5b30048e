package eval

import "testing"

func TestRotate(t *testing.T) {
	for start, want := range map[int]string{0: "[1,2,3]", 1: "[2,3,1]", 3: "[1,2,3]", 7: "[2,3,1]", -1: "[3,1,2]"} {
		if got, err := rotate([]int{1, 2, 3}, start); err != nil || Text(got) != want {
			t.Errorf("from %d: got %v, %v, want %s", start, got, err, want)
		}
	}
	if got, err := rotate([]any{}, 2); err != nil || Text(got) != "[]" {
		t.Errorf("an empty list gave %v, %v", got, err)
	}
}

func TestTally(t *testing.T) {
	for want, ballots := range map[string][]any{
		`[]`:                                 {},
		`[{"name":"a","place":1,"score":0}]`: {[]any{"a"}, []any{}},
		`[{"name":"b","place":1,"score":1},{"name":"a","place":2,"score":0}]`: {[]any{"b", "a", "b"}},
		// b is on more ballots than the others, which earns it nothing.
		`[{"name":"a","place":1,"score":1},{"name":"c","place":1,"score":1},{"name":"b","place":3,"score":0}]`: {[]any{"c", "b"}, []any{"a", "b"}},
	} {
		if got, err := tally(ballots); err != nil || Text(got) != want {
			t.Errorf("got %s, %v, want %s", Text(got), err, want)
		}
	}
	if _, err := tally([]any{[]any{1}}); err == nil {
		t.Error("a ballot of numbers was counted")
	}
}
