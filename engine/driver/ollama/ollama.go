// Package ollama drives a model on an Ollama server.
package ollama

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
)

// New makes the driver of type "ollama".
func New(cfg driver.Config) (driver.Driver, error) {
	var err error
	if cfg.BaseURL, err = Address(cfg.BaseURL); err != nil {
		return nil, fmt.Errorf("agent %q: %w", cfg.Name, err)
	}
	return agent{cfg}, nil
}

type agent struct{ cfg driver.Config }

func enabled(setting *bool) bool { return setting == nil || *setting }

func (a agent) begin(req driver.Request) (session, error) {
	s := session{call.New(a.cfg, req)}
	if s.Model == "" {
		return s, s.Fail(driver.KindModelUnavailable, driver.Details{}, "has no model; set its model to one that `ollama list` shows")
	}
	return s, nil
}

func (a agent) Check(ctx context.Context, model string) error {
	s, err := a.begin(driver.Request{Model: model})
	if err != nil {
		return err
	}
	ctx, cancel := s.briefly(ctx, checkTimeout)
	defer cancel()
	if !enabled(a.cfg.ValidateModel) {
		return s.reachable(ctx)
	}
	found, installed, err := s.lookUp(ctx)
	if err == nil && !found && !a.cfg.AutoPullModel {
		return s.unavailable(installed)
	}
	return err
}

func (a agent) Ask(ctx context.Context, req driver.Request) (driver.Reply, error) {
	s, err := a.begin(req)
	if err != nil {
		return driver.Reply{}, err
	}
	inUse.add(s.Model, 1)
	defer inUse.add(s.Model, -1)
	if enabled(a.cfg.ValidateModel) {
		err = s.install(ctx)
	}
	if err == nil && enabled(a.cfg.UnloadOtherModels) {
		err = s.unloadOthers(ctx)
	}
	if err != nil {
		return driver.Reply{}, err
	}
	w := s.fitWindow(ctx)
	return s.WithSchemaFallback(func() (driver.Reply, error) {
		for {
			reply, err := s.chat(ctx, w)
			if !overflowed(err) || !s.makeRoom(&w) {
				return reply, s.failure(err)
			}
		}
	})
}

type chatRequest struct {
	Model     string          `json:"model"`
	Stream    bool            `json:"stream"`
	KeepAlive json.RawMessage `json:"keep_alive,omitempty"`
	Messages  []call.Message  `json:"messages"`
	Format    json.RawMessage `json:"format,omitempty"`
	Truncate  bool            `json:"truncate"`
	Options   chatOptions     `json:"options"`
}

type chatOptions struct {
	Temperature float64 `json:"temperature"`
	Window      int     `json:"num_ctx"`
}

type chatChunk struct {
	Model        string
	Message      struct{ Content, Thinking string }
	Done         *bool
	DoneReason   string `json:"done_reason"`
	InputTokens  int    `json:"prompt_eval_count"`
	OutputTokens int    `json:"eval_count"`
}

func (s session) chat(ctx context.Context, w window) (driver.Reply, error) {
	ctx, cancel := s.Limit(ctx, defaultTimeout)
	defer cancel()
	request := chatRequest{
		Model: s.Model, Stream: true, KeepAlive: s.Config.KeepAlive, Messages: s.Messages(), Format: s.Request.Schema,
		Truncate: w.cut, Options: chatOptions{Temperature: *cmp.Or(s.Config.Temperature, new(0.2)), Window: w.size},
	}
	var content strings.Builder
	var last chatChunk
	err := stream(ctx, s, "/api/chat", request, func(chunk chatChunk) {
		if chunk.Message.Thinking != "" && last.Message.Thinking == "" {
			s.Activity("Thinking")
		}
		last = chunk
		content.WriteString(chunk.Message.Content)
		s.Text(chunk.Message.Content)
	})
	if err != nil {
		return driver.Reply{}, err
	}
	if last.Done != nil && !*last.Done {
		return driver.Reply{}, s.Fail(driver.KindHTTPError, driver.Details{}, "stopped in the middle of its reply; try again, or see Ollama's log")
	}
	// Older servers cut the prompt whatever they are told.
	if last.InputTokens >= w.size {
		s.allowCut(&w)
	}
	if last.DoneReason == "length" {
		s.CutShort()
	}
	reply := driver.Reply{Text: content.String(), Model: last.Model}
	if last.InputTokens+last.OutputTokens > 0 {
		reply.Usage = &driver.Usage{InputTokens: last.InputTokens, OutputTokens: last.OutputTokens}
	}
	return s.Finish(reply, driver.Details{})
}
