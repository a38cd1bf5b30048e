//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/cmd/palabre/e2e/sandbox"
	"palabre/engine/driver"
	"palabre/engine/driver/builtin"
)

// An agent is a real CLI behind one of our drivers.
type agent struct {
	cli string
	cfg driver.Config
	// model is one that the CLI accepts, other than its default.
	model string
}

var agents = []agent{
	{"claude", driver.Config{Name: "claude", Type: "claude"}, "claude-haiku-4-5"},
	{"codex", driver.Config{Name: "codex", Type: "codex"}, "second"},
	{"opencode", driver.Config{Name: "opencode", Type: "opencode"}, "scripted/second"},
	{"gemini", driver.Config{Name: "gemini", Type: "gemini"}, "gemini-2.5-pro"},
	{"opencode", driver.Config{Name: "opencode-acp", Type: "acp", Command: "opencode", Args: []string{"acp"}}, "scripted/second"},
	{"gemini", driver.Config{Name: "gemini-acp", Type: "acp", Command: "gemini", Args: []string{"--acp"}}, "gemini-2.5-pro"},
}

// A trial is an agent in a sandbox that the test has entered.
type trial struct {
	agent
	*sandbox.Sandbox
	driver driver.Driver
}

func eachAgent(t *testing.T, script modelserver.Script, test func(*testing.T, trial)) {
	agentsOf(t, "", script, test)
}

// agentsOf is eachAgent for those of one CLI.
func agentsOf(t *testing.T, cli string, script modelserver.Script, test func(*testing.T, trial)) {
	for _, a := range agents {
		if cli != "" && a.cli != cli {
			continue
		}
		t.Run(a.cfg.Name, func(t *testing.T) {
			s := sandbox.New(t, script, a.cli)
			s.Enter()
			d, err := builtin.Registry().Open(a.cfg)
			if err != nil {
				t.Fatal(err)
			}
			test(t, trial{a, s, d})
		})
	}
}

func (tr trial) ask(t *testing.T, req driver.Request) driver.Reply {
	t.Helper()
	reply, err := tr.driver.Ask(t.Context(), req)
	if err != nil {
		t.Fatalf("%v\n%s", err, describe(err))
	}
	return reply
}

func describe(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}

func wantKind(t *testing.T, err error, kind driver.Kind) *driver.Error {
	t.Helper()
	failed, ok := errors.AsType[*driver.Error](err)
	if !ok || failed.Kind != kind {
		t.Fatalf("want %s, got %v\n%s", kind, err, describe(err))
	}
	t.Log(failed.Message)
	return failed
}

func TestReply(t *testing.T) {
	const text = "Scripted: déjà vu, in five pieces."
	eachAgent(t, modelserver.Say(text), func(t *testing.T, tr trial) {
		// Codex and OpenCode give whole messages. The others must show a word while the model holds back the rest.
		shown, streamed := make(chan struct{}), ""
		if tr.cfg.Type != "codex" && tr.cfg.Type != "opencode" {
			tr.Model.SetScript(func(modelserver.Request) modelserver.Reply { return modelserver.Reply{Text: text, Hold: shown} })
		}
		reply := tr.ask(t, driver.Request{Prompt: "Greet us.", Model: tr.model, OnProgress: func(p driver.Progress) {
			if streamed == "" && p.Text != "" {
				close(shown)
			}
			streamed += p.Text
		}})
		if reply.Text != text || streamed != text || reply.Usage == nil {
			t.Fatalf("got %+v after %q", reply, streamed)
		}
		if (reply.Usage.CostUSD != nil) != (tr.cli == "claude") {
			t.Errorf("only Claude Code knows a price here, got %s", describe(reply.Usage))
		}
		want := driver.Usage{
			InputTokens: modelserver.InputTokens, CachedTokens: modelserver.CachedTokens,
			OutputTokens: modelserver.OutputTokens, CostUSD: reply.Usage.CostUSD,
		}
		if diff := cmp.Diff(want, *reply.Usage); diff != "" {
			t.Error(diff)
		}
		requests := tr.Model.Requests()
		if r := requests[len(requests)-1]; !strings.HasSuffix(tr.model, r.Model) || !strings.Contains(r.Prompt, "Greet us.") {
			t.Errorf("model %q got %q", r.Model, r.Prompt)
		}
		if len(requests) != 1 {
			t.Errorf("one prompt cost %d calls", len(requests))
		}
	})
}

