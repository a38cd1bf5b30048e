// Package opencode drives OpenCode, with only the tools that it is granted and none of the project's config or plugins.
package opencode

import (
	"cmp"
	"context"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/lazy"
)

// New makes the driver of type "opencode".
func New(cfg driver.Config) (driver.Driver, error) { return product.Open(cfg), nil }

var product = batch.CLI{
	Command:     "opencode",
	SignIn:      "run `opencode auth login`, or correct the provider's key",
	Upgrade:     "opencode upgrade",
	Warnings:    guard.OpenCodeWarnings,
	CheckGrants: func(c *call.Call, _ grant.Sandbox) error { return guard.CheckOpenCodeGrants(c) },
	NewDialect:  func(t *batch.Turn) batch.Dialect { return &dialect{Turn: t} },
}

type dialect struct {
	*batch.Turn
	// stepHasText is false until a step writes. The reply is the text of the last step that has any.
	stepHasText bool
	stepHasTool bool
	// unknownModel is the log's "model not found" error, which the stream reports only as an unexpected failure.
	unknownModel string
	// inProject is false when it runs in an empty folder.
	inProject bool
}

func (d *dialect) Plan(context.Context) (batch.Plan, error) {
	setting, err := guard.OpenCode(d.Call)
	options := []batch.Option{batch.Essential("run", "--format", "json", "--title", "palabre"), d.agent()}
	// A session belongs to its folder, where OpenCode would load the plugins that it is now kept from.
	d.inProject = setting.Dir == d.Request.Dir
	if d.inProject && d.Fork(d.From(), sessionID()) {
		options = append(options, batch.Essential("--session", d.From(), "--fork"))
	}
	return batch.Plan{Options: options, Env: setting.Env, Dir: setting.Dir, Prompt: setting.Preface + d.Prompt()}, err
}

var sessionID = lazy.Regexp(`^ses_\w+$`)

// agent selects our agent, since a plugin can change the default. OpenCode takes no second --agent.
func (d *dialect) agent() batch.Option {
	if bans.FlagValues(d.Config.Args, "--agent") != nil {
		return batch.Essential()
	}
	return batch.Essential("--agent", guard.OpenCodeAgent)
}

type event struct {
	SessionID string
	Part      struct {
		Text, Tool, Reason string
		State              struct{ Input batch.ToolInput }
		Cost               float64
		Tokens             *struct {
			Input, Output, Reasoning int
			Cache                    struct{ Read, Write int }
		}
	}
	Error struct {
		Name string
		Data struct {
			Message         string
			StatusCode      int
			ResponseHeaders map[string]string
		}
	}
}

func (d *dialect) Event(kind string, line []byte) error {
	switch e := call.Decode[event](line); kind {
	case "step_start":
		d.Progressing()
		d.stepHasText, d.stepHasTool, d.Over = false, false, false
		if d.inProject {
			d.Keep(e.SessionID)
		}
	case "text":
		d.onText(e.Part.Text)
	case "tool_use":
		d.stepHasTool = true
		d.Using(e.Part.Tool, e.Part.State.Input)
	case "step_finish":
		return d.onStepFinish(e)
	case "error":
		d.onError(e)
	}
	return nil
}

func (d *dialect) onText(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	d.Paragraph()
	d.Text(text)
	if d.stepHasText {
		text = d.Reply.Text + "\n\n" + text
	}
	d.Reply.Text, d.stepHasText = text, true
}

func (d *dialect) onStepFinish(e event) error {
	if tokens := e.Part.Tokens; tokens != nil {
		step := &driver.Usage{
			InputTokens: tokens.Input + tokens.Cache.Read + tokens.Cache.Write, CachedTokens: tokens.Cache.Read, OutputTokens: tokens.Output + tokens.Reasoning,
		}
		// A cost of 0 is also what OpenCode gives when it knows no price.
		if e.Part.Cost > 0 {
			step.CostUSD = &e.Part.Cost
		}
		d.Reply.Usage = call.AddUsage(d.Reply.Usage, step)
	}
	// The stream has no closing event. A step that calls tools is not the last, whatever its reason.
	d.Over = e.Part.Reason != "tool-calls" && !d.stepHasTool
	d.StopReason = e.Part.Reason
	if d.Over && e.Part.Reason == "unknown" {
		return batch.ErrOver // OpenCode would retry forever
	}
	return nil
}

func (d *dialect) onError(e event) {
	if e.Error.Name == "ContentFilterError" {
		d.Over, d.StopReason = true, "content_filter"
		return
	}
	data := e.Error.Data
	d.Refusal = &call.Refusal{
		Kind: fault.OfStatus(data.StatusCode), Words: cmp.Or(data.Message, e.Error.Name),
		RetryAfter: fault.RetryAfterHeader(data.ResponseHeaders["retry-after"]),
	}
	switch {
	case e.Error.Name == "ProviderAuthError":
		d.Refusal.Kind = driver.KindAuthFailed
	case data.StatusCode == 404:
		d.Refusal.Kind = driver.KindUnsupportedModel
	}
	d.reportUnknownModel()
}

func (d *dialect) Log(line string) error {
	if cause, found := strings.CutPrefix(guard.OpenCodeLog(line, "error"), "ProviderModelNotFoundError: "); found {
		d.unknownModel = cause
		d.reportUnknownModel()
	}
	if strings.Contains(line, "Falling back to default agent") {
		return d.Fail(driver.KindSpawnFailed, driver.Details{Command: d.Config.Command},
			"cannot be kept read-only (%s); if a plugin removes agents, add --pure to its args", fault.Quote(line))
	}
	switch cause, exhausted := guard.OpenCodeRetry(line); {
	case exhausted:
		return d.GiveUp(call.Refusal{Words: cause})
	case cause != "":
		return d.Retrying(call.Refusal{Words: cause}, 0)
	}
	return nil
}

// reportUnknownModel is called from both streams, since either may be read first.
func (d *dialect) reportUnknownModel() {
	if d.unknownModel != "" && d.Refusal != nil {
		d.Refusal = &call.Refusal{Kind: driver.KindUnsupportedModel, Words: d.unknownModel}
	}
}
