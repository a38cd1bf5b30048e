package ollama

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/standin"
	"palabre/engine/text"
)

func TestAddress(t *testing.T) {
	for raw, want := range map[string]string{
		" ": DefaultAddress, ":1234": "http://127.0.0.1:1234", "box": "http://box:11434", ` "box:1" `: "http://box:1", "0.0.0.0": "http://127.0.0.1:11434",
		"[::]:80": "http://[::1]:80", "https://box/ollama//": "https://box/ollama", "box:1/v": "http://box:1/v", "http://[::1]": "http://[::1]",
		"ftp://box": "", "http://me:secret@box": "", "box?x=secret": "", "box#x": "", "box:99999": "", "http://": "", "a b": "",
	} {
		if got, err := Address(raw); got != want || (err != nil) != (want == "") || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%q: got %q, %v", raw, got, err)
		}
	}
}

// A server answers each path with its next response, and repeats the last. "500 text" sets a status.
type server struct {
	mu        sync.Mutex
	responses map[string][]string
	requests  []string
	onChat    func(body string)
}

const hello = `{"model":"tiny:1b","message":{"content":"Hello."},"done":true,"prompt_eval_count":5,"eval_count":2}`

var helloReply = driver.Reply{Text: "Hello.", Model: "tiny:1b", Usage: &driver.Usage{InputTokens: 5, OutputTokens: 2}}

func start(t *testing.T, responses map[string][]string) (*server, driver.Config) {
	s := &server{responses: map[string][]string{
		"tags": {`{"models":[{"name":"tiny:1b"},{"model":"big:latest"}]}`}, "ps": {`{}`}, "generate": {`{}`}, "chat": {hello},
		"show": {`{"model_info":{"general.architecture":"x","x.context_length":20000}}`},
	}}
	maps.Copy(s.responses, responses)
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	return s, driver.Config{Name: "local", BaseURL: listener.URL, Model: "tiny:1b"}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimPrefix(r.URL.Path, "/api/")
	body, _ := io.ReadAll(r.Body)
	if path == "chat" && s.onChat != nil {
		s.onChat(string(body))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, path+" "+strings.TrimSpace(string(body)))
	list := s.responses[path]
	if len(list) == 0 {
		http.NotFound(w, r)
		return
	}
	s.responses[path] = list[min(1, len(list)-1):]
	var status int
	_, _ = fmt.Sscanf(list[0], "%d", &status)
	w.WriteHeader(cmp.Or(status, http.StatusOK))
	fmt.Fprint(w, strings.TrimLeft(list[0], "0123456789 "))
}

func (s *server) sent(path string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r string) bool { return !strings.HasPrefix(r, path+" ") })
}

