package ollama

import (
	"context"
	"encoding/json"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
)

// A chat is the request that has the model answer.
type chat struct {
	session
	window window
	// These extras are added to the request until the server refuses them. options stands for the window settings.
	schema, system, options bool
}

type chatRequest struct {
	Model     string          `json:"model"`
	Stream    bool            `json:"stream"`
	KeepAlive json.RawMessage `json:"keep_alive,omitempty"`
	Messages  []call.Message  `json:"messages"`
	Format    json.RawMessage `json:"format,omitempty"`
	Truncate  *bool           `json:"truncate,omitempty"`
	Options   chatOptions     `json:"options"`
}

// An option that chatOptions omits keeps the default of the model or the server.
type chatOptions struct {
	Temperature *float64 `json:"temperature,omitempty"`
	Window      int      `json:"num_ctx,omitempty"`
}

type chatChunk struct {
	Model        string
	Message      struct{ Content, Thinking string }
	Done         *bool
	DoneReason   string `json:"done_reason"`
	InputTokens  int    `json:"prompt_eval_count"`
	OutputTokens int    `json:"eval_count"`
}

func (c *chat) ask(ctx context.Context) (driver.Reply, error) {
	for {
		reply, err := c.send(ctx)
		if !isContextOverflow(err) || !c.options || !c.growWindow(&c.window) {
			return reply, err
		}
	}
}

func (c *chat) request() chatRequest {
	request := chatRequest{
		Model: c.Model, Stream: true, KeepAlive: c.Config.KeepAlive, Messages: c.Messages(c.system), Options: chatOptions{Temperature: c.Config.Temperature},
	}
	if c.schema {
		request.Format = c.Request.Schema
	}
	if c.options {
		request.Truncate = &c.window.cut
	}
	if c.options && c.window.raised {
		request.Options.Window = c.window.size
	}
	return request
}

func (c *chat) send(ctx context.Context) (driver.Reply, error) {
	ctx, cancel := c.Limit(ctx)
	defer cancel()
	var content strings.Builder
	var last chatChunk
	unfinished := false
	err := stream(ctx, c.session, "/api/chat", c.request(), func(chunk chatChunk) (done bool) {
		if chunk.Message.Thinking != "" && last.Message.Thinking == "" {
			c.Thinking()
		}
		last = chunk
		content.WriteString(chunk.Message.Content)
		c.Text(chunk.Message.Content)
		if chunk.Done != nil {
			unfinished, done = !*chunk.Done, *chunk.Done
		}
		return done
	})
	if err != nil {
		return driver.Reply{}, err
	}
	if unfinished {
		return driver.Reply{}, c.Fail(driver.KindHTTPError, driver.Details{}, "stopped in the middle of its reply; try again, or see Ollama's log")
	}
	// Older servers cut the prompt whatever they are told.
	if last.InputTokens == c.window.size {
		c.allowCut(&c.window)
	}
	reply := driver.Reply{Text: content.String(), Model: last.Model}
	if last.InputTokens+last.OutputTokens > 0 {
		reply.Usage = &driver.Usage{InputTokens: last.InputTokens, OutputTokens: last.OutputTokens}
	}
	return c.Finish(reply, last.DoneReason, driver.Details{})
}
