package ollama

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
)

const (
	defaultTimeout = 120 * time.Second
	checkTimeout   = 5 * time.Second
	unreachable    = "start Ollama with `ollama serve`, or correct the address"
)

// Models lists the models installed on the server at baseURL, sorted. It gives up after 2 s or 1 MiB.
func Models(ctx context.Context, baseURL string) ([]string, error) {
	s := session{call.New(driver.Config{Name: "palabre", BaseURL: baseURL, MaxOutputBytes: 1 << 20}, driver.Request{})}
	ctx, cancel := s.briefly(ctx, 2*time.Second)
	defer cancel()
	return s.list(ctx, "/api/tags")
}

// A session is the requests that one call makes.
type session struct{ *call.Call }

// briefly limits a request that a working server answers at once.
func (s session) briefly(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, s.Fail(driver.KindTimeout, driver.Details{TimeoutMs: limit.Milliseconds()},
		"got no answer from %s in %s; %s", s.Config.BaseURL, limit, unreachable))
}

// list returns the sorted model names that /api/tags or /api/ps gives.
func (s session) list(ctx context.Context, path string) ([]string, error) {
	var listing struct {
		Models []struct{ Name, Model string }
	}
	if err := s.fetch(ctx, path, nil, &listing); err != nil {
		return nil, err
	}
	names := []string{}
	for _, m := range listing.Models {
		if name := cmp.Or(m.Name, m.Model); name != "" {
			names = append(names, fault.Quote(name))
		}
	}
	slices.Sort(names)
	return names, nil
}

// fetch makes a request whose answer is one JSON object.
func (s session) fetch(ctx context.Context, path string, body, answer any) error {
	ctx, cancel := s.Limit(ctx, defaultTimeout)
	defer cancel()
	var data bytes.Buffer
	err := s.Send(ctx, call.Exchange{URL: s.Config.BaseURL + path, Body: body, Into: &data}, unreachable)
	if err == nil {
		err = decode(data.Bytes(), answer)
	}
	return s.failure(err)
}

// stream makes a request whose answer is one JSON object a line. A *call.StatusError is left for the caller to word.
func stream[T any](ctx context.Context, s session, path string, body any, each func(T)) error {
	lines := call.Lines{Each: func(line []byte) error {
		var item T
		err := decode(line, &item)
		if err == nil {
			each(item)
		}
		return err
	}}
	if err := s.Send(ctx, call.Exchange{URL: s.Config.BaseURL + path, Body: body, Into: &lines}, unreachable); err != nil {
		return err
	}
	return lines.Flush()
}

// decode reads an object. Ollama reports a failure after a 200 as an object with an `error` field.
func decode(data []byte, into any) error {
	if call.ErrorIn(data) != "" {
		return &call.StatusError{Status: http.StatusOK, Body: data}
	}
	if json.Unmarshal(data, into) != nil {
		return &call.StatusError{Status: http.StatusOK, Body: append([]byte("the answer is not Ollama's JSON: "), data...)}
	}
	return nil
}

// failure words a *call.StatusError, and returns any other error as it is.
func (s session) failure(err error) error {
	status, ok := errors.AsType[*call.StatusError](err)
	if !ok {
		return err
	}
	details, words := driver.Details{Status: status.Status}, status.Error()
	if kind := fault.OfStatus(status.Status); kind != "" {
		return s.Explain(call.Refusal{Kind: kind, Words: words, RetryAfter: status.RetryAfter}, details, "run `ollama signin`")
	}
	if status.Status == http.StatusNotFound && strings.HasPrefix(words, "model ") {
		return s.unavailable(nil)
	}
	return s.Fail(driver.KindHTTPError, details, "got an error from %s (HTTP %d): %s; see Ollama's log",
		s.Config.BaseURL, status.Status, fault.Quote(words))
}

// reachable asks for nothing but an answer, whatever its status.
func (s session) reachable(ctx context.Context) error {
	err := s.Send(ctx, call.Exchange{URL: s.Config.BaseURL + "/", Into: io.Discard}, unreachable)
	if _, answered := errors.AsType[*call.StatusError](err); answered {
		return nil
	}
	return err
}
