package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
)

type dialect struct {
	*batch.Turn
	// partial is true once text has come in pieces, which whole messages then repeat.
	partial bool
	// cause and resets are told by events that come before the result.
	cause  string
	resets driver.RetryAfter
}

type partialEvent struct {
	Event struct {
		Type         string
		Delta        struct{ Text string }
		ContentBlock struct{ Type string } `json:"content_block"`
	}
}

type assistantEvent struct {
	Error   string
	Message struct {
		Model   string
		Content []struct {
			Type, Text, Name string
			Input            batch.ToolInput
		}
	}
}

type systemEvent struct {
	Subtype, Error string
	Attempt        int
	DelayMs        float64 `json:"retry_delay_ms"`
	Status         int     `json:"error_status"`
}

type limitEvent struct {
	Info struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`
}

type resultEvent struct {
	Subtype, Result string
	IsError         bool `json:"is_error"`
	Errors          []string
	Status          int             `json:"api_error_status"`
	StopReason      string          `json:"stop_reason"`
	Structured      json.RawMessage `json:"structured_output"`
	Cost            *float64        `json:"total_cost_usd"`
	Usage           *struct {
		Input      int `json:"input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		Output     int `json:"output_tokens"`
	}
}

func (d *dialect) Event(kind string, line []byte) error {
	switch kind {
	case "stream_event":
		d.onPartial(batch.Decode[partialEvent](line))
	case "assistant":
		d.onAssistant(batch.Decode[assistantEvent](line))
	case "rate_limit_event":
		if info := batch.Decode[limitEvent](line).Info; info.Status == "rejected" && info.ResetsAt > 0 {
			d.resets = fault.At(time.Unix(info.ResetsAt, 0))
		}
	case "system":
		if e := batch.Decode[systemEvent](line); e.Subtype == "api_retry" {
			return d.onRetry(e)
		}
	case "result":
		d.onResult(batch.Decode[resultEvent](line))
	}
	return nil
}

func (d *dialect) onPartial(e partialEvent) {
	d.Progressing()
	switch {
	case e.Event.Type == "message_start":
		d.Paragraph()
	case e.Event.ContentBlock.Type == "thinking":
		d.Activity("Thinking")
	case e.Event.Delta.Text != "":
		d.partial = true
		d.Text(e.Event.Delta.Text)
	}
}

func (d *dialect) onAssistant(e assistantEvent) {
	// A failure comes as a message that no model wrote.
	if d.cause = e.Error; e.Error != "" || e.Message.Model == "<synthetic>" {
		return
	}
	d.Reply.Model = e.Message.Model
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "text" && !d.partial:
			d.Paragraph()
			d.Text(block.Text)
		case block.Type == "tool_use" && block.Name != "StructuredOutput":
			d.Using(block.Name, block.Input)
		}
	}
}

func (d *dialect) onRetry(e systemEvent) error {
	cause := call.Refusal{Kind: kindOf(e.Error, e.Status), Words: strings.ReplaceAll(e.Error, "_", " "), RetryAfter: d.resets}
	if e.Status != 0 {
		cause.Words += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	// The first retry may carry a refreshed token. The other nine take three minutes.
	if cause.Kind == driver.KindAuthFailed && e.Attempt > 1 {
		return d.GiveUp(cause)
	}
	return d.Retrying(cause, time.Duration(e.DelayMs)*time.Millisecond)
}

func (d *dialect) onResult(e resultEvent) {
	if u := e.Usage; u != nil {
		d.Reply.Usage = &driver.Usage{
			InputTokens: u.Input + u.CacheWrite + u.CacheRead, CachedTokens: u.CacheRead, OutputTokens: u.Output, CostUSD: e.Cost,
		}
	}
	if e.IsError {
		words := cmp.Or(e.Result, strings.Join(e.Errors, "\n"), e.Subtype)
		d.Refusal = &call.Refusal{Kind: kindOf(d.cause, e.Status), Words: words, RetryAfter: d.resets}
		return
	}
	if e.StopReason == "max_tokens" {
		d.CutShort()
	}
	d.Complete, d.Reply.Text = true, e.Result
	if len(e.Structured) > 0 && string(e.Structured) != "null" {
		d.Reply.Text = string(e.Structured)
	}
}

func kindOf(cause string, status int) driver.Kind {
	switch cause {
	case "rate_limit", "billing_error":
		return driver.KindUsageLimit
	case "authentication_failed":
		return driver.KindAuthFailed
	case "model_not_found":
		return driver.KindUnsupportedModel
	}
	return fault.OfStatus(status)
}
