package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An output is the stream to the client. Each write is a whole message.
type output struct {
	mu sync.Mutex
	w  io.Writer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.w.Write(p)
}

// Close leaves stdout open.
func (*output) Close() error { return nil }

// validatedInput passes the client's messages on, and itself answers each line that is not a valid message.
// The SDK would close the connection, and the calls under way would get no answer.
func validatedInput(in io.Reader, out io.Writer) io.ReadCloser {
	messages, pass := io.Pipe()
	go func() {
		var s lineChecker
		for lines := bufio.NewReader(in); ; {
			line, err := readLine(lines)
			if refusal := s.refuse(line); refusal != nil {
				data, _ := json.Marshal(refusal)     // its id has been decoded before
				_, _ = out.Write(append(data, '\n')) // the SDK notices a client that has gone
			} else if _, closed := pass.Write(append(line, '\n')); closed != nil {
				return
			}
			if err != nil {
				pass.CloseWithError(err)
				return
			}
		}
	}()
	return messages
}

// readLine keeps only enough of a line that is too long to tell that it is.
func readLine(r *bufio.Reader) (line []byte, err error) {
	for more := true; more && err == nil; {
		var part []byte
		part, more, err = r.ReadLine()
		if len(line) < sdk.DefaultMaxLineLength {
			line = append(line, part...)
		}
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), err
}

type refusal struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Error   jsonrpc.Error   `json:"error"`
}

// A lineChecker checks lines as the SDK will.
type lineChecker struct{ takesBatches bool }

// refuse returns the answer to a line that the SDK would not take, or nil.
func (s *lineChecker) refuse(line []byte) *refusal {
	var about struct {
		ID     json.RawMessage
		Method string
		Params struct{ ProtocolVersion string }
	}
	_ = json.Unmarshal(line, &about) // what is wrong with it is found next
	if about.Method == "initialize" {
		// Later versions of the protocol have no batches.
		s.takesBatches = about.Params.ProtocolVersion == "2024-11-05" || about.Params.ProtocolVersion == "2025-03-26"
	}
	code, cause := s.problem(line)
	if cause == "" {
		return nil
	}
	if !bytes.ContainsAny(about.ID[:min(len(about.ID), 1)], `"-0123456789`) {
		about.ID = nil
	}
	return &refusal{"2.0", about.ID, jsonrpc.Error{Code: code, Message: cause + "; send one JSON-RPC 2.0 message on each line"}}
}

func (s *lineChecker) problem(line []byte) (code int64, cause string) {
	messages := []json.RawMessage{line}
	switch {
	case len(line) == 0:
		return 0, ""
	case len(line) >= sdk.DefaultMaxLineLength-1:
		return jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is longer than %d bytes", sdk.DefaultMaxLineLength)
	case !json.Valid(line):
		return jsonrpc.CodeParseError, "the line is not JSON"
	case line[0] == '[':
		messages = nil
		if json.Unmarshal(line, &messages) != nil || len(messages) == 0 || !s.takesBatches {
			return jsonrpc.CodeInvalidRequest, "the line is a list"
		}
	}
	for _, message := range messages {
		if _, err := jsonrpc.DecodeMessage(message); err != nil {
			return jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is not a message (%.200v)", err)
		}
	}
	return 0, ""
}
