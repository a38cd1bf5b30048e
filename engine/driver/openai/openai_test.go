package openai

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/standin"
	"palabre/engine/text"
)

const key = "made-up-key-123"

func serve(t *testing.T, handler http.HandlerFunc) driver.Config {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return driver.Config{Name: "remote", BaseURL: server.URL + "/v1/", Model: "m", APIKeyEnv: "THE_KEY", Env: []string{"THE_KEY=" + key + "\n"}}
}

var responses = map[string]struct {
	status int
	body   string
	want   standin.Outcome
}{
	"a stream": {200, `: waiting

data: {"model":"m-1","choices":[{"delta":{"content":"Ye"}}]}

data:{"choices":[{"delta":{"content":"s."},"finish_reason":"length"}]}

data: {"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":8,"prompt_tokens_details":{"cached_tokens":4},"cost":0.5}}
`, standin.Outcome{Progress: "Yes.", Reply: driver.Reply{
		Text: "Yes.", Cut: "length limit", Model: "m-1", Usage: &driver.Usage{InputTokens: 7, CachedTokens: 4, OutputTokens: 8, CostUSD: new(0.5)},
	}}},
	"no stream": {200, "{\n\"choices\":[{\"message\":{\"content\":\"Yes, m\"}}]\n}", standin.Outcome{Progress: "Yes, m", Reply: driver.Reply{Text: "Yes, m"}}},
	"the key in a reply": {200, `data: {"choices":[{"delta":{"content":"It is made-up"}}]}
data: {"choices":[{"delta":{"content":"-key-123."}}]}
data: [DONE]`, standin.Outcome{Progress: "It is [key].", Reply: driver.Reply{Text: "It is [key]."}}},
	"the key in an error": {401, `{"error":{"message":"Wrong key ` + key + `"}}`, standin.Outcome{Kind: driver.KindAuthFailed, Message: "Wrong key [key]; put a valid key in THE_KEY"}},
	"a limit":             {429, `slow down`, standin.Outcome{Kind: driver.KindUsageLimit, RetryAfter: driver.RetryAfter{Seconds: 90}}},
	"a late error":        {200, `data: {"error":{"code":402,"message":"Pay"}}`, standin.Outcome{Kind: driver.KindUsageLimit, Message: "Pay"}},
	"an unknown model":    {404, `{"error":{"message":"no model m"}}`, standin.Outcome{Kind: driver.KindUnsupportedModel}},
	"content in parts, and a cost that is an object": {200, `data: {"choices":[{"delta":{"content":[{"type":"thinking","thinking":[{"text":"Hmm."}]}]}}]}
data: ping
data: {"choices":[{"delta":{"content":[{"type":"text","text":"Yes."}]},"finish_reason":"stop"}],"model":7,"usage":{"prompt_tokens":1.0,"completion_tokens":2,"total_tokens":9,"cost":{"total_cost":0.5}}}`,
		standin.Outcome{Progress: "[Thinking]Yes.", Reply: driver.Reply{Text: "Yes.", Usage: &driver.Usage{InputTokens: 1, OutputTokens: 8, CostUSD: new(0.5)}}}},
	"the text so far beside each delta": {200, `data: {"choices":[{"delta":{"content":"Ye"},"message":{"content":"Ye"}}],"error":null}
data: {"choices":[{"delta":{"content":"s."},"message":{"content":"Yes."}}]}
data: {"choices":[{"delta":{},"message":{"content":"Yes."},"finish_reason":"eos"}]}`, standin.Outcome{Progress: "Yes.", Reply: driver.Reply{Text: "Yes."}}},
	"a server that runs out": {200, `data: {"choices":[{"delta":{"content":"Ye"},"finish_reason":"insufficient_system_resource"}]}
data: {"choices":[{"finish_reason":"stop"}]}`, standin.Outcome{Progress: "Ye", Reply: driver.Reply{Text: "Ye", Cut: "insufficient_system_resource"}}},
	"a refusal": {200, `{"choices":[{"message":{"content":null,"refusal":"No."},"finish_reason":"stop"}]}`,
		standin.Outcome{Progress: "No.", Kind: driver.KindRefused, Reply: driver.Reply{Text: "No.", Cut: "refusal"}}},
	"an error inside the choice": {200, `data: {"choices":[{"delta":{"content":"Ye"},"finish_reason":"error","error":{"code":503,"message":"Gone"}}]}`,
		standin.Outcome{Progress: "Ye", Kind: driver.KindHTTPError, Message: "Gone"}},
	"plain JSON after the events": {200, `data: {"choices":[{"delta":{"content":"Ye"}}]}
{"error":"Broke"}
data: [DONE]`, standin.Outcome{Progress: "Ye", Kind: driver.KindHTTPError, Message: "Broke"}},
	"a router's cause": {400, `{"error":{"message":"Provider failed","metadata":{"raw":"{\"error\":{\"message\":\"Too long for the context\"}}"}}}`,
		standin.Outcome{Kind: driver.KindHTTPError, Message: "Provider failed: Too long for the context"}},
	"a wrong address": {404, ``, standin.Outcome{Kind: driver.KindHTTPError, Message: "/v1"}},
	"a web page":      {200, `<html>`, standin.Outcome{Kind: driver.KindHTTPError, Message: "not a chat completion"}},
}

