// Package gemini drives the Gemini CLI, with only the tools that it is granted and none of the project's settings.
package gemini

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/internal/fault"
)

// New makes the driver of type "gemini".
func New(cfg driver.Config) (driver.Driver, error) { return product.Open(cfg), nil }

var product = batch.CLI{
	Command:     "gemini",
	SignIn:      "run `gemini` to sign in, or correct GEMINI_API_KEY",
	Upgrade:     "npm install -g @google/gemini-cli",
	Warnings:    guard.GeminiWarnings,
	CheckGrants: func(c *call.Call, _ grant.Sandbox) error { return guard.CheckGeminiGrants(c) },
	NewDialect:  func(t *batch.Turn) batch.Dialect { return &dialect{Turn: t} },
}

type dialect struct {
	*batch.Turn
	// written gathers the pieces of the reply, since no event holds all of it.
	written strings.Builder
	setting guard.Setting
}

func (d *dialect) Plan(context.Context) (batch.Plan, error) {
	setting, err := guard.Gemini(d.Call)
	d.setting = setting
	d.Parting = max(d.Parting, setting.Parting)
	return batch.Plan{
		Options: []batch.Option{
			batch.Essential("--output-format=stream-json", "--approval-mode=default"), batch.Essential(setting.Args...),
			// Releases that lack this flag run in an untrusted folder without it.
			batch.Optional("--skip-trust"),
		},
		Env: setting.Env, Dir: setting.Dir, Prompt: withoutAttachments(guard.AsText(d.Request.Prompt)),
	}, err
}

// withoutAttachments keeps Gemini from reading each @word as a file to send. It has
// no switch for that, and passes the escapes on, so the model is told what they are.
func withoutAttachments(prompt string) string {
	if !strings.Contains(prompt, "@") {
		return prompt
	}
	return strings.ReplaceAll(prompt, "@", `\@`) +
		"\n\n(Each at sign above got a backslash before it in transit. Read and quote the text without those backslashes.)"
}

type event struct {
	Model, Role, Content, Status, Severity, Message string
	ToolName                                        string `json:"tool_name"`
	Parameters                                      batch.ToolInput
	Error                                           struct{ Message string }
	Stats                                           *struct {
		Input  int `json:"input_tokens"`
		Output int `json:"output_tokens"`
		Total  int `json:"total_tokens"`
		Cached int
	}
}

func (d *dialect) Event(kind string, line []byte) error {
	switch e := call.Decode[event](line); {
	case kind == "init":
		d.Reply.Model = e.Model
	case kind == "message" && e.Role == "assistant":
		d.Progressing()
		d.written.WriteString(e.Content)
		d.Text(e.Content)
	case kind == "tool_use":
		if !strings.HasSuffix(d.written.String(), "\n\n") {
			d.written.WriteString("\n\n")
		}
		d.Paragraph()
		d.Using(e.ToolName, e.Parameters)
	case kind == "error":
		d.Refusal = &call.Refusal{Words: e.Message}
		// Gemini stops at these, and still reports a success.
		if e.Severity == "error" || strings.HasPrefix(e.Message, "Loop detected") {
			d.StopReason = e.Message
		}
	case kind == "result" && e.Status != "success":
		words := strings.TrimPrefix(cmp.Or(e.Error.Message, cmp.Or(d.Refusal, new(call.Refusal)).Words), "[API Error: ")
		words, _, _ = strings.Cut(words+"\n", "]\n") // advice for the interactive CLI follows
		d.Refusal = &call.Refusal{Words: strings.TrimSpace(words)}
	case kind == "result":
		d.Over, d.Refusal, d.Reply.Text = true, nil, d.written.String()
		if s := e.Stats; s != nil {
			// Only the total counts the thinking.
			d.Reply.Usage = &driver.Usage{InputTokens: s.Input, CachedTokens: s.Cached, OutputTokens: max(s.Output, s.Total-s.Input)}
		}
	}
	return nil
}

func (d *dialect) Log(line string) error {
	var attempt, status int
	// A line may give no status.
	_, _ = fmt.Sscanf(line, "Attempt %d failed with status %d", &attempt, &status)
	if attempt == 0 {
		return nil
	}
	cause := call.Refusal{Kind: fault.OfStatus(status), Words: line}
	if _, body, found := strings.Cut(line, "{"); found {
		cause.Words = cmp.Or(call.ErrorIn([]byte("{"+body)), line)
	}
	return d.Retrying(cause, 0)
}

// RecordedStopReason tells how the model's reply ended, which the stream does not.
func (d *dialect) RecordedStopReason() string { return d.setting.StopReason() }

// KindOfExit knows that Gemini exits with 41 when it has no key, and otherwise with the HTTP status modulo 256.
func (*dialect) KindOfExit(code int) driver.Kind {
	if code == 41 {
		return driver.KindAuthFailed
	}
	return fault.OfStatus(code + 256)
}
