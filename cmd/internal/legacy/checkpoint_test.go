package legacy

import (
	"os"
	"path/filepath"
	"testing"

	"palabre/engine"
)

// A checkpoint is refused, or becomes a journal that opens with every reply.
func FuzzCheckpoint(f *testing.F) {
	const rest = `"v": 1, "id": "old", "status": "failed", "topic": "Why?", "turns": 3, "createdAt": "2026-01-02T10:00:00.000Z",
		"agents": [{"name": "a", "role": "critic"}, {"name": "b", "role": "reviewer"}], "summaryEnabled": true, "summaryAgent": "b",
		"transcript": [{"agent": "a", "content": "Scripted."}, {"agent": "b", "content": "Scripted too."}]}`
	f.Add(`{"mode": "debate", "nextPhase": "debate", ` + rest)
	f.Add(`{"mode": "ask", "nextPhase": "summary", ` + rest)
	path := filepath.Join(f.TempDir(), "old.json")
	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		checkpoint, err := ReadCheckpoint(path, "old")
		if err != nil {
			return
		}
		imported, err := checkpoint.Import(t.Context(), engine.Options{Session: engine.Session{ID: "old", StartedAt: checkpoint.CreatedAt}})
		if err != nil {
			return
		}
		if report, err := engine.Inspect(imported, checkpoint.UpdatedAt); err != nil {
			t.Error(err)
		} else if len(report.Transcript) != len(checkpoint.Transcript) {
			t.Errorf("%d of %d replies are left", len(report.Transcript), len(checkpoint.Transcript))
		}
	})
}
