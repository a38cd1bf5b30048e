package acp

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/standin"
	"palabre/engine/text"
)

// A part lists the lines that the stand-in sends for each method, where $ID is the request's id.
// After a request of its own, it says the answer that it got.
type part map[string][]string

func chunk(words string) string {
	quoted, _ := json.Marshal(words)
	return `{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk","content":{"text":` + string(quoted) + `}}}}`
}

func result(members string) string { return `{"jsonrpc":"2.0","id":$ID,"result":{` + members + `}}` }

var endTurn = result(`"stopReason":"end_turn"`)

func TestMain(m *testing.M) {
	p, ok := standin.Part[part]()
	if !ok {
		os.Exit(m.Run())
	}
	var message struct {
		ID, Result, Error json.RawMessage
		Method            string
	}
	for input := json.NewDecoder(os.Stdin); input.Decode(&message) == nil; {
		id, lines := string(message.ID), p[message.Method]
		if lines == nil {
			lines = []string{result(`"protocolVersion":1,"sessionId":"s"`)}
		}
		for _, line := range lines {
			fmt.Println(strings.Replace(line, "$ID", id, 1))
			if strings.Contains(line, `"id":"mine"`) && input.Decode(&message) == nil {
				fmt.Println(chunk(string(message.Result) + string(message.Error)))
			}
		}
	}
	if p["linger"] != nil {
		time.Sleep(time.Hour)
	}
}

func ask(t *testing.T, model string, p part) standin.Outcome {
	return standin.Ask(t, New, standin.Cast(t, driver.Config{Model: model}, p), driver.Request{Prompt: "Hello?"})
}

func TestOnlyReadingIsAllowed(t *testing.T) {
	permission := func(kind, options string) string {
		return `"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"t"` + kind + `},"options":[` +
			`{"optionId":"always","name":"","kind":"allow_always"},{"optionId":"yes","name":"","kind":"allow_once"}` + options + `]}`
	}
	const no = `,{"optionId":"no","name":"","kind":"reject_once"}`
	for request, want := range map[string]string{
		permission(`,"kind":"read"`, no):    `"optionId":"yes"`,
		permission(`,"kind":"edit"`, no):    `"optionId":"no"`,
		permission(`,"kind":"execute"`, no): `"optionId":"no"`,
		permission(``, no):                  `"optionId":"no"`,
		permission(`,"kind":"edit"`, ``):    `"cancelled"`,
		`"fs/write_text_file","params":{}`:  `-32601`,
	} {
		got := ask(t, "", part{"session/prompt": {`{"jsonrpc":"2.0","id":"mine","method":` + request + `}`, endTurn}})
		if !strings.Contains(got.Reply.Text, want) {
			t.Errorf("%s\ngot %+v, want %s", request, got, want)
		}
	}
}

var withModels = result(`"sessionId":"s","configOptions":[{"id":"m","name":"M","category":"model","type":"select","currentValue":"usual","options":[]}]`)

var conversations = map[string]struct {
	model string
	part  part
	want  standin.Outcome
}{
	"a tool, usage, and an agent that does not exit": {
		part: part{"linger": {}, "session/new": {"a stray line", withModels}, "session/prompt": {
			chunk("Looking."),
			`{"method":"session/update","params":{"update":{"sessionUpdate":"tool_call","title":"Read go.mod","content":[]}}}`,
			`{"method":"session/update","params":{"update":{"sessionUpdate":"usage_update","cost":{"amount":0.5,"currency":"USD"}}}}`,
			chunk("Yes."), result(`"stopReason":"end_turn","usage":{"inputTokens":3,"cachedReadTokens":4,"outputTokens":8,"totalTokens":15}`),
		}},
		want: standin.Outcome{Progress: "Looking.[Read go.mod]\n\nYes.", Reply: driver.Reply{
			Text: "Looking.\n\nYes.", Model: "usual", Usage: &driver.Usage{InputTokens: 7, CachedTokens: 4, OutputTokens: 8, CostUSD: new(0.5)},
		}},
	},
	"an unknown model": {
		model: "odd",
		part:  part{"session/new": {withModels}, "session/set_config_option": {`{"jsonrpc":"2.0","id":$ID,"error":{"code":-32602,"message":"No odd"}}`}},
		want:  standin.Outcome{Kind: driver.KindUnsupportedModel, Message: "No odd"},
	},
	"not signed in": {
		part: part{"session/new": {`{"jsonrpc":"2.0","id":$ID,"error":{"code":-32000,"message":"Who?"}}`}},
		want: standin.Outcome{Kind: driver.KindAuthFailed, Message: "Who?"},
	},
	"a turn that the agent gives up": {
		part: part{"session/prompt": {chunk("I agree"), result(`"stopReason":"cancelled"`)}},
		want: standin.Outcome{Progress: "I agree", Kind: driver.KindEmptyOutput, Message: "did not finish"},
	},
}

func TestConversations(t *testing.T) {
	for name, c := range conversations {
		t.Run(name, func(t *testing.T) { ask(t, c.model, c.part).Want(t, c.want) })
	}
}

func TestBurstOfUpdates(t *testing.T) {
	got := ask(t, "", part{"session/prompt": append(slices.Repeat([]string{chunk("x")}, 5000), endTurn)})
	if len(got.Reply.Text) != 5000 {
		t.Errorf("got %d bytes; %s", len(got.Reply.Text), got.Message)
	}
}

func TestKnownAgentsAreGuarded(t *testing.T) {
	for command, want := range map[string]string{
		"opencode acp": "OPENCODE_PERMISSION", "npx opencode-ai@1 acp": "OPENCODE_PERMISSION",
		"gemini.cmd --acp": "--admin-policy", "npx @google/gemini-cli --acp": "--admin-policy", "other --model gemini": "[--model gemini] []",
	} {
		words := strings.Fields(command)
		a := agent{driver.Config{Command: words[0], Args: words[1:]}}
		c := call.New(a.cfg, driver.Request{Dir: t.TempDir()})
		cmd, _, err := a.command(c)
		if got := fmt.Sprint(cmd.Args, cmd.Env); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, %v", command, got, err)
		}
		c.Close()
	}
}

func FuzzStream(f *testing.F) {
	for _, c := range conversations {
		f.Add(strings.ReplaceAll(strings.Join(c.part["session/prompt"], "\n"), "$ID", "1"))
	}
	f.Fuzz(func(t *testing.T, stream string) {
		s := newSession(call.New(driver.Config{}, driver.Request{OnProgress: func(p driver.Progress) {
			if all := p.Text + p.Activity; all != text.Clean(all) {
				t.Errorf("showed %q", all)
			}
		}}), io.Discard)
		_, _ = io.WriteString(s, stream)
		s.hangUp()
	})
}
