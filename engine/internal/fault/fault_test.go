package fault

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"palabre/engine/driver"
)

func TestClassify(t *testing.T) {
	for errorText, want := range map[string]driver.Kind{
		"starting\nERROR: Rate Limit hit\n": driver.KindUsageLimit,
		"unknown model\nquota exceeded":     driver.KindUsageLimit,
		"You've hit your weekly limit":      driver.KindUsageLimit,
		"the model is not supported here":   driver.KindUnsupportedModel,
		"status 401 Unauthorized":           driver.KindAuthFailed,
		"segmentation fault":                "",
	} {
		if kind, line := Classify(errorText); kind != want || strings.Contains(line, "\n") || (line == "") != (want == "") {
			t.Errorf("%q: got %q, %q", errorText, kind, line)
		}
	}
}

func TestLimitOnScreen(t *testing.T) {
	for screen, want := range map[string]bool{
		"Individual quota reached. Resets in 2h": true,
		"hello\n  Too many requests":             true,
		"got HTTP 429 back":                      true,
		"Error: usage limit":                     true,
		"Too many requests would hurt the cache": false,
		"Add a rate limit to the API.":           false,
		"error: unknown model":                   false,
	} {
		if _, found := LimitOnScreen(screen); found != want {
			t.Errorf("%q: got %v", screen, found)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for errorText, want := range map[string]driver.RetryAfter{
		"Try again in 20 seconds.":               {Seconds: 20},
		"try again in 1 day, 2 hours and 3 mins": {Seconds: 93780},
		"Resets in 2h30m5s":                      {Seconds: 9005},
		"Please retry in 1.5s":                   {Seconds: 1.5},
		"try again in 250ms":                     {Seconds: 0.25},
		`"retryDelay": "31s"`:                    {Seconds: 31},
		"Retry-After: 120":                       {Seconds: 120},
		"or try again at 3:16 PM.":               {At: "15:16"},
		"resets 12:05am (UTC)":                   {At: "00:05"},
		"resets 3pm":                             {At: "15:00"},
		"reset at 18:30":                         {At: "18:30"},
		"resets at 2031-01-02T03:04:05+01:00":    {At: "2031-01-02T02:04:05.000Z"},
		"try again after 2031-01-02 03:04 UTC":   {At: "2031-01-02T03:04:00.000Z"},
		"try again at Jan 2nd, 2031 3:04 PM.":    At(time.Date(2031, 1, 2, 15, 4, 0, 0, time.Local)),
		"your 5-hour limit, used for 3 hours":    {},
		"try again at 27:00":                     {},
		"try again in 3 months":                  {},
		"try again later":                        {},
	} {
		if got := RetryAfter(errorText); got != want {
			t.Errorf("%q: got %+v, want %+v", errorText, got, want)
		}
	}
	if got := RetryAfterHeader("Thu, 02 Jan 2031 03:04:05 GMT"); got.At != "2031-01-02T03:04:05.000Z" {
		t.Errorf("a date in the header: got %+v", got)
	}
}

func TestLastLines(t *testing.T) {
	if got, want := LastLines("0\n1\n2\n3\n4\n5\n6\n7\n\x1b[31m8\n\n8\n"), "1\n2\n3\n4\n5\n6\n7\n8"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzErrorText(f *testing.F) {
	f.Add("usage limit, try again in " + strings.Repeat("9", 400) + "s")
	f.Add("rate limit \x1b[1m" + strings.Repeat("é", 9000))
	f.Fuzz(func(t *testing.T, errorText string) {
		if _, err := json.Marshal(RetryAfter(errorText)); err != nil {
			t.Error(err)
		}
		_, line := Classify(errorText)
		for s, limit := range map[string]int{line: quoteLimit, LastLines(errorText): linesLimit, *Excerpt(errorText): excerptLimit} {
			if !utf8.ValidString(s) || utf8.RuneCountInString(s) > limit || strings.Contains(s, "\x1b") {
				t.Errorf("%q is not clean text of at most %d characters", s, limit)
			}
		}
	})
}

func TestServerStatus(t *testing.T) {
	for text, want := range map[string]int{
		"API Error: 500 The server broke.":                        500,
		"API Error: Repeated 529 Overloaded errors":               529,
		"We’re currently experiencing high demand, which may ...": 503,
		"unexpected status 502 Bad Gateway":                       502,
		"API Error: 400 bad request":                              0,
		"main.go:503: undefined: x":                               0,
		"error: 512 tests failed":                                 0,
	} {
		if got := ServerStatus(text); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}