func TestChatRequest(t *testing.T) {
	s, cfg := start(t, map[string][]string{"ps": {`{"models":[{"name":"tiny:1b"},{"name":"big:latest"}]}`}})
	cfg.SystemPrompt, cfg.KeepAlive, cfg.Temperature = "Be brief.", json.RawMessage(`"5m"`), new(0.0)
	standin.Ask(t, New, cfg, driver.Request{Prompt: "Hello?", Schema: json.RawMessage(`{"type":"string"}`)}).
		Want(t, standin.Outcome{Progress: "Hello.", Reply: helloReply})
	want := []string{
		`generate {"model":"big:latest","keep_alive":0}`,
		`chat {"model":"tiny:1b","stream":true,"keep_alive":"5m","messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Hello?"}],` +
			`"format":{"type":"string"},"truncate":false,"options":{"temperature":0}}`,
	}
	if got := slices.Concat(s.sent("generate"), s.sent("chat")); !slices.Equal(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestWindow(t *testing.T) {
	const overflow = `400 {"error":"the input length exceeds the context length"}`
	for name, c := range map[string]struct {
		bytes     int
		env       string
		responses map[string][]string
		window    int
		warned    bool
	}{
		"grows with the prompt":      {bytes: 30_000, window: 16384},
		"stops at the model's limit": {bytes: 90_000, window: 20000, warned: true},
		"is left alone":              {},
		"keeps the model's own":      {bytes: 90_000, responses: map[string][]string{"show": {`{"parameters":"stop x\nnum_ctx    50000"}`}}},
		"keeps the server's":         {bytes: 30_000, env: "OLLAMA_CONTEXT_LENGTH=18000"},
		"keeps a loaded one":         {bytes: 30_000, responses: map[string][]string{"ps": {`{"models":[{"name":"tiny:1b","context_length":19000}]}`}}, window: 19000},
		"without /api/show":          {bytes: 90_000, responses: map[string][]string{"show": nil}, window: 32768},
		"after a low guess":          {responses: map[string][]string{"chat": {overflow, hello}}, window: 8192},
		"with no room left":          {responses: map[string][]string{"chat": {overflow, overflow, overflow, overflow, hello}}, window: 20000, warned: true},
		"on a server that just cuts": {responses: map[string][]string{"chat": {strings.Replace(hello, ":5,", ":4096,", 1)}}, warned: true},
	} {
		s, cfg := start(t, c.responses)
		cfg.Env = []string{cmp.Or(c.env, "OLLAMA_CONTEXT_LENGTH=")}
		got := standin.Ask(t, New, cfg, driver.Request{Prompt: strings.Repeat("x", c.bytes)})
		chats, options := s.sent("chat"), `"options":{}`
		if c.window > 0 {
			options = fmt.Sprintf(`"options":{"num_ctx":%d}`, c.window)
		}
		if got.Reply.Text != "Hello." || !strings.Contains(chats[len(chats)-1], options) ||
			strings.Contains(got.Progress, "{local may see only") != c.warned {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestResponses(t *testing.T) {
	const none, tiny = `{"models":[]}`, `{"models":[{"name":"tiny:1b"}]}`
	for name, c := range map[string]struct {
		responses map[string][]string
		want      standin.Outcome
	}{
		"a download": {
			map[string][]string{"tags": {none, tiny}, "pull": {`{"status":"x"}` + "\n" + `{"total":4,"completed":1}` + "\n" + `{"total":4,"completed":1}`}},
			standin.Outcome{Progress: "[Downloading tiny:1b][Downloading tiny:1b: 25%]Hello.", Reply: helloReply},
		},
		"a failed download": {
			map[string][]string{"tags": {none}, "pull": {`{"error":"no manifest"}`}},
			standin.Outcome{Progress: "[Downloading tiny:1b]", Kind: driver.KindModelPullFailed, Message: "no manifest"},
		},
		"a download that brings nothing": {
			map[string][]string{"tags": {none}, "pull": {`{}`}},
			standin.Outcome{Progress: "[Downloading tiny:1b]", Kind: driver.KindModelPullFailed, Message: "still not listed"},
		},
		"a model that went": {
			map[string][]string{"chat": {`404 {"error":"model 'tiny:1b' not found"}`}}, standin.Outcome{Kind: driver.KindModelUnavailable},
		},
		"an error after the headers": {
			map[string][]string{"chat": {`{"error":"out of memory"}`}}, standin.Outcome{Kind: driver.KindHTTPError, Message: "out of memory"},
		},
		"another kind of server": {
			map[string][]string{"tags": {`<html>`}}, standin.Outcome{Kind: driver.KindHTTPError, Message: "not Ollama's JSON"},
		},
		"a failed unload": {
			map[string][]string{"ps": {`{"models":[{"name":"big"}]}`}, "generate": {`500 busy`}},
			standin.Outcome{Kind: driver.KindHTTPError, Message: "unloadOtherModels"},
		},
		"no reply while there is a schema": {
			map[string][]string{"chat": {`{"message":{"content":""},"done":true,"eval_count":1}`, hello}},
			standin.Outcome{Progress: "Hello.", Reply: driver.Reply{Text: "Hello.", Model: "tiny:1b", Usage: &driver.Usage{InputTokens: 5, OutputTokens: 3}}},
		},
		"a refused schema": {
			map[string][]string{"chat": {`500 {"error":"invalid JSON schema in format"}`, hello}}, standin.Outcome{Progress: "Hello.", Reply: helloReply},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, cfg := start(t, c.responses)
			cfg.AutoPullModel = true
			standin.Ask(t, New, cfg, driver.Request{Prompt: "Hello?", Schema: json.RawMessage(`{}`)}).Want(t, c.want)
		})
	}
}

func TestSideBySideCallsKeepTheirModels(t *testing.T) {
	s, cfg := start(t, map[string][]string{"ps": {`{}`, `{"models":[{"name":"big:latest"}]}`}})
	second, _ := New(cfg)
	s.onChat = func(body string) {
		if strings.Contains(body, `"big"`) {
			if _, err := second.Ask(t.Context(), driver.Request{}); err != nil {
				t.Error(err)
			}
		}
	}
	standin.Ask(t, New, cfg, driver.Request{Model: "big"})
	if len(s.sent("chat")) != 2 || len(s.sent("generate")) != 0 {
		t.Errorf("got %q", s.requests)
	}
}

func TestCheckAndModels(t *testing.T) {
	_, cfg := start(t, nil)
	check := func(model string) *driver.Error {
		d, _ := New(cfg)
		failed, _ := errors.AsType[*driver.Error](d.(driver.Checker).Check(t.Context(), model))
		return failed
	}
	installed, err := Models(t.Context(), cfg.BaseURL)
	if !slices.Equal(installed, []string{"big:latest", "tiny:1b"}) || err != nil {
		t.Errorf("got %q, %v", installed, err)
	}
	if failed := check("tiny:2b"); failed == nil || failed.Kind != driver.KindModelUnavailable ||
		!slices.Equal(failed.Details.AvailableModels, installed) || !strings.Contains(failed.Message, `did you mean "tiny:1b"`) {
		t.Errorf("a missing model: got %#v", failed)
	}
	cfg.AutoPullModel = true
	if check("tiny:2b") != nil {
		t.Error("a model that may be pulled was refused")
	}
	gone := httptest.NewServer(nil)
	gone.Close()
	for _, validate := range []bool{true, false} {
		cfg.BaseURL, cfg.ValidateModel = gone.URL, &validate
		if failed := check(""); failed == nil || !strings.Contains(failed.Message, "ollama serve") {
			t.Errorf("no server: got %v", failed)
		}
	}
}

func TestKeyGoesWithEveryRequest(t *testing.T) {
	const key = "made-up-key-123"
	s, cfg := start(t, nil)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if given := r.Header.Get("Authorization"); given != "Bearer "+key {
			http.Error(w, "wrong: "+given, http.StatusUnauthorized)
			return
		}
		s.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	cfg.BaseURL, cfg.APIKeyEnv, cfg.Env = proxy.URL, "THE_KEY", []string{"THE_KEY=" + key}
	standin.Ask(t, New, cfg, driver.Request{}).Want(t, standin.Outcome{Progress: "Hello.", Reply: helloReply})
	if _, err := List(t.Context(), cfg); err != nil {
		t.Error(err)
	}
	cfg.Env = []string{"THE_KEY=another-made-up-key"}
	standin.Ask(t, New, cfg, driver.Request{}).Want(t, standin.Outcome{Kind: driver.KindAuthFailed, Message: "Bearer [key]; put a valid key in THE_KEY"})
}

func TestLocalChatModels(t *testing.T) {
	s, cfg := start(t, map[string][]string{"ps": {`{"models":[{"name":"qwen3:8b"}]}`}, "tags": {`{"models":[
		{"name":"deepseek-v3.1:671b-cloud"}, {"name":"alias","remote_host":"https://example.com","capabilities":["completion"]},
		{"name":"all-minilm"}, {"name":"e5","details":{"family":"bert"}}, {"name":"vectors","capabilities":["embedding"]},
		{"name":"qwen3:8b","capabilities":["completion","tools"]}, {"name":"old"}]}`}})
	models, err := List(t.Context(), cfg)
	local := slices.DeleteFunc(models, func(m Model) bool { return !m.LocalChat })
	if !slices.Equal(local, []Model{{"old", true}, {"qwen3:8b", true}}) {
		t.Errorf("got %v, %v", local, err)
	}
	for _, remote := range []string{"deepseek-v3.1:671b-cloud", "alias"} {
		standin.Ask(t, New, cfg, driver.Request{Model: remote})
		if len(s.sent("generate")) > 0 {
			t.Errorf("a local model was unloaded for %s", remote)
		}
	}
}

func FuzzStream(f *testing.F) {
	for _, seed := range []string{hello, `{"message":{"content":"He\u001b[2J"},"done":false}` + "\n" + `{"error":"gone"}`, `{"message":{"thinking":"Hm"},"done":true,"done_reason":"length"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		_, cfg := start(t, map[string][]string{"chat": {"200 " + body}})
		got := standin.Ask(t, New, cfg, driver.Request{Prompt: "Hello?"})
		if got.Progress != text.Clean(got.Progress) || got.Kind == "" && strings.TrimSpace(got.Reply.Text) == "" {
			t.Errorf("got %+v", got)
		}
	})
}
