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
`, standin.Outcome{Progress: "Yes.{remote reached its length limit, so its reply is cut short}", Reply: driver.Reply{
		Text: "Yes.", Model: "m-1", Usage: &driver.Usage{InputTokens: 7, CachedTokens: 4, OutputTokens: 8, CostUSD: new(0.5)},
	}}},
	"no stream": {200, "{\n\"choices\":[{\"message\":{\"content\":\"Yes, m\"}}]\n}", standin.Outcome{Progress: "Yes, m", Reply: driver.Reply{Text: "Yes, m"}}},
	"the key in a reply": {200, `data: {"choices":[{"delta":{"content":"It is made-up"}}]}
data: {"choices":[{"delta":{"content":"-key-123."}}]}
data: [DONE]`, standin.Outcome{Progress: "It is [key].", Reply: driver.Reply{Text: "It is [key]."}}},
	"the key in an error": {401, `{"error":{"message":"Wrong key ` + key + `"}}`, standin.Outcome{Kind: driver.KindAuthFailed, Message: "Wrong key [key]; put a valid key in THE_KEY"}},
	"a limit":             {429, `slow down`, standin.Outcome{Kind: driver.KindUsageLimit, RetryAfter: driver.RetryAfter{Seconds: 90}}},
	"a late error":        {200, `data: {"error":{"code":402,"message":"Pay"}}`, standin.Outcome{Kind: driver.KindUsageLimit, Message: "Pay"}},
	"an unknown model":    {404, `{"error":{"message":"no model m"}}`, standin.Outcome{Kind: driver.KindUnsupportedModel}},
	"a wrong address":     {404, ``, standin.Outcome{Kind: driver.KindHTTPError, Message: "/v1"}},
	"a web page":          {200, `<html>`, standin.Outcome{Kind: driver.KindHTTPError, Message: "not a chat completion"}},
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
		r := newReader(call.New(driver.Config{}, driver.Request{OnProgress: func(p driver.Progress) { shown.WriteString(p.Text) }}), key)
		_, _ = io.WriteString(r, body)
		reply, _ := r.finish()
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
				fmt.Fprint(w, `{"choices":[{"message":{"content":"{\"value\":3}"}}]}`)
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
