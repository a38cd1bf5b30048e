package call

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"palabre/engine/driver"
	"palabre/engine/internal/awake"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/inflight"
)

// DefaultSystemPrompt goes to a bare model whose config has no systemPrompt.
const DefaultSystemPrompt = "You are one of several agents working on a user's question. " +
	"Follow the instructions in the message. You have no tools: rely on what the message holds."

// A Message is one entry of a chat request.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Messages are the call's prompt as a chat. ownSystem adds a system message where the config has none.
func (c *Call) Messages(ownSystem bool) []Message {
	prompt := Message{"user", c.Request.Prompt}
	if c.Config.SystemPrompt == "" && !ownSystem {
		return []Message{prompt}
	}
	return []Message{{"system", cmp.Or(c.Config.SystemPrompt, DefaultSystemPrompt)}, prompt}
}

// An Exchange is one HTTP request: a POST of Body as JSON, or a GET when Body is nil.
type Exchange struct {
	URL  string
	Body any
	// Into receives the body of a successful response as it arrives. It returns io.EOF when it has all that it needs.
	Into io.Writer
}

// Send makes the request. Its error is a *StatusError, a *driver.Error or that of x.Into.
// unreachable tells the user what to do when the server does not answer.
func (c *Call) Send(ctx context.Context, x Exchange, unreachable string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silent := c.silent()
	silence := awake.AfterFunc(c.silence, func() { cancel(silent) })
	defer silence.Stop()

	response, err := x.send(ctx, c.key)
	if err != nil {
		if request, ok := errors.AsType[*url.Error](err); ok {
			err = request.Err
		}
		return c.lost(ctx, "cannot reach %s: %v; %s", x.URL, err, unreachable)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		const enough = 64 << 10
		body, _ := io.ReadAll(io.LimitReader(response.Body, enough)) // the status alone will do
		return &StatusError{response.StatusCode, body, fault.RetryAfterHeader(response.Header.Get("Retry-After"))}
	}
	var meter inflight.Meter
	defer meter.Close()
	buffer := make([]byte, 16<<10)
	for seen := int64(0); ; {
		n, err := response.Body.Read(buffer)
		silence.Restart()
		seen += int64(n)
		if seen > c.Config.MaxOutputBytes {
			return c.tooLarge(0)
		}
		meter.Add(ctx, n, silence.Restart)
		switch _, refused := x.Into.Write(buffer[:n]); {
		case refused != nil && !errors.Is(refused, io.EOF):
			return refused
		case refused != nil, errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return c.lost(ctx, "lost its connection to %s: %v; try again", x.URL, err)
		}
	}
}

func (c *Call) lost(ctx context.Context, format string, args ...any) error {
	if err := c.Interrupted(ctx); err != nil {
		return err
	}
	return c.Fail(driver.KindHTTPError, driver.Details{}, format, args...)
}

func (x Exchange) send(ctx context.Context, key secret) (*http.Response, error) {
	method, body := http.MethodGet, new(bytes.Buffer)
	if x.Body != nil {
		method = http.MethodPost
		if err := json.NewEncoder(body).Encode(x.Body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, x.URL, body)
	if err != nil {
		return nil, err
	}
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+string(key))
	}
	request.Header.Set("Content-Type", "application/json")
	return http.DefaultClient.Do(request)
}
