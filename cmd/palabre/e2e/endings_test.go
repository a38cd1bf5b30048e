//go:build e2e

package e2e

import (
	"context"
	"strings"
	"testing"
	"time"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/cmd/palabre/e2e/sandbox"
	"palabre/engine/driver"
)

func stopping(text string, stop modelserver.Stop) modelserver.Script {
	return func(modelserver.Request) modelserver.Reply { return modelserver.Reply{Text: text, Stop: stop} }
}

func TestHalfAReplyIsNeverWhole(t *testing.T) {
	const half = "Scripted: half a"
	for _, stop := range []modelserver.Stop{modelserver.Length, modelserver.Filter, "OTHER"} {
		t.Run(string(stop), func(t *testing.T) {
			eachAgent(t, stopping(half, stop), func(t *testing.T, tr trial) {
				ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
				defer cancel()
				reply, err := tr.driver.Ask(ctx, driver.Request{Prompt: "Hello?"})
				if stop == modelserver.Filter {
					_ = wantKind(t, err, driver.KindRefused)
				} else if err != nil || reply.Cut == "" || !strings.HasPrefix(reply.Text, half) {
					t.Errorf("got %.300s, %v", describe(reply), err)
				}
				// Left alone, OpenCode makes a thousand. This server answers a few in the time that it takes to stop it.
				if calls := len(tr.Model.Requests()); calls > 50 {
					t.Errorf("it cost %d calls", calls)
				}
			})
		})
	}
}

// The login is only claimed: the settings choose the key.
func TestGeminiTellsItsEndingUnderAGoogleLogin(t *testing.T) {
	agentsOf(t, "gemini", nil, func(t *testing.T, tr trial) {
		t.Setenv("GOOGLE_GENAI_USE_GCA", "true")
		for stop, want := range map[modelserver.Stop]string{"": "", modelserver.Length: "length limit"} {
			tr.Model.SetScript(stopping("Scripted.", stop))
			if reply := tr.ask(t, driver.Request{Prompt: "Hello?"}); reply.Cut != want {
				t.Errorf("got %+v", reply)
			}
		}
	})
}

func TestClaudeGoesOnAfterItsLengthLimit(t *testing.T) {
	replies := []modelserver.Reply{{Text: "Scripted: half a", Stop: modelserver.Length}, {Text: " sentence."}}
	agentsOf(t, "claude", func(modelserver.Request) (next modelserver.Reply) {
		next, replies = replies[0], replies[1:]
		return next
	}, func(t *testing.T, tr trial) {
		if reply := tr.ask(t, driver.Request{Prompt: "Hello?"}); reply.Text != "Scripted: half a sentence." || reply.Cut != "" {
			t.Errorf("got %+v", reply)
		}
	})
}

func TestReviewGate(t *testing.T) {
	const sound, finding = `{"findings": []}`, `{"findings": [{"file": "a.go", "line": 1, "title": "Scripted", "evidence": "So.", "severity": "high"}]}`
	for name, c := range map[string]struct {
		review   modelserver.Reply
		exitCode int
		kind     string
	}{
		"a sound change":      {modelserver.Reply{Text: sound}, 0, ""},
		"a finding":           {modelserver.Reply{Text: finding}, 2, ""},
		"a draft, then it":    {modelserver.Reply{Text: sound + "\n</think>" + finding}, 2, ""},
		"a broken answer":     {modelserver.Reply{Text: "A sound change would get " + sound + ", but:\n" + strings.Replace(finding, "So.", `a \| b`, 1)}, 1, "invalid-output"},
		"a wrong shape":       {modelserver.Reply{Text: `{"findings": 1}`}, 1, "invalid-output"},
		"unfinished thinking": {modelserver.Reply{Text: "<think>\n" + sound, Stop: modelserver.Length}, 1, "invalid-output"},
		"a filter":            {modelserver.Reply{Text: "So far:\n" + sound, Stop: modelserver.Filter}, 1, "refused"},
	} {
		// The other reviewer finds nothing, so that the gate rests on this one.
		for _, reviewer := range []modelserver.Protocol{modelserver.Claude, modelserver.Codex} {
			t.Run(name+"/"+string(reviewer), func(t *testing.T) {
				s := sandbox.New(t, func(r modelserver.Request) modelserver.Reply {
					switch {
					case strings.Contains(r.Prompt, "try to refute it:"):
						return modelserver.Reply{Text: `{"reasons": "Scripted.", "verdict": "confirmed"}`}
					case r.Protocol == reviewer:
						return c.review
					}
					return modelserver.Reply{Text: sound}
				}, "codex", "claude")
				s.Write("change.diff", "+total / (count - 1)\n")
				failures := run(t, s, c.exitCode, "review", "--patch", "change.diff", "--fail-on", "high").of("error")
				if c.kind != "" && (len(failures) != 1 || failures[0].Kind != c.kind) {
					t.Errorf("got %+v", failures)
				}
			})
		}
	}
}