func TestResponses(t *testing.T) {
	for name, c := range responses {
		t.Run(name, func(t *testing.T) {
			cfg := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer "+key {
					t.Errorf("got %s with %v", r.URL, r.Header)
				}
				w.Header().Set("Retry-After", "90")
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			})
			standin.Ask(t, New, cfg, driver.Request{Prompt: "Hello?"}).Want(t, c.want)
		})
	}
}

func FuzzStream(f *testing.F) {
	for _, c := range responses {
		f.Add(c.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		var shown strings.Builder
		c := call.New(driver.Config{APIKeyEnv: "THE_KEY", Env: []string{"THE_KEY=" + key}}, driver.Request{OnProgress: func(p driver.Progress) { shown.WriteString(p.Text) }})
		if err := c.LoadKey(); err != nil {
			t.Fatal(err)
		}
		r := newReader(c)
		_, _ = io.WriteString(r, body)
		reply, _ := r.finish(nil)
		if s := shown.String(); s != text.Clean(s) || strings.Contains(reply.Text, key) {
			t.Errorf("showed %q and replied %q", s, reply.Text)
		}
	})
}

func TestStructuredOutput(t *testing.T) {
	for _, supported := range []bool{true, false} {
		cfg := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			switch asked := strings.Contains(string(body), `"strict":true,"schema":{"type":"object"`); {
			case asked && supported:
				fmt.Fprint(w, `{"choices":[{"message":{"content":"<think>Hmm.</think>{\"value\":3}"}}]}`)
			case asked:
				http.Error(w, "response_format is unknown here", http.StatusBadRequest)
			case !supported:
				fmt.Fprint(w, `{"choices":[{"message":{"content":"3"}}]}`)
			}
		})
		if got := standin.Ask(t, New, cfg, driver.Request{Schema: json.RawMessage(`{"type":"integer"}`)}); got.Reply.Text != "3" {
			t.Errorf("supported %v: got %+v", supported, got)
		}
	}
}

func TestWhatWeAddIsDropped(t *testing.T) {
	for name, c := range map[string]struct {
		refused, words string
		status         int
		// want is the extras of each request, by their initials: format, options, system, "t" for stream.
		want string
	}{
		"stream_options": {"stream_options", `{"detail":[{"loc":["body","stream_options"],"msg":"Extra inputs"}]}`, 422, "fost fst"},
		"a router's raw": {"response_format", `{"error":{"message":"Failed","metadata":{"raw":"no json_schema here"}}}`, 400, "fost ost"},
		"no cause named": {"stream_options", `bad request`, 400, "fost ost st"},
		"a system role":  {`"system"`, `{"error":"System role not supported"}`, 400, "fost fot"},
		"streaming":      {`"stream"`, `{"error":{"message":"You must be verified to stream"}}`, 400, "fost fs"},
		"an empty reply": {"response_format", `{"choices":[{"message":{"content":""}}]}`, 200, "fost ost"},
		"the user's own": {"temperature", `{"error":"Unsupported temperature"}`, 400, "fost"},
		"a server fault": {"model", `oops`, 500, "fost"},
		"a spent quota":  {"model", `{"error":{"message":"Later","code":"insufficient_quota"}}`, 429, "fost"},
	} {
		var sent []string
		cfg := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			extras := ""
			for i, word := range []string{"response_format", "stream_options", `"system"`, `"stream"`} {
				if strings.Contains(string(body), word) {
					extras += "fost"[i : i+1]
				}
			}
			sent = append(sent, extras)
			if !strings.Contains(string(body), c.refused) {
				fmt.Fprint(w, `{"choices":[{"message":{"content":"{}"}}]}`)
				return
			}
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.words)
		})
		cfg.Temperature = new(1.0)
		got := standin.Ask(t, New, cfg, driver.Request{Schema: json.RawMessage(`{"type":"object","properties":{"a":{"type":"string"}}}`)})
		if strings.Join(sent, " ") != c.want || (got.Reply.Text == "{}") != (len(sent) > 1) {
			t.Errorf("%s: sent %q, and got %+v", name, sent, got)
		}
	}
}

func TestMistakesAreFoundBeforeTheCall(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	for want, cfg := range map[string]driver.Config{
		"needs a baseUrl":    {},
		"no credentials":     {BaseURL: "http://me:" + key + "@127.0.0.1"},
		"not the key itself": {BaseURL: gone.URL, APIKeyEnv: key},
		"has no model":       {BaseURL: gone.URL},
		"variable UNSET_KEY": {BaseURL: gone.URL, Model: "m", APIKeyEnv: "UNSET_KEY"},
		"start the server":   {BaseURL: gone.URL, Model: "m"},
	} {
		d, err := New(cfg)
		if err == nil {
			err = d.(driver.Checker).Check(t.Context(), "")
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
