package ollama

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/awake"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/lines"
)

const (
	fetchTimeout = 120 * time.Second
	checkTimeout = 5 * time.Second
	unreachable  = "start Ollama with `ollama serve`, or correct the address"
)

// A session is the requests that one call makes.
type session struct{ *call.Call }

// withShortTimeout sets the timeout of a request that a working server answers at once.
func (s session) withShortTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return awake.WithTimeoutCause(ctx, limit, s.Fail(driver.KindTimeout, driver.Details{TimeoutMs: limit.Milliseconds()},
		"got no answer from %s in %s; %s", s.Config.BaseURL, limit, unreachable))
}

// fetch makes a request whose answer is one JSON object.
func (s session) fetch(ctx context.Context, path string, body, answer any) error {
	ctx, cancel := s.LimitTo(ctx, cmp.Or(call.Milliseconds(s.Config.TimeoutMs), fetchTimeout), call.RaiseTimeout)
	defer cancel()
	var data bytes.Buffer
	_, err := s.Resend(ctx, func() (driver.Reply, error) {
		return driver.Reply{}, s.Send(ctx, call.Exchange{URL: s.Config.BaseURL + path, Body: body, Into: &data}, unreachable)
	})
	if err == nil {
		err = decode(data.Bytes(), answer)
	}
	return s.failure(err)
}

// stream makes a request whose answer is one JSON object a line, until each says that it is done.
// A *call.StatusError is returned as it is, for the caller to explain.
func stream[T any](ctx context.Context, s session, path string, body any, each func(T) (done bool)) error {
	items := lines.Writer{Each: func(line []byte) error {
		var item T
		err := decode(line, &item)
		if err == nil && each(item) {
			return io.EOF
		}
		return err
	}}
	if err := s.Send(ctx, call.Exchange{URL: s.Config.BaseURL + path, Body: body, Into: &items}, unreachable); err != nil {
		return err
	}
	if err := items.Flush(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// decode reads an object. Ollama reports a failure after a 200 as an object with an `error` field.
func decode(data []byte, into any) error {
	if err := call.LateError(data); err != nil {
		return err
	}
	// A field of another type than we expect is left empty.
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, into)); !json.Valid(data) || ok && wrong.Field == "" {
		return &call.StatusError{Status: http.StatusOK, Body: append([]byte("the answer is not Ollama's JSON: "), data...)}
	}
	return nil
}

// failure turns a *call.StatusError into a driver error, and returns any other error as it is.
func (s session) failure(err error) error {
	status, ok := errors.AsType[*call.StatusError](err)
	if !ok {
		return err
	}
	details, words := driver.Details{Status: status.Status}, s.Hide(status.Error())
	if kind := fault.OfStatus(status.Status); kind != "" {
		signIn := "run `ollama signin`, or name the variable that holds a proxy's key in the agent's apiKeyEnv"
		if s.Config.APIKeyEnv != "" {
			signIn = "put a valid key in " + s.Config.APIKeyEnv
		}
		return s.Explain(call.Refusal{Kind: kind, Words: words, RetryAfter: status.RetryAfter}, details, signIn)
	}
	if status.Status == http.StatusNotFound && strings.HasPrefix(words, "model ") {
		return s.unavailable(nil)
	}
	return s.Fail(driver.KindHTTPError, details, "got an error from %s (HTTP %d): %s; see Ollama's log",
		s.Config.BaseURL, status.Status, fault.Quote(words))
}

// reachable checks only that the server answers, with any status.
func (s session) reachable(ctx context.Context) error {
	err := s.Send(ctx, call.Exchange{URL: s.Config.BaseURL + "/", Into: io.Discard}, unreachable)
	if _, answered := errors.AsType[*call.StatusError](err); answered {
		return nil
	}
	return err
}
