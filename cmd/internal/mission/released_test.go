package mission

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"palabre/engine"
	"palabre/engine/relay"
)

func TestAMissionOfTheFirstReleaseTakesAnotherStep(t *testing.T) {
	archive, err := txtar.ParseFile("../../palabre/testdata/released/stored.txtar")
	if err != nil {
		t.Fatal(err)
	}
	// The mission had a day left when it was stored.
	store := Store{Dir: t.TempDir(), Now: func() time.Time { return time.Date(2026, 12, 25, 16, 0, 0, 0, time.UTC) }}
	quotedDir, _ := json.Marshal(store.Dir)
	for i, file := range archive.Files {
		archive.Files[i].Data = bytes.ReplaceAll(file.Data, []byte(`"/tmp/project"`), quotedDir)
	}
	if err := txtar.Write(archive, store.Dir); err != nil {
		t.Fatal(err)
	}
	m, err := store.Find(t.Context(), "721638bf-caf8-4733-86a5-72c7fbfc555a")
	if err != nil {
		t.Fatal(err)
	}
	var sent []string
	_, err = m.Step(t.Context(), map[string]any{"message": "And then?"}, func(*engine.Plan) (engine.Host, error) {
		return engine.Host{Relay: func(_ context.Context, req engine.RelayRequest) relay.Result {
			sent = append(sent, req.Message)
			return relay.Refused(&relay.Error{Kind: relay.TargetBusy, Message: "scripted"})
		}}, nil
	})
	if err != nil || len(sent) != 1 || !strings.Contains(sent[0], "step 2") {
		t.Errorf("sent %q, with error %v", sent, err)
	}
}
