package builtin

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"palabre/engine/driver"
)

func TestManual(t *testing.T) {
	page, err := os.ReadFile("../../../docs/drivers.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range Registry() {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("the manual does not mention %s", name)
		}
	}
	_, rest, _ := strings.Cut(string(page), "```json")
	decoder := json.NewDecoder(strings.NewReader(rest))
	decoder.DisallowUnknownFields()
	var example struct{ Agents map[string]driver.Config }
	if err := decoder.Decode(&example); err != nil || len(example.Agents) == 0 {
		t.Fatalf("the example has no agents: %v", err)
	}
	for name, cfg := range example.Agents {
		if _, err := Registry().Open(cfg); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
