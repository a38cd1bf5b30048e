package call

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/internal/fault"
)

// An Extra is something in a request that the user did not ask for.
type Extra struct {
	// On is cleared once a server has refused it.
	On *bool
	// Words identify it in a server's error message.
	Words []string
	// Suspect means that it is also dropped when the error names no extra.
	Suspect bool
	// Silences means that it makes some models write nothing, so it is dropped after an empty reply.
	Silences bool
}

// SchemaWords appear in the errors of servers and CLIs that refuse native structured output.
var SchemaWords = []string{"schema", "response_format", "response format", "grammar", "structured output"}

// SystemWords appear in the errors of servers that refuse a system message.
var SystemWords = []string{"system role", "system message", "system prompt", "'system'", `"system"`, "developer instruction", "roles must alternate"}

const (
	maxRetries = 4
	firstPause = 500 * time.Millisecond
)

// Resend returns the result of ask, which makes one request to a server. Until the model begins to write, nothing
// is paid for, so it retries: after a pause if the server is busy, or without an extra that the server refuses.
func (c *Call) Resend(ctx context.Context, ask func() (driver.Reply, error), extras ...Extra) (driver.Reply, error) {
	var spent *driver.Usage
	var waited time.Duration
	for retries := 0; ; {
		reply, err := ask()
		spent = AddUsage(spent, reply.Usage)
		reply.Usage = spent
		failed, _ := errors.AsType[*driver.Error](err)
		status, _ := errors.AsType[*StatusError](err)
		switch {
		case failed != nil && failed.Kind == driver.KindEmptyOutput && reply.Cut == "":
			if !dropWhere(extras, func(x Extra) bool { return x.Silences }) {
				return reply, err
			}
		case status == nil || c.begun:
			return reply, err
		case status.retryable():
			pause := cmp.Or(fault.Delay(cmp.Or(status.RetryAfter, fault.RetryAfter(status.Error()))), firstPause<<retries)
			retries++
			waited += pause
			if retries > maxRetries || waited > Patience || !c.pause(ctx, pause, status) {
				return reply, cmp.Or(c.Interrupted(ctx), err)
			}
		case !status.drop(extras):
			return reply, err
		}
	}
}

// pause waits for d. It returns false when ctx ends first, and at once when its deadline is too close.
func (c *Call) pause(ctx context.Context, d time.Duration, cause *StatusError) bool {
	if deadline, has := ctx.Deadline(); has && time.Until(deadline) < d {
		return false
	}
	c.Activity("Retrying:", c.Hide(cause.Error()))
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// retryable reports whether the server did no work and may accept a retry soon. After a 500 or a 504, it may have done the work.
func (e *StatusError) retryable() bool {
	const overloaded = 529
	return slices.Contains([]int{http.StatusTooManyRequests, http.StatusServiceUnavailable, overloaded}, e.Status) && !fault.Spent(string(e.Body))
}

// drop switches off the extras that the server may have refused, and reports whether there were any.
func (e *StatusError) drop(extras []Extra) bool {
	body := strings.ToLower(string(e.Body))
	if kind, _ := fault.Classify(body); kind != "" || fault.OfStatus(e.Status) != "" {
		return false
	}
	// A validation error may echo the whole request, so the cause is looked for in its message first.
	for _, words := range []string{strings.ToLower(e.Error()), body} {
		if dropWhere(extras, func(x Extra) bool { return mentions(words, x.Words...) }) {
			return true
		}
	}
	invalid := e.Status == http.StatusBadRequest || e.Status == http.StatusUnprocessableEntity
	explained := mentions(body, "context", "too long", "too large", "temperature", "model id", "invalid model")
	return invalid && !explained && dropWhere(extras, func(x Extra) bool { return x.Suspect })
}

// dropWhere drops one extra at a time, to keep as many as possible.
func dropWhere(extras []Extra, match func(Extra) bool) bool {
	at := slices.IndexFunc(extras, func(x Extra) bool { return *x.On && match(x) })
	if at >= 0 {
		*extras[at].On = false
	}
	return at >= 0
}

func mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// WithSchemaFallback returns ask's result. If the agent's program refused the
// request's schema before it wrote anything, it calls ask again with no schema.
func (c *Call) WithSchemaFallback(ask func() (driver.Reply, error)) (driver.Reply, error) {
	reply, err := ask()
	failed, ok := errors.AsType[*driver.Error](err)
	schemaRefused := ok && failed.Kind == driver.KindNonZeroExit &&
		mentions(strings.ToLower(strings.TrimPrefix(failed.Message, c.Config.Name)), SchemaWords...)
	if !schemaRefused || c.Request.Schema == nil || c.begun {
		return reply, err
	}
	c.Request.Schema = nil
	return ask()
}

// AddUsage returns the sum of two usages, either of which may be nil.
func AddUsage(a, b *driver.Usage) *driver.Usage {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	sum := &driver.Usage{
		InputTokens: a.InputTokens + b.InputTokens, CachedTokens: a.CachedTokens + b.CachedTokens,
		OutputTokens: a.OutputTokens + b.OutputTokens, CostUSD: cmp.Or(a.CostUSD, b.CostUSD),
	}
	if a.CostUSD != nil && b.CostUSD != nil {
		sum.CostUSD = new(*a.CostUSD + *b.CostUSD)
	}
	return sum
}
