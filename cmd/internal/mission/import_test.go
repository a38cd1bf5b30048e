package mission

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"palabre/schemas"
)

// A state.json is refused as such, or opens with every step and can be printed.
func FuzzImport(f *testing.F) {
	const id = "44444444-4444-4444-8444-444444444444"
	f.Add(`{"v": 1, "id": "` + id + `", "createdAt": "2026-01-02T03:04:05.006Z", "updatedAt": 1767323045006, "deadline": 1767326645006,
		"workspace": HERE, "config": "c", "language": "fr", "objective": "o", "criteria": "c", "later": [1],
		"from": "a:11111111-1111-4111-8111-111111111111", "to": "b:22222222-2222-4222-8222-222222222222",
		"tasks": ["consult"], "maxSteps": 3, "timeoutSeconds": 60, "status": "ready", "stopReason": null,
		"steps": [{"number": 1, "task": "consult", "message": "m", "startedAt": "2026-01-02T03:04:06Z", "finishedAt": "2026-01-02T03:04:07Z",
			"result": {"v": 1, "type": "relay-result", "status": "replied", "exitCode": 0, "reply": "Scripted.", "delivery": {"status": "replied"}}}]}`)
	store := Store{Dir: f.TempDir(), Now: func() time.Time { return time.Date(2026, 1, 2, 3, 5, 0, 0, time.UTC) }}
	path := Mission{store: store, id: id}.file(stateFile)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		f.Fatal(err)
	}
	here, _ := json.Marshal(store.Dir)
	f.Fuzz(func(t *testing.T, content string) {
		data := []byte(strings.ReplaceAll(content, "HERE", string(here)))
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := store.Find(t.Context(), id)
		if refusal, ok := errors.AsType[*Error](err); ok && refusal.Kind == InvalidState {
			t.Skip(err)
		}
		var stored struct{ Steps []json.RawMessage }
		state, stateErr := m.State()
		_, printErr := schemas.Marshal(state)
		if err := errors.Join(err, stateErr, printErr, json.Unmarshal(data, &stored)); err != nil || len(state.Steps) != len(stored.Steps) {
			t.Errorf("%d of %d steps, with error %v", len(state.Steps), len(stored.Steps), err)
		}
	})
}
