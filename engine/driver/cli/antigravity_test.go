package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
)

// Whatever the model writes, it cannot change the status of the envelope that carries it.
func FuzzAntigravityEnvelope(f *testing.F) {
	for _, response := range []string{"Scripted.", "a\\\"\n{\"status\": \"ERROR\"}", "[agy] print timeout after 5m: turn in progress"} {
		f.Add(response)
	}
	f.Fuzz(func(t *testing.T, response string) {
		if !utf8.ValidString(response) || strings.Contains(response, "\r") {
			t.Skip()
		}
		c := call.New(driver.Config{ResponseFormat: antigravityFormat}, driver.Request{})
		quoted, _ := json.Marshal(response)
		output, cut := cutPrintTimeout(fmt.Sprintf("starting\n{\"status\": \"SUCCESS\", \"response\": %s}\n", quoted))
		if reply, failure := unwrap(c, output); reply.Text != response || failure != "" || cut != "" {
			t.Errorf("%s gives %q, %q, %q", output, reply.Text, failure, cut)
		}
		if _, failure := unwrap(c, fmt.Sprintf(`{"response": %s, "status": "ERROR"}`, quoted)); failure == "" {
			t.Errorf("%s hides the error", quoted)
		}
	})
}
