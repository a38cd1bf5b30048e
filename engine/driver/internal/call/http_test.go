package call

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"palabre/engine/driver"
)

// A server is reached without a socket, so that a test's clock can be a fake one.
type server func(*http.Request) *http.Response

func (s server) RoundTrip(r *http.Request) (*http.Response, error) { return s(r), nil }

func serve(t *testing.T, s server) {
	before := http.DefaultClient.Transport
	http.DefaultClient.Transport = s
	t.Cleanup(func() { http.DefaultClient.Transport = before })
}

func kindOf(err error) driver.Kind {
	if failed, ok := errors.AsType[*driver.Error](err); ok {
		return failed.Kind
	}
	return ""
}

func TestLimitsOnTime(t *testing.T) {
	for name, c := range map[string]struct {
		cfg         driver.Config
		pause, busy time.Duration
		want        driver.Kind
		after       time.Duration
	}{
		"slow and steady":       {pause: 9 * time.Minute, busy: 45 * time.Minute, after: 45 * time.Minute},
		"silent":                {pause: time.Hour, busy: time.Hour, want: driver.KindIdleTimeout, after: defaultSilence},
		"without end":           {pause: time.Minute, busy: 3 * time.Hour, want: driver.KindTimeout, after: defaultTotal},
		"timeoutMs is a total":  {cfg: driver.Config{TimeoutMs: 180_000}, pause: time.Second, busy: time.Hour, want: driver.KindTimeout, after: 3 * time.Minute},
		"and it allows silence": {cfg: driver.Config{TimeoutMs: 1_800_000}, pause: 20 * time.Minute, busy: 20 * time.Minute, after: 20 * time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			serve(t, func(r *http.Request) *http.Response {
				body, writer := io.Pipe()
				go func() {
					for time.Since(start) < c.busy && r.Context().Err() == nil {
						select {
						case <-r.Context().Done():
						case <-time.After(c.pause):
							_, _ = io.WriteString(writer, "more")
						}
					}
					writer.CloseWithError(r.Context().Err())
				}()
				return &http.Response{StatusCode: http.StatusOK, Body: body}
			})
			call := New(c.cfg, driver.Request{})
			ctx, cancel := call.Limit(t.Context())
			defer cancel()
			err := call.Send(ctx, Exchange{URL: "http://127.0.0.1/", Into: io.Discard}, "")
			if took := time.Since(start); kindOf(err) != c.want || took != c.after {
				t.Errorf("%s: got %v after %v", name, err, took)
			}
		})
	}
}

func TestWaitingForABusyServer(t *testing.T) {
	for name, c := range map[string]struct {
		status           int
		retryAfter, body string
		requests         int
		waited           time.Duration
	}{
		"with no advice":       {status: 503, requests: 5, waited: 7500 * time.Millisecond},
		"as the header says":   {status: 429, retryAfter: "8", requests: 3, waited: 16 * time.Second},
		"as its words say":     {status: 429, body: "Rate limit. Try again in 15s", requests: 2, waited: 15 * time.Second},
		"not for long":         {status: 429, retryAfter: "21", requests: 1},
		"not for a quota":      {status: 429, retryAfter: "1", body: `{"error":"Rate limit: free-models-per-day"}`, requests: 1},
		"not if it may be run": {status: 504, requests: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, requests := time.Now(), 0
			serve(t, func(*http.Request) *http.Response {
				requests++
				return &http.Response{StatusCode: c.status, Header: http.Header{"Retry-After": {c.retryAfter}}, Body: io.NopCloser(strings.NewReader(c.body))}
			})
			call := New(driver.Config{}, driver.Request{})
			_, err := call.Resend(t.Context(), func() (driver.Reply, error) {
				return driver.Reply{}, call.Send(t.Context(), Exchange{URL: "http://127.0.0.1/", Into: io.Discard}, "")
			})
			if err == nil || requests != c.requests || time.Since(start) != c.waited {
				t.Errorf("%s: got %v after %d requests in %v", name, err, requests, time.Since(start))
			}
		})
	}
}
