// Package openai drives any server that offers OpenAI's chat completions, such as LM Studio, vLLM, llama.cpp or OpenRouter.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/shape"
	"palabre/engine/internal/fault"
)

const unreachable = "start the server, or correct the agent's baseUrl"

// New makes the driver of type "openai".
func New(cfg driver.Config) (driver.Driver, error) {
	// Neither value is quoted back, since a key may have been put there.
	base, err := url.Parse(cfg.BaseURL)
	isHTTP := err == nil && (base.Scheme == "http" || base.Scheme == "https") && base.Host != ""
	if !isHTTP || strings.ContainsAny(cfg.BaseURL, "?#") || base.User != nil {
		return nil, fmt.Errorf("agent %q needs a baseUrl like http://localhost:1234/v1, with no credentials or query; a key goes in the variable that apiKeyEnv names", cfg.Name)
	}
	if err := call.CheckKeyName(cfg); err != nil {
		return nil, err
	}
	cfg.BaseURL = strings.TrimRight(cfg.BaseURL, "/")
	return agent{cfg}, nil
}

type agent struct{ cfg driver.Config }

// A session is the requests that one call makes.
type session struct {
	*call.Call
	shape shape.Shape
	// These extras are added to a request until the server refuses them.
	schema, usage, system, stream bool
}

func (a agent) begin(req driver.Request) (*session, error) {
	s := &session{Call: call.New(a.cfg, req), shape: shape.Strict(req.Schema), usage: true, system: a.cfg.SystemPrompt == "", stream: true}
	s.schema = s.shape.Schema != nil
	if s.Model == "" {
		return s, s.Fail(driver.KindModelUnavailable, driver.Details{}, "has no model; set its model to one that %s/models lists", a.cfg.BaseURL)
	}
	return s, s.LoadKey()
}

// Check lists the models, which is free. Not every server can list them, so it fails only when the server cannot be reached.
func (a agent) Check(ctx context.Context, model string) error {
	s, err := a.begin(driver.Request{Model: model})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	err = s.Send(ctx, call.Exchange{URL: a.cfg.BaseURL + "/models", Into: io.Discard}, unreachable)
	if failed, ok := errors.AsType[*driver.Error](err); ok && failed.Kind == driver.KindHTTPError {
		return failed
	}
	return nil
}

func (a agent) Ask(ctx context.Context, req driver.Request) (driver.Reply, error) {
	s, err := a.begin(req)
	if err != nil {
		return driver.Reply{}, err
	}
	ctx, cancel := s.Limit(ctx)
	defer cancel()
	reply, err := s.Resend(ctx, func() (driver.Reply, error) { return s.complete(ctx) },
		call.Extra{On: &s.schema, Words: call.SchemaWords, Suspect: true, Silences: true},
		call.Extra{On: &s.usage, Words: []string{"stream_options", "include_usage"}, Suspect: true},
		call.Extra{On: &s.system, Words: call.SystemWords},
		call.Extra{On: &s.stream, Words: []string{"to stream", "streaming", "'stream'", `"stream"`}},
	)
	if status, ok := errors.AsType[*call.StatusError](err); ok {
		err = s.failure(status)
	}
	return reply, err
}

type request struct {
	Model          string          `json:"model"`
	Messages       []call.Message  `json:"messages"`
	Temperature    *float64        `json:"temperature,omitempty"`
	Stream         bool            `json:"stream,omitempty"`
	StreamOptions  json.RawMessage `json:"stream_options,omitempty"`
	ResponseFormat json.RawMessage `json:"response_format,omitempty"`
}

func (s *session) complete(ctx context.Context) (driver.Reply, error) {
	body := request{Model: s.Model, Messages: s.Messages(s.system), Temperature: s.Config.Temperature, Stream: s.stream}
	if s.stream && s.usage {
		body.StreamOptions = json.RawMessage(`{"include_usage":true}`)
	}
	if s.schema {
		body.ResponseFormat = fmt.Appendf(nil, `{"type":"json_schema","json_schema":{"name":"reply","strict":true,"schema":%s}}`, s.shape.Schema)
	}
	r := newReader(s.Call)
	reply, err := r.finish(s.Send(ctx, call.Exchange{URL: s.Config.BaseURL + "/chat/completions", Body: body, Into: r}, unreachable))
	if s.schema {
		reply.Text = s.shape.Restore(reply.Text)
	}
	return reply, err
}

func (s *session) failure(status *call.StatusError) error {
	words := s.Hide(status.Error())
	details := driver.Details{Status: status.Status}
	cause := call.Refusal{Kind: fault.OfStatus(status.Status), Words: words, RetryAfter: status.RetryAfter}
	if status.Status == http.StatusNotFound && strings.Contains(strings.ToLower(words), "model") {
		cause.Kind = driver.KindUnsupportedModel
	}
	signIn := "put a valid key in " + cmp.Or(s.Config.APIKeyEnv, "an environment variable, and name it in the agent's apiKeyEnv")
	if err := s.Explain(cause, details, signIn); err != nil {
		return err
	}
	hint := "try again, or see the server's log"
	if status.Status == http.StatusNotFound {
		hint = "check the agent's baseUrl, which usually ends in /v1"
	}
	return s.Fail(driver.KindHTTPError, details, "got an error from %s (HTTP %d): %s; %s", s.Config.BaseURL, status.Status, fault.Quote(words), hint)
}
