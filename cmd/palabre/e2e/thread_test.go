//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/engine/driver"
)

func threadAgents(t *testing.T, test func(*testing.T, *workTrial)) {
	eachAgent(t, nil, func(t *testing.T, tr trial) {
		if tr.cfg.Type == "acp" || tr.cli == "gemini" {
			t.Skip("it has no threads")
		}
		test(t, inWorkspace(t, tr, ""))
	})
}

// turn continues a conversation, and also returns the last request that the model got.
func (w *workTrial) turn(from, words string, allow driver.Grants, script modelserver.Script) (driver.Reply, modelserver.Request) {
	w.t.Helper()
	w.Model.SetScript(script)
	req := w.request(allow)
	req.Prompt, req.Thread = "With quotes: "+words, &driver.Thread{From: from, Prompt: "Without: " + words}
	reply := w.ask(w.t, req)
	if reply.Conversation == "" || reply.Conversation == from {
		w.t.Fatalf("after %q, the conversation is %q", from, reply.Conversation)
	}
	requests := w.Model.Requests()
	return reply, requests[len(requests)-1]
}

func wantSent(t *testing.T, r modelserver.Request, sent bool, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bytes.Contains(r.Body, []byte(part)) != sent {
			t.Errorf("%q was sent: %v", part, !sent)
		}
	}
}

func TestThreadIsForked(t *testing.T) {
	threadAgents(t, func(t *testing.T, w *workTrial) {
		read := readTool(w.cli, w.inCopy("plan.txt"))
		first, sent := w.turn("", "turn one", driver.Grants{}, func(r modelserver.Request) modelserver.Reply {
			if r.ToolResult != nil {
				return modelserver.Reply{Text: "Scripted: I have read it."}
			}
			return read(r)
		})
		wantSent(t, sent, true, "With quotes: turn one")

		// Each turn has its own grants, whether they are more or fewer.
		left, sent := w.turn(first.Conversation, "left turn", driver.Grants{Edit: true}, write(w.inCopy("left.txt")))
		wantSent(t, sent, true, "the plan is plain", "Without: left turn")
		wantSent(t, sent, false, "With quotes: left turn")
		wantFiles(t, true, w.inCopy("left.txt"))
		if w.cli != "codex" && !slices.ContainsFunc(sent.Tools, func(tool string) bool { return tool == "Write" || tool == "write" }) {
			t.Errorf("the model was offered %q", sent.Tools)
		}
		last, sent := w.turn(left.Conversation, "last turn", driver.Grants{}, write(w.inCopy("last.txt")))
		wantSent(t, sent, true, "turn one", "left turn")
		wantFiles(t, false, w.inCopy("last.txt"))

		_, sent = w.turn(first.Conversation, "right turn", driver.Grants{}, modelserver.Say("Scripted."))
		wantSent(t, sent, true, "the plan is plain")
		wantSent(t, sent, false, "left turn")

		// Both turns made two requests.
		if last.Usage.InputTokens != 2*modelserver.InputTokens || last.Usage.OutputTokens != 2*modelserver.OutputTokens ||
			w.cli == "claude" && math.Abs(*last.Usage.CostUSD-*first.Usage.CostUSD) > 1e-9 {
			t.Errorf("the first turn used %s, and the third %s", describe(first.Usage), describe(last.Usage))
		}
	})
}

func TestLostConversationStartsAnew(t *testing.T) {
	threadAgents(t, func(t *testing.T, w *workTrial) {
		first, _ := w.turn("", "turn one", driver.Grants{}, modelserver.Say("Scripted."))
		lost := regexp.MustCompile(`[0-9A-Za-z]{8}`).ReplaceAllString(first.Conversation, "01234567")
		for _, from := range []string{lost, "--help"} {
			before := len(w.Model.Requests())
			_, sent := w.turn(from, "turn two", driver.Grants{}, modelserver.Say("Scripted."))
			wantSent(t, sent, true, "With quotes: turn two")
			wantSent(t, sent, false, "turn one", "Without")
			if calls := len(w.Model.Requests()) - before; calls != 1 {
				t.Errorf("from %q, one prompt cost %d calls", from, calls)
			}
		}
	})
}

func TestForkOutsideAWorkspaceKeepsItsSchemaAndModel(t *testing.T) {
	threadAgents(t, func(t *testing.T, w *workTrial) {
		w.Model.SetScript(modelserver.Say(`{"ok":true}`))
		first := w.ask(t, driver.Request{Prompt: "turn one", Thread: new(driver.Thread)})
		reply := w.ask(t, driver.Request{
			Model: w.model, Schema: json.RawMessage(okSchema), Thread: &driver.Thread{From: first.Conversation, Prompt: "turn two"},
		})
		sent := w.Model.Requests()[1]
		wantSent(t, sent, true, "turn one", "turn two")
		if reply.Text != `{"ok":true}` || !strings.HasSuffix(w.model, sent.Model) || sent.Schema == nil && w.cli != "opencode" {
			t.Errorf("got %q from the model %q with the schema %s", reply.Text, sent.Model, sent.Schema)
		}
	})
}
