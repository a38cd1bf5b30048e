package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/lines"
)

// A reader takes the body of a completion: server-sent events, or one object from a server that does not stream.
type reader struct {
	lines.Writer
	call *call.Call

	reply driver.Reply
	text  strings.Builder
	// other holds the lines that are not events.
	other                        bytes.Buffer
	streamed, hasDelta, thinking bool
	// ended is set once the server has closed the reply, and stopReason when it was not with a plain stop.
	ended      bool
	stopReason string
}

type chunk struct {
	Model   string
	Choices []json.RawMessage
	Usage   *struct {
		Input   float64 `json:"prompt_tokens"`
		Output  float64 `json:"completion_tokens"`
		Total   float64 `json:"total_tokens"`
		Details struct {
			Cached float64 `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		Cost json.RawMessage
	}
}

type choice struct {
	Delta, Message message
	FinishReason   string `json:"finish_reason"`
}

type message struct {
	// Content is text, or a list of parts.
	Content            json.RawMessage
	Refusal, Reasoning string
	ReasoningContent   string `json:"reasoning_content"`
}

func (m message) read() (text string, thinks bool) {
	text, thinks = call.Decode[string](m.Content), m.Reasoning+m.ReasoningContent != ""
	for _, part := range call.Decode[[]struct{ Type, Text string }](m.Content) {
		if strings.Contains(part.Type, "thinking") || strings.Contains(part.Type, "reasoning") {
			thinks = true
		} else {
			text += part.Text
		}
	}
	return text + m.Refusal, thinks
}

func newReader(c *call.Call) *reader {
	r := &reader{call: c}
	r.Each = r.line
	return r
}

func (r *reader) line(line []byte) error {
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	data, isEvent := bytes.CutPrefix(line, []byte("data:"))
	data = bytes.TrimSpace(data)
	switch {
	case bytes.HasPrefix(line, []byte(":")): // a comment, which keeps the connection alive
	case !isEvent:
		r.other.Write(line)
	case string(data) == "[DONE]":
		r.streamed, r.ended = true, true
		return io.EOF
	case bytes.HasPrefix(data, []byte("{")):
		r.streamed = true
		return r.readChunk(data)
	}
	return nil
}

func (r *reader) readChunk(data []byte) error {
	if !json.Valid(data) || !bytes.HasPrefix(data, []byte("{")) && call.ErrorIn(data) == "" {
		return &call.StatusError{Status: http.StatusOK, Body: append([]byte("the answer is not a chat completion: "), data...)}
	}
	c := call.Decode[chunk](data)
	r.reply.Model = cmp.Or(c.Model, r.reply.Model)
	if u := c.Usage; u != nil {
		// Some servers count the reasoning only in the total.
		r.reply.Usage = &driver.Usage{
			InputTokens: int(u.Input), CachedTokens: int(u.Details.Cached), OutputTokens: int(max(u.Output, u.Total-u.Input)), CostUSD: cost(u.Cost),
		}
	}
	if err := call.LateError(data); err != nil || len(c.Choices) == 0 {
		return err
	}
	r.readChoice(call.Decode[choice](c.Choices[0]))
	return call.LateError(c.Choices[0])
}

// cost reads a price, or an object that has a total.
func cost(data json.RawMessage) *float64 {
	var price *float64
	if json.Unmarshal(data, &price) == nil {
		return price
	}
	return call.Decode[struct {
		Total *float64 `json:"total_cost"`
	}](data).Total
}

func (r *reader) readChoice(c choice) {
	piece, thinks := c.Delta.read()
	r.hasDelta = r.hasDelta || piece != ""
	if whole, _ := c.Message.read(); !r.hasDelta {
		// Some servers repeat all the text so far in each event.
		piece = strings.TrimPrefix(whole, r.text.String())
	}
	if thinks && !r.thinking {
		r.thinking = true
		r.call.Thinking()
	}
	r.text.WriteString(piece)
	r.call.Text(piece)

	r.ended = r.ended || c.FinishReason != ""
	if c.Delta.Refusal+c.Message.Refusal != "" {
		r.stopReason = "refusal"
	}
	if cut, _ := fault.Ending(c.FinishReason); cut != "" {
		r.stopReason = cmp.Or(r.stopReason, c.FinishReason)
	}
}

// finish takes the error of the request. A reply that has ended is kept, even if the connection was then lost.
func (r *reader) finish(err error) (driver.Reply, error) {
	if _, lost := errors.AsType[*driver.Error](err); lost && r.ended {
		err = nil
	} else if err == nil {
		err = r.readRest()
	}
	if err == nil && !r.ended {
		err = r.call.Fail(driver.KindHTTPError, driver.Details{}, "stopped in the middle of its reply; try again")
	}
	if err != nil {
		return driver.Reply{Usage: r.reply.Usage}, err
	}
	r.reply.Text = r.text.String()
	return r.call.Finish(r.reply, r.stopReason, driver.Details{})
}

func (r *reader) readRest() error {
	if err := r.Flush(); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if r.streamed {
		// A server that fails midway may fall back on plain JSON.
		return call.LateError(r.other.Bytes())
	}
	r.ended = true
	return r.readChunk(r.other.Bytes())
}
