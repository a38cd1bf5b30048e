package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
)

type dialect struct {
	*batch.Turn
	// partial is true once text has been streamed in pieces. Whole messages then repeat that text.
	partial bool
	// cause and resets come from events before the result.
	cause  string
	resets driver.RetryAfter

	// message is the text of the model's latest message, and stopped is why it ended.
	message, stopped string
	// earlier holds the messages that hit the length limit. Claude Code asks the
	// model to continue, and then gives only the last message as its result.
	earlier    string
	continuing bool
	// filteredModel is the model of a message that a filter stopped.
	filteredModel string
	// output is the last input of the structured output tool, and toolError is Claude Code's error about it.
	output, toolError string
}

type partialEvent struct {
	Event struct {
		Type  string
		Delta struct {
			Text       string
			StopReason string `json:"stop_reason"`
		}
		ContentBlock struct{ Type string } `json:"content_block"`
	}
}

type assistantEvent struct {
	Error   string
	Message struct {
		Model      string
		StopReason string `json:"stop_reason"`
		Content    []struct {
			Type, Text, Name string
			Input            json.RawMessage
		}
	}
}

type userEvent struct {
	Message struct {
		Content []struct {
			Text, Content string
			IsError       bool `json:"is_error"`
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
	TerminalReason  string          `json:"terminal_reason"`
	Turns           *int            `json:"num_turns"`
	Structured      json.RawMessage `json:"structured_output"`
	Cost            *float64        `json:"total_cost_usd"`
	SessionID       string          `json:"session_id"`
	// ByModel covers this call alone, while Cost covers the whole of a forked conversation.
	ByModel map[string]struct{ CostUSD float64 } `json:"model_usage_since_last_result"`
	Usage   *struct {
		Input      int `json:"input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		Output     int `json:"output_tokens"`
	}
}

func (d *dialect) Event(kind string, line []byte) error {
	switch kind {
	case "stream_event":
		d.onPartial(call.Decode[partialEvent](line))
	case "assistant":
		d.onAssistant(call.Decode[assistantEvent](line))
	case "user":
		d.onUser(call.Decode[userEvent](line))
	case "rate_limit_event":
		if info := call.Decode[limitEvent](line).Info; info.Status == "rejected" && info.ResetsAt > 0 {
			d.resets = fault.At(time.Unix(info.ResetsAt, 0))
		}
	case "system":
		if e := call.Decode[systemEvent](line); e.Subtype == "api_retry" {
			return d.onRetry(e)
		}
	case "result":
		d.onResult(call.Decode[resultEvent](line))
	}
	return nil
}

func (d *dialect) onPartial(e partialEvent) {
	d.Progressing()
	switch {
	case e.Event.Type == "message_start":
		d.nextMessage()
	case e.Event.Delta.StopReason != "":
		d.stopped = e.Event.Delta.StopReason
	case e.Event.ContentBlock.Type == "thinking":
		d.Thinking()
	case e.Event.Delta.Text != "":
		d.partial = true
		d.Text(e.Event.Delta.Text)
	}
}

// nextMessage closes the model's latest message.
func (d *dialect) nextMessage() {
	switch cut, refused := fault.Ending(d.stopped); {
	case refused:
		d.filteredModel = d.Reply.Model
	case cut == fault.LengthLimit:
		d.earlier += d.message
		d.continuing = true
	case d.message != "" || d.stopped != "":
		if d.continuing && d.stopped == "tool_use" {
			d.earlier += d.message + "\n\n"
		}
		d.continuing = false
	}
	if !d.continuing {
		d.Paragraph()
	}
	d.message, d.stopped = "", ""
}

func (d *dialect) onAssistant(e assistantEvent) {
	// A failure comes as a message that no model wrote.
	d.cause = e.Error
	if e.Error != "" || e.Message.Model == "<synthetic>" {
		return
	}
	if d.stopped != "" && !d.partial {
		d.nextMessage()
	}
	d.Progressing()
	d.Reply.Model = e.Message.Model
	d.stopped = cmp.Or(e.Message.StopReason, d.stopped)
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "text":
			d.message += block.Text
			if !d.partial {
				d.Text(block.Text)
			}
		case block.Type == "tool_use" && block.Name == "StructuredOutput":
			d.output = string(block.Input)
		case block.Type == "tool_use":
			d.stopped = cmp.Or(d.stopped, "tool_use")
			d.Using(block.Name, call.Decode[batch.ToolInput](block.Input))
		}
	}
}

// onUser reads what Claude Code tells the model. Without partial messages, this is the only sign that a message hit the length limit.
func (d *dialect) onUser(e userEvent) {
	for _, block := range e.Message.Content {
		if strings.HasPrefix(block.Text, fault.ClaudeGoesOn) {
			d.stopped = "max_tokens"
		}
		if block.IsError {
			d.toolError = block.Content
		}
	}
	if d.stopped != "" {
		d.nextMessage()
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
			InputTokens: u.Input + u.CacheWrite + u.CacheRead, CachedTokens: u.CacheRead, OutputTokens: u.Output, CostUSD: d.cost(e),
		}
	}
	d.Over = true
	d.Keep(e.SessionID)
	// When a hook blocks the prompt, the result is a success with no model turn.
	noTurns := e.Turns != nil && *e.Turns == 0
	words := cmp.Or(e.Result, strings.Join(e.Errors, "\n"), e.Subtype)
	switch {
	case e.Subtype == "error_max_structured_output_retries":
		d.Refusal = &call.Refusal{Kind: driver.KindInvalidOutput, Words: cmp.Or(d.toolError, words), Rejected: d.Shape.Restore(d.output)}
	case e.IsError && d.cause == "max_output_tokens":
		d.Reply.Text, d.StopReason = d.earlier+d.message, "max_tokens"
	case e.IsError && e.StopReason == "refusal":
		d.Reply.Text, d.StopReason = d.earlier+d.message, e.StopReason
	case e.IsError, e.Subtype != "" && e.Subtype != "success", noTurns:
		d.Refusal = &call.Refusal{Kind: kindOf(d.cause, e.Status), Words: words, RetryAfter: d.resets}
	case len(e.Structured) > 0 && string(e.Structured) != "null":
		d.Reply.Text = string(e.Structured)
	default:
		d.onProse(e)
	}
}

func (d *dialect) cost(e resultEvent) *float64 {
	if d.From() == "" || e.ByModel == nil {
		return e.Cost
	}
	var sum float64
	for _, model := range slices.Sorted(maps.Keys(e.ByModel)) {
		sum += e.ByModel[model].CostUSD
	}
	return &sum
}

func (d *dialect) onProse(e resultEvent) {
	d.Reply.Text, d.StopReason = e.Result, e.StopReason
	if d.earlier != "" {
		// The result may have lost the space that joins it to what came before.
		d.Reply.Text = d.earlier + cmp.Or(d.message, e.Result)
	}
	if cut, _ := fault.Ending(e.StopReason); cut == "" {
		d.StopReason = e.TerminalReason
		if d.filteredModel != "" && d.filteredModel == d.Reply.Model {
			d.StopReason = "a filter withheld part of it"
		}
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