func TestRefusals(t *testing.T) {
	for failure, kind := range map[modelserver.Failure]driver.Kind{
		modelserver.BadKey:       driver.KindAuthFailed,
		modelserver.UsageLimit:   driver.KindUsageLimit,
		modelserver.UnknownModel: driver.KindUnsupportedModel,
	} {
		t.Run(string(failure), func(t *testing.T) {
			eachAgent(t, modelserver.Fail(failure), func(t *testing.T, tr trial) {
				if failure == modelserver.UsageLimit {
					// Claude Code tells when the limit resets only to a subscriber.
					t.Setenv("ANTHROPIC_API_KEY", "")
					t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", sandbox.Key)
				}
				_, err := tr.driver.Ask(t.Context(), driver.Request{Prompt: "Hello?"})
				failed := wantKind(t, err, kind)
				knowsWhen := tr.cli == "claude" || tr.cli == "codex"
				if failure == modelserver.UsageLimit && knowsWhen && failed.Details.RetryAfter.At == "" {
					t.Errorf("no retryAfter in %s", describe(failed))
				}
			})
		})
	}
}

// The CLIs retry a bare 429 for minutes, which would end as a timeout.
func TestLastingRateLimit(t *testing.T) {
	eachAgent(t, modelserver.Fail(modelserver.RateLimit), func(t *testing.T, tr trial) {
		if tr.cfg.Type == "acp" {
			t.Skip("the protocol does not tell of retries")
		}
		_, err := tr.driver.Ask(t.Context(), driver.Request{Prompt: "Hello?"})
		_ = wantKind(t, err, driver.KindUsageLimit)
	})
}

func TestCancel(t *testing.T) {
	eachAgent(t, nil, func(t *testing.T, tr trial) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		tr.Model.SetScript(func(modelserver.Request) modelserver.Reply {
			cancel()
			return modelserver.Reply{Text: "Scripted: never finished", Hold: make(chan struct{})}
		})
		_, err := tr.driver.Ask(ctx, driver.Request{Prompt: "Hello?"})
		_ = wantKind(t, err, driver.KindCancelled)
		if left := processesIn(tr.Sandbox); left != nil {
			t.Errorf("still running: %q", left)
		}
	})
}

func TestStructuredOutput(t *testing.T) {
	const schema = `{"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "array",
		"items": {"type": "object", "required": ["why"], "properties": {"why": {"type": "string"}, "line": {"type": "integer"}}}}`
	const want = `[{"why":"scripted"}]`
	eachAgent(t, nil, func(t *testing.T, tr trial) {
		native, ok := map[string]string{"claude": `{"value":[{"why":"scripted"}]}`, "codex": `{"value":[{"why":"scripted","line":null}]}`}[tr.cli]
		if !ok {
			t.Skip("no native structured output")
		}
		req := driver.Request{Prompt: "List findings.", Schema: json.RawMessage(schema)}
		tr.Model.SetScript(modelserver.Say(native))
		if reply := tr.ask(t, req); reply.Text != want || tr.Model.Requests()[0].Schema == nil {
			t.Errorf("got %q with the schema %s", reply.Text, tr.Model.Requests()[0].Schema)
		}

		tr.Model.SetScript(func(r modelserver.Request) modelserver.Reply {
			if r.Schema != nil {
				return modelserver.Reply{Fail: modelserver.BadSchema}
			}
			return modelserver.Reply{Text: want}
		})
		if reply := tr.ask(t, req); reply.Text != want {
			t.Errorf("after a refused schema, got %q", reply.Text)
		}
	})
}
