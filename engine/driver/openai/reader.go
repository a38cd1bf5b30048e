package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
)

// A reader takes the body of a completion: server-sent events, or one object from a server that does not stream.
type reader struct {
	call.Lines
	call *call.Call
	key  string

	reply    driver.Reply
	text     strings.Builder
	shown    int // how much of text has been reported
	other    bytes.Buffer
	streamed bool
	complete bool
}

type chunk struct {
	Model   string
	Choices []struct {
		Delta, Message struct{ Content, Refusal string }
		FinishReason   string `json:"finish_reason"`
	}
	Usage *struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		Cost *float64
	}
}

func newReader(c *call.Call, key string) *reader {
	r := &reader{call: c, key: key}
	r.Each = r.line
	return r
}

func (r *reader) line(line []byte) error {
	data, isEvent := bytes.CutPrefix(line, []byte("data:"))
	if !isEvent {
		r.other.Write(line)
		return nil
	}
	r.streamed = true
	if data = bytes.TrimSpace(data); string(data) == "[DONE]" {
		r.complete = true
	} else if len(data) > 0 {
		return r.take(data)
	}
	return nil
}

func (r *reader) take(data []byte) error {
	if call.ErrorIn(data) != "" {
		// An error that comes after the headers has its status inside, if anywhere.
		var inner struct{ Error struct{ Code int } }
		_ = json.Unmarshal(data, &inner)
		return &call.StatusError{Status: cmp.Or(inner.Error.Code, http.StatusOK), Body: bytes.Clone(data)}
	}
	var c chunk
	if json.Unmarshal(data, &c) != nil {
		return &call.StatusError{Status: http.StatusOK, Body: append([]byte("the answer is not a chat completion: "), data...)}
	}
	r.reply.Model = cmp.Or(hide(c.Model, r.key), r.reply.Model)
	if u := c.Usage; u != nil {
		r.reply.Usage = &driver.Usage{InputTokens: u.Input, CachedTokens: u.Details.Cached, OutputTokens: u.Output, CostUSD: u.Cost}
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	r.text.WriteString(choice.Delta.Content + choice.Delta.Refusal + choice.Message.Content + choice.Message.Refusal)
	r.show(startOfKey(r.text.String()[r.shown:], r.key))
	r.complete = r.complete || choice.FinishReason != ""
	if choice.FinishReason == "length" {
		r.call.CutShort()
	}
	return nil
}

// show reports the new text but for its last held bytes.
func (r *reader) show(held int) {
	end := r.text.Len() - held
	r.call.Text(hide(r.text.String()[r.shown:end], r.key))
	r.shown = end
}

func (r *reader) finish() (driver.Reply, error) {
	err := r.Flush()
	if err == nil && !r.streamed {
		r.complete = true
		err = r.take(r.other.Bytes())
	}
	if err == nil && !r.complete {
		err = r.call.Fail(driver.KindHTTPError, driver.Details{}, "stopped in the middle of its reply; try again")
	}
	r.show(0)
	r.reply.Text = hide(r.text.String(), r.key)
	return r.reply, err
}

// shortestKey keeps a placeholder such as "ollama" or "lm-studio" from being hidden wherever that word appears.
const shortestKey = 10

func hide(text, key string) string {
	if len(key) < shortestKey {
		return text
	}
	return strings.ReplaceAll(text, key, "[key]")
}

// startOfKey returns how many bytes at the end of text could be the start of the key.
func startOfKey(text, key string) int {
	if len(key) < shortestKey {
		return 0
	}
	if last := strings.LastIndex(text, key); last >= 0 {
		text = text[last+len(key):]
	}
	for n := min(len(key), len(text)); n > 0; n-- {
		if strings.HasSuffix(text, key[:n]) {
			return n
		}
	}
	return 0
}
