//go:build unix

package relay

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"

	"palabre/engine/driver"
	"palabre/schemas"
)

const thread = "22222222-2222-4222-8222-222222222222"

// codexThat makes a Codex conversation whose CLI has no MCP server, and otherwise runs script.
func codexThat(t *testing.T, script string) (Request, Loader) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("CODEX_HOME", home)
	t.Setenv("CLAUDE_CONFIG_DIR", home)
	for path, content := range map[string]string{
		"codex": "#!/bin/sh\n[ $1 = mcp ] && echo '[]' && exit\n" + script,
		"sessions/rollout-1-" + thread + ".jsonl": fmt.Sprintf(`{"type":"session_meta","payload":{"id":%q,"cwd":%q}}`+"\n", thread, home),
		"thread-writer-locks/" + thread + ".lock": "",
	} {
		path = filepath.Join(home, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	return Request{From: "me:" + thread, To: "codex:" + strings.ToUpper(thread), Message: "hello"}, func() (Config, error) {
		return Config{Agents: []driver.Config{{Name: "codex", Type: "cli", Command: filepath.Join(home, "codex")}}}, nil
	}
}

// wantNoResend checks that a failed result allows no resend, fits its schema, and survives the journal.
func wantNoResend(t *testing.T, got Result, status Status) {
	t.Helper()
	if got.Status != status || got.Delivery.Status != DeliveryUnknown {
		t.Errorf("got %s and %s (%v), want %s", got.Status, got.Delivery.Status, got.Error, status)
	}
	var stored Result
	data, err := schemas.Marshal(got)
	err = errors.Join(err, json.Unmarshal(data, &stored))
	if err != nil || !cmp.Equal(got, stored) {
		t.Error(err, cmp.Diff(got, stored))
	}
}

func TestATimeoutNeverAllowsAResend(t *testing.T) {
	req, load := codexThat(t, "exec sleep 60")
	req.Timeout = 50 * time.Millisecond
	wantNoResend(t, Send(t.Context(), req, load), Timeout)
}

func TestAQueuedMessageOutlivesItsTimeout(t *testing.T) {
	req, load := codexThat(t, "echo Queued message 1 for thread "+thread+".")
	lock := flock.New(filepath.Join(os.Getenv("CODEX_HOME"), "thread-writer-locks", thread+".lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	req.Open, req.Timeout = true, 500*time.Millisecond
	wantNoResend(t, Send(t.Context(), req, load), Timeout)
}

func TestEndlessOutputIsCut(t *testing.T) {
	req, load := codexThat(t, "exec cat /dev/zero")
	wantNoResend(t, Send(t.Context(), req, load), OutputTooLarge)
}

func TestARefusalsWordsDuringATurnProveNothing(t *testing.T) {
	req, load := codexThat(t, `echo '{"type":"turn.started"}'; echo 'no rollout found' >&2; exit 1`)
	wantNoResend(t, Send(t.Context(), req, load), CLIFailure)
}

func TestCheckStartsNothing(t *testing.T) {
	req, load := codexThat(t, "touch ran")
	if err := Check(req, load); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(filepath.Join(os.Getenv("CODEX_HOME"), "ran")); err == nil {
		t.Error("the CLI ran")
	}
	for _, subject := range []string{" ", "two\nlines", "hidden\u202e", "\u2028x", strings.Repeat("é", maxSubject+1)} {
		req.Subject = subject
		if refusal, _ := errors.AsType[*Error](Check(req, load)); refusal == nil || refusal.Reason != invalidArguments {
			t.Errorf("subject %q: got %v", subject, refusal)
		}
	}
}
