package script

import (
	"strings"
	"testing"

	"palabre/engine/driver"
)

func TestRepliesComeInOrderAndRunOut(t *testing.T) {
	d, err := New(driver.Config{Replies: []string{"first", "second"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"first", "second"} {
		if reply, err := d.Ask(t.Context(), driver.Request{}); reply.Text != want || err != nil {
			t.Errorf("got %q, %v; want %q", reply.Text, err, want)
		}
	}
	if _, err := d.Ask(t.Context(), driver.Request{}); err == nil || !strings.Contains(err.Error(), "call 3") {
		t.Errorf("got %v", err)
	}
}
