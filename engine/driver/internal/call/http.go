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
	"palabre/engine/internal/fault"
)

// DefaultSystemPrompt goes to a bare model whose config has no systemPrompt.
const DefaultSystemPrompt = "You are one of several agents working on a user's question. " +
	"Follow the instructions in the message. You have no tools: rely on what the message holds."

// A Message is one entry of a chat request.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Messages are the call's prompt as a chat.
func (c *Call) Messages() []Message {
	return []Message{{"system", cmp.Or(c.Config.SystemPrompt, DefaultSystemPrompt)}, {"user", c.Request.Prompt}}
}

// An Exchange is one HTTP request: a POST of Body as JSON, or a GET when Body is nil.
type Exchange struct {
	URL    string
	Header http.Header
	Body   any
	// Into receives the body of a successful response as it arrives.
	Into io.Writer
}

// A StatusError is a response that is not a success.
type StatusError struct {
	Status     int
	Body       []byte
	RetryAfter driver.RetryAfter
}

// Error returns the server's own words, whole: they are for fault.Quote.
func (e *StatusError) Error() string {
	return cmp.Or(ErrorIn(e.Body), string(bytes.TrimSpace(e.Body)), http.StatusText(e.Status))
}

// ErrorIn returns the message in the `error` field of a JSON object, which servers give as a string or an object.
func ErrorIn(body []byte) string {
	var plain struct{ Error string }
	if json.Unmarshal(body, &plain) == nil {
		return plain.Error
	}
	var nested struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &nested) // any other shape holds no message
	return nested.Error.Message
}

// Send makes the request. Its error is a *StatusError, a *driver.Error or that of x.Into.
// unreachable tells the user what to do when the server does not answer.
func (c *Call) Send(ctx context.Context, x Exchange, unreachable string) error {
	response, err := x.send(ctx)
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
	buffer := make([]byte, 16<<10)
	for seen := int64(0); ; {
		n, err := response.Body.Read(buffer)
		if seen += int64(n); seen > c.Config.MaxOutputBytes {
			return c.tooLarge(0)
		}
		if _, refused := x.Into.Write(buffer[:n]); refused != nil {
			return refused
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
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

func (x Exchange) send(ctx context.Context) (*http.Response, error) {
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
	if x.Header != nil {
		request.Header = x.Header.Clone()
	}
	request.Header.Set("Content-Type", "application/json")
	return http.DefaultClient.Do(request)
}
