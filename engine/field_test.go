package engine_test

import (
	"fmt"
	"testing"

	"palabre/engine"
)

func TestLiteralsNeedNoMode(t *testing.T) {
	for _, c := range []struct {
		field       engine.Field
		typed, want string
	}{
		{engine.Field{}, "3", "3 <nil>"},
		{engine.Field{Type: "string"}, "[3]", `"[3]" <nil>`},
		{engine.Field{Type: "array"}, "a, b", `[]interface {}{"a", "b"} <nil>`},
		{engine.Field{Schema: []byte(`{"type": "integer", "maximum": 2}`)}, "3", "<nil> 3 does not fit: must be <= 2 but found 3"},
	} {
		value, err := c.field.Parse(c.typed)
		expect(t, c.typed, fmt.Sprintf("%#v %v", value, err), c.want)
	}
	if _, err := (engine.Field{Schema: []byte("{")}).Parse("3"); err == nil {
		t.Error("a broken schema took a value")
	}
	gate := engine.Gate{Choices: []engine.Choice{{Name: "wait", Slash: []string{"wait"}, Fields: []engine.Field{{Name: "days", Type: "integer"}}}}}
	command, err := gate.Parse("/wait 2")
	expect(t, "command", fmt.Sprint(command, err), "{wait map[days:2]} <nil>")
	if _, err := engine.Exec(t.Context(), engine.Program{}); err == nil {
		t.Error("a program without a name ran")
	}
}
