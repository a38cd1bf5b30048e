//go:build e2e

// Package modelserver is a scripted model on loopback for the real agent CLIs to talk to.
// It speaks Anthropic's Messages, OpenAI's Responses and chat completions, and Gemini's API.
package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Protocol is a vendor's API. Each CLI uses its own, so it also tells who is calling.
type Protocol string

// The protocols, named after the CLI that uses each. The openai driver speaks as OpenCode does.
const (
	Claude   Protocol = "claude"
	Codex    Protocol = "codex"
	OpenCode Protocol = "opencode"
	Gemini   Protocol = "gemini"
)

// A Request is one call to the model.
type Request struct {
	Protocol Protocol
	Model    string
	// Prompt is all the text of the user's messages, with what the CLI added to them.
	Prompt string
	// ToolResult is the outcome of the last tool call. It is not nil when that call is what the request follows.
	ToolResult *string
	// Tools are the names of the tools on offer.
	Tools []string
	// Schema is the native structured output that the CLI asks for, or nil.
	Schema json.RawMessage
	Header http.Header
	Body   []byte
}

// A Reply is what the model does: fail, or write Text and then call Tool.
type Reply struct {
	// Text is streamed a word at a time. For a Request with a Schema it is the JSON value,
	// and the server delivers it in the vendor's way.
	Text string
	Tool *ToolCall
	Fail Failure
	// Stop is why the model stops short. It is empty for a reply that is finished.
	Stop Stop
	// Hold, when not nil, delays all but the first word until it is closed or the client leaves.
	Hold <-chan struct{}
}

// A Stop is a reason for a reply to end early. Any other than these is passed on as it is.
type Stop string

// The reasons that each protocol has a word for.
const (
	Length Stop = "length"
	Filter Stop = "filter"
)

func (s Stop) or(finished, length, filter string) string {
	return cmp.Or(map[Stop]string{"": finished, Length: length, Filter: filter}[s], string(s))
}

// A ToolCall asks the CLI to run one of its tools.
type ToolCall struct {
	Name  string
	Input any
	// Namespace is the group in which Codex offers the tool, if any.
	Namespace string
}

// A Script decides each reply. It is called for one request at a time.
type Script func(Request) Reply

// Say is the script that always answers text.
func Say(text string) Script { return func(Request) Reply { return Reply{Text: text} } }

// Fail is the script that always fails.
func Fail(f Failure) Script { return func(Request) Reply { return Reply{Fail: f} } }

// Use is the script that calls a tool, and then quotes its result.
func Use(tool string, input any) Script {
	return func(r Request) Reply {
		if r.ToolResult != nil {
			return Reply{Text: "Scripted: the tool said " + *r.ToolResult}
		}
		return Reply{Tool: &ToolCall{Name: tool, Input: input}}
	}
}

// Every reply reports this usage. The input includes the cached tokens.
const (
	InputTokens  = 150
	CachedTokens = 30
	OutputTokens = 9
	// ThinkingTokens are among the OutputTokens. Gemini counts them apart.
	ThinkingTokens = 5
)

// A Server is a running model server.
type Server struct {
	// URL has no path: OpenAI's clients want "/v1" after it.
	URL string

	mu       sync.Mutex
	script   Script
	requests []Request
}

// Start starts a server that stops with the test.
func Start(t testing.TB, script Script) *Server {
	s := &Server{script: script}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// SetScript replaces the script.
func (s *Server) SetScript(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Requests returns the calls so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) answer(r Request) (reply Reply, number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	return s.script(r), len(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	request, known := parse(r.URL.Path, body)
	if err != nil || !known {
		http.NotFound(w, r)
		return
	}
	request.Header = r.Header
	reply, number := s.answer(request)
	if reply.Fail != "" {
		reply.Fail.write(w, request)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	out := &stream{w: w, gone: r.Context().Done(), id: fmt.Sprintf("%s%d", strings.TrimPrefix(r.Host, "127.0.0.1:"), number), model: request.Model, Reply: reply}
	switch request.Protocol {
	case Claude:
		if request.Schema != nil && json.Valid([]byte(reply.Text)) {
			out.Text, out.Tool = "", &ToolCall{Name: structuredOutputTool, Input: json.RawMessage(reply.Text)}
		}
		out.anthropic()
	case Codex:
		out.responses()
	case OpenCode:
		out.chat()
	case Gemini:
		out.gemini()
	}
}
