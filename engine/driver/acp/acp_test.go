package acp

import (
	"context"
	"encoding/json"
	"errors"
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
		ID, Params, Result, Error json.RawMessage
		Method                    string
	}
	var promptID string
	for input := json.NewDecoder(os.Stdin); input.Decode(&message) == nil; {
		id, lines := string(message.ID), p[message.Method]
		switch message.Method {
		case "authenticate":
			if lines == nil && strings.Contains(string(message.Params), `"methodId":"key"`) {
				delete(p, "session/new")
			}
		case "session/prompt":
			promptID = id
		case "session/cancel":
			id = promptID
		}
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

func TestARequestNeedNotRepeatTheKind(t *testing.T) {
	update := func(name, id, kind string) string {
		return fmt.Sprintf(`{"method":"session/update","params":{"update":{"sessionUpdate":%q,"toolCallId":%q,"kind":%q}}}`, name, id, kind)
	}
	const request = `{"jsonrpc":"2.0","id":"mine","method":"session/request_permission","params":{"toolCall":{"toolCallId":"t"},` +
		`"options":[{"optionId":"yes","name":"","kind":"allow_once"},{"optionId":"no","name":"","kind":"reject_once"}]}}`
	for want, updates := range map[string][]string{
		`"yes"`: {update("tool_call", "t", "read"), update("tool_call", "other", "edit"), update("tool_call_update", "t", "")},
		`"no"`:  {update("tool_call", "t", "read"), update("tool_call_update", "t", "edit")},
	} {
		if got := ask(t, "", part{"session/prompt": append(updates, request, endTurn)}); !strings.Contains(got.Reply.Text, want) {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestTheAgentIsToldOfACancellation(t *testing.T) {
	d, _ := New(standin.Cast(t, driver.Config{}, part{"session/prompt": {chunk("Working.")}, "session/cancel": {chunk("Told."), endTurn}}))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var shown string
	_, err := d.Ask(ctx, driver.Request{OnProgress: func(p driver.Progress) {
		shown += p.Text
		cancel()
	}})
	if failed, _ := errors.AsType[*driver.Error](err); failed == nil || failed.Kind != driver.KindCancelled || shown != "Working.Told." {
		t.Errorf("got %v after %q", err, shown)
	}
}

func TestAuthenticate(t *testing.T) {
	const key, browser, terminal = `{"id":"key"}`, `{"id":"browser"}`, `{"id":"setup","type":"terminal"}`
	signedIn := standin.Outcome{Progress: "Yes.", Reply: driver.Reply{Text: "Yes."}}
	for _, c := range []struct {
		offered, configured string
		want                standin.Outcome
	}{
		{terminal + "," + key, "", signedIn},
		{browser + "," + key, "key", signedIn},
		{browser + "," + key, "", standin.Outcome{Kind: driver.KindAuthFailed, Message: "authMethod to one of browser, key"}},
		{browser, "", standin.Outcome{Kind: driver.KindAuthFailed, Message: "Who?"}},
	} {
		standin.Ask(t, New, standin.Cast(t, driver.Config{AuthMethod: c.configured}, part{
			"initialize":     {result(`"protocolVersion":1,"authMethods":[` + c.offered + `]`)},
			"session/new":    {`{"jsonrpc":"2.0","id":$ID,"error":{"code":-32000,"message":"Who?"}}`},
			"session/prompt": {chunk("Yes."), endTurn},
		}), driver.Request{}).Want(t, c.want)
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
		s.closeIncoming()
	})
}

func TestPermissionFollowsTheGrants(t *testing.T) {
	req := standin.InWorkspace(t, driver.Grants{Edit: true, Web: true, MCP: []string{"notes"}})
	edit := func(paths ...string) string {
		var locations []string
		for _, path := range paths {
			quoted, _ := json.Marshal(req.Workspace.Root + path)
			locations = append(locations, `{"path":`+string(quoted)+`}`)
		}
		return `"kind":"edit","locations":[` + strings.Join(locations, ",") + `]`
	}
	for tool, want := range map[string]string{
		edit("/new/file.go"):                      "yes",
		edit("/file.go", "/../checkout/file.go"):  "no",
		edit("/.git/config"):                      "no",
		edit():                                    "no",
		`"kind":"fetch"`:                          "yes",
		`"kind":"execute","title":"cat notes"`:    "no",
		`"kind":"other","title":"notes: add"`:     "yes",
		`"kind":"other","title":"tracker: close"`: "no",
	} {
		request := `{"jsonrpc":"2.0","id":"mine","method":"session/request_permission","params":{"toolCall":{"toolCallId":"t",` + tool + `},` +
			`"options":[{"optionId":"yes","name":"","kind":"allow_once"},{"optionId":"no","name":"","kind":"reject_once"}]}}`
		cfg := standin.Cast(t, driver.Config{MCPServers: map[string]driver.MCPServer{"notes": {Command: "notes"}}}, part{"session/prompt": {request, endTurn}})
		if got := standin.Ask(t, New, cfg, req); !strings.Contains(got.Reply.Text, `"optionId":"`+want) {
			t.Errorf("%s\ngot %+v, want %s", tool, got, want)
		}
	}
}

func TestGrantedServersAreHandedOver(t *testing.T) {
	got, err := servers(call.New(driver.Config{Env: []string{"KEY=made-up"}, MCPServers: map[string]driver.MCPServer{
		"notes": {URL: "http://notes.test", Headers: map[string]string{"X-Key": "${KEY}"}}, "other": {Command: "other"},
	}}, driver.Request{Allow: driver.Grants{MCP: []string{"notes"}}}))
	sent, encodeErr := json.Marshal(got)
	if err := errors.Join(err, encodeErr); err != nil {
		t.Fatal(err)
	}
	standin.WantParts(t, string(sent), `{"name":"X-Key","value":"made-up"}`, `"url":"http://notes.test"`, "!other")
}
