package claude

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/standin"
)

func TestMain(m *testing.M) { standin.Main(m) }

const done = `{"type":"result","is_error":false,"result":"Done."}`

var streams = map[string]standin.Case{
	"a tool, then the reply": {
		Take: standin.Prints(`{"type":"system","subtype":"init"}
{"type":"stream_event","event":{"delta":{"type":"text_delta","text":"Looking."}}}
{"type":"assistant","message":{"model":"m","content":[{"type":"text","text":"Looking."}]}}
{"type":"assistant","message":{"model":"m","content":[{"type":"tool_use","name":"Read","input":{"file_path":"go.mod"}}]}}
{"type":"something-new","message":7}
{"type":"stream_event","event":{"type":"message_start"}}
{"type":"stream_event","event":{"delta":{"type":"text_delta","text":"Yes."}}}
{"result":"Yes.","total_cost_usd":0.5,"usage":{"input_tokens":1,"cache_creation_input_tokens":2,"cache_read_input_tokens":4,"output_tokens":8},"type":"result"}`, 0),
		Want: standin.Outcome{Progress: "Looking.[Read go.mod]\n\nYes.", Reply: driver.Reply{
			Text: "Yes.", Model: "m", Usage: &driver.Usage{InputTokens: 7, CachedTokens: 4, OutputTokens: 8, CostUSD: new(0.5)},
		}},
	},
	"whole messages only": {
		Take: standin.Prints(`{"type":"assistant","message":{"content":[{"type":"text","text":"Done."}]}}`+"\n"+done, 0),
		Want: standin.Outcome{Progress: "Done.", Reply: driver.Reply{Text: "Done."}},
	},
	"plain text from a wrapper": {
		Take: standin.Prints("One.\n\n    two\n", 0),
		Want: standin.Outcome{Progress: "One.\n\n    two", Reply: driver.Reply{Text: "One.\n\n    two"}},
	},
	"the plan's limit": {
		Take: standin.Prints(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":2000000000}}
{"type":"assistant","error":"rate_limit","message":{"model":"<synthetic>","content":[{"type":"text","text":"No more"}]}}
{"type":"result","subtype":"success","is_error":true,"result":"No more"}`, 1),
		Want: standin.Outcome{Kind: driver.KindUsageLimit, Message: "No more", RetryAfter: driver.RetryAfter{At: "2033-05-18T03:33:20.000Z"}},
	},
	"a bad key is not retried for minutes": {
		Take: standin.Take{Hang: true, Stdout: []byte(`{"type":"system","subtype":"api_retry","attempt":2,"error_status":401,"error":"authentication_failed"}` + "\n")},
		Want: standin.Outcome{Kind: driver.KindAuthFailed, Message: "ANTHROPIC_API_KEY"},
	},
	"a short rate limit is waited out": {
		Take: standin.Prints(`{"type":"system","subtype":"api_retry","attempt":1,"retry_delay_ms":500.5,"error_status":429,"error":"rate_limit"}`+"\n"+done, 0),
		Want: standin.Outcome{Progress: "[Retrying: rate limit (HTTP 429)]", Reply: driver.Reply{Text: "Done."}},
	},
	"a long one is not": {
		Take: standin.Take{Hang: true, Stdout: []byte(`{"type":"system","subtype":"api_retry","attempt":1,"retry_delay_ms":45000,"error_status":429,"error":"rate_limit"}` + "\n")},
		Want: standin.Outcome{Progress: "[Retrying: rate limit (HTTP 429)]", Kind: driver.KindUsageLimit, RetryAfter: driver.RetryAfter{Seconds: 45}},
	},
	"an interruption exits 0": {
		Take: standin.Prints(`{"type":"result","subtype":"error_during_execution","is_error":true}`, 0),
		Want: standin.Outcome{Kind: driver.KindNonZeroExit, Message: "error_during_execution"},
	},
	"no result": {
		Take: standin.Prints(`{"type":"stream_event","event":{"delta":{"text":"I agree"}}}`, 0),
		Want: standin.Outcome{Progress: "I agree", Kind: driver.KindEmptyOutput, Message: "before the end"},
	},
	"it goes on after the length limit": {
		Take: standin.Prints(`{"type":"stream_event","event":{"type":"message_start"}}
{"type":"stream_event","event":{"delta":{"text":"Half a"}}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Half a"}]}}
{"type":"stream_event","event":{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}}
{"type":"user","message":{"content":[{"type":"text","text":"Go on."}]}}
{"type":"stream_event","event":{"type":"message_start"}}
{"type":"stream_event","event":{"delta":{"text":" sentence."}}}
{"type":"assistant","message":{"content":[{"type":"text","text":" sentence."}]}}
{"type":"result","result":"sentence.","stop_reason":"end_turn"}`, 0),
		Want: standin.Outcome{Progress: "Half a sentence.", Reply: driver.Reply{Text: "Half a sentence."}},
	},
	"it does so with whole messages, and gives up": {
		Take: standin.Prints(`{"type":"assistant","message":{"content":[{"type":"text","text":"Half a"}],"stop_reason":"max_tokens"}}
{"type":"assistant","message":{"content":[{"type":"text","text":" sent"}]}}
{"type":"assistant","error":"max_output_tokens","message":{"model":"<synthetic>"}}
{"type":"result","is_error":true,"result":"API Error"}`, 1),
		Want: standin.Outcome{Progress: "Half a sent", Reply: driver.Reply{Text: "Half a sent", Cut: "length limit"}},
	},
	"no output fits": {
		Take: standin.Prints(`{"type":"assistant","message":{"content":[{"type":"tool_use","name":"StructuredOutput","input":{"ok":1}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","is_error":true,"content":"ok must be boolean"}]}}
{"type":"result","subtype":"error_max_structured_output_retries","is_error":true}`, 1),
		Want: standin.Outcome{Kind: driver.KindInvalidOutput, Message: "ok must be boolean", Reply: driver.Reply{Text: `{"ok":1}`}},
	},
	"a hook blocks the prompt": {
		Take: standin.Prints(`{"type":"result","subtype":"success","num_turns":0,"result":"Blocked by hook"}`, 0),
		Want: standin.Outcome{Kind: driver.KindNonZeroExit, Message: "Blocked by hook"},
	},
	"a crash after the result": {
		Take: standin.Prints(done, 134),
		Want: standin.Outcome{Reply: driver.Reply{Text: "Done."}},
	},
	"too old to be safe": {
		Take: standin.Complains("error: unknown option '--tools=Read,Glob,Grep'", 1),
		Want: standin.Outcome{Kind: driver.KindNonZeroExit, Message: "claude update"},
	},
}

func TestStreams(t *testing.T) { standin.Check(t, New, driver.Config{}, streams) }
func FuzzStream(f *testing.F)  { standin.Fuzz(f, product, streams) }

func TestCommandLine(t *testing.T) {
	t.Setenv("CLAUDECODE", "1")
	cfg, starts := standin.Replay(t, driver.Config{Args: []string{"--effort", "low"}, Model: "opus"},
		standin.Prints(`{"type":"result","result":"see the tool","structured_output":{"value":3}}`, 0))
	standin.Ask(t, New, cfg, driver.Request{Prompt: "/cost", Schema: json.RawMessage(`{"type":"integer"}`)}).
		Want(t, standin.Outcome{Reply: driver.Reply{Text: "3"}})
	start := starts()[0]
	for _, want := range []string{" --tools=Read,Glob,Grep ", " --safe-mode ", ` --json-schema {"type":"object",`, " --model opus --effort low "} {
		if !strings.Contains(start.Line(), want) {
			t.Errorf("no %q in %q", want, start.Line())
		}
	}
	if start.Stdin != "Message:\n/cost" || slices.Contains(start.Env, "CLAUDECODE=1") || !slices.Contains(start.Env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1") {
		t.Errorf("got %q, or the wrong environment", start.Stdin)
	}
}

func TestOlderRelease(t *testing.T) {
	cfg, starts := standin.Replay(t, driver.Config{},
		standin.Complains("error: unknown option '--safe-mode'", 1), standin.Complains("error: unknown option '--json-schema'", 1),
		standin.Prints(done, 0))
	standin.Ask(t, New, cfg, driver.Request{Prompt: "Hello?", Schema: json.RawMessage(`{"type":"object"}`)}).
		Want(t, standin.Outcome{Reply: driver.Reply{Text: "Done."}})
	if line := starts()[2].Line(); strings.Contains(line, "safe-mode") || strings.Contains(line, "schema") || !strings.Contains(line, "disableAllHooks") {
		t.Errorf("the last try was %q", line)
	}
}

func TestThread(t *testing.T) {
	const id = "01234567-89ab-cdef-0123-456789abcdef"
	kept := standin.Prints(`{"type":"result","result":"Done.","session_id":"next","total_cost_usd":3,"usage":{},`+
		`"model_usage_since_last_result":{"a":{"costUSD":0.25},"b":{"costUSD":0.5}}}`, 0)
	failed := `{"type":"result","is_error":true,"errors":["No conversation found"]}`
	req := driver.Request{Prompt: "Quoted.", Thread: &driver.Thread{From: id, Prompt: "Next."}}
	for name, c := range map[string]struct {
		takes []standin.Take
		// prompt is that of the last start, and conversation that of the reply.
		prompt, conversation string
	}{
		"a fork":                         {[]standin.Take{kept}, "Next.", "next"},
		"a lost conversation":            {[]standin.Take{standin.Prints(failed, 1), kept}, "Quoted.", "next"},
		"a release that cannot fork":     {[]standin.Take{standin.Complains("error: unknown option '--fork-session'", 1), kept}, "Quoted.", "next"},
		"a failure after a paid message": {[]standin.Take{standin.Prints(`{"type":"assistant"}`+"\n"+failed, 1)}, "Next.", ""},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, starts := standin.Replay(t, driver.Config{}, c.takes...)
			reply := standin.Ask(t, New, cfg, req).Reply
			last := starts()[len(starts())-1]
			if last.Stdin != c.prompt || reply.Conversation != c.conversation || strings.Contains(last.Line(), id) != (c.prompt == "Next.") {
				t.Errorf("got %+v from %q with %q", reply, last.Stdin, last.Args)
			}
			standin.WantParts(t, starts()[0].Line(), " --resume "+id+" --fork-session ", "!--no-session-persistence")
			if name == "a fork" && *reply.Usage.CostUSD != 0.75 {
				t.Errorf("it cost %v", *reply.Usage.CostUSD)
			}
		})
	}
}
