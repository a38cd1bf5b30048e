// Package codexrpc puts one request to `codex app-server`. No model is called.
package codexrpc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"palabre/engine/internal/fault"
	"palabre/engine/internal/lines"
	"palabre/engine/internal/proc"
)

const (
	timeout   = 15 * time.Second
	maxOutput = 50 << 20

	initializeID = 1
	requestID    = 2
)

type request struct {
	ID     int    `json:"id,omitempty"`
	Method string `json:"method"`
	Params any    `json:"params,omitempty"`
}

// An Answer is what the server gave.
type Answer struct {
	Result json.RawMessage
	// Version is Codex's version, such as "0.177.3".
	Version string
}

// Call runs server, whose arguments must start the app server, until it has answered.
func Call(ctx context.Context, server proc.Command, method string, params any) (Answer, error) {
	var requests bytes.Buffer
	for _, r := range []request{
		{initializeID, "initialize", json.RawMessage(`{"clientInfo":{"name":"palabre","version":"1"},"capabilities":{"experimentalApi":true}}`)},
		{0, "initialized", nil},
		{requestID, method, params},
	} {
		if err := json.NewEncoder(&requests).Encode(r); err != nil {
			return Answer{}, err
		}
	}
	// The server drops unanswered requests when its input ends, so that stays open until the answer.
	rest, inputWriter := io.Pipe()
	defer inputWriter.Close()
	var stderr strings.Builder
	r := &reader{done: inputWriter}
	server.Stdin, server.Stdout, server.Stderr = io.MultiReader(&requests, rest), &lines.Writer{Each: r.read}, &stderr
	server.Timeout, server.MaxOutput = timeout, maxOutput
	exit, err := proc.Run(ctx, server)
	if err == nil && (exit.Code != 0 || r.answer.Result == nil) {
		err = errors.New(strings.TrimSuffix(fmt.Sprintf("`codex app-server` ended with exit code %d: %s", exit.Code, fault.Quote(stderr.String())), ": "))
	}
	return r.answer, cmp.Or(r.err, err)
}

// A reader takes the server's output, and closes done once the request is answered.
type reader struct {
	done   io.Closer
	answer Answer
	err    error
}

func (r *reader) read(line []byte) error {
	var m struct {
		ID     int
		Method string
		Result json.RawMessage
		Error  *struct{ Message string }
	}
	_ = json.Unmarshal(line, &m) // any other line is ignored
	switch {
	case m.Error != nil:
		r.err = errors.New(fault.Quote(m.Error.Message))
		r.done.Close()
	case m.Method != "":
	case m.ID == initializeID:
		var server struct{ UserAgent string }
		_ = json.Unmarshal(m.Result, &server) // the version is then unknown
		_, version, _ := strings.Cut(server.UserAgent, "/")
		r.answer.Version, _, _ = strings.Cut(version, " ")
	case m.ID == requestID:
		r.answer.Result = m.Result
		r.done.Close()
	}
	return nil
}
