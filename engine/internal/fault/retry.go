package fault

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/internal/lazy"
	"palabre/engine/text"
)

const (
	cue    = `(?i)\b(?:try again|retry(?:ing|[-_ ]?after|[-_ ]?delay)?|resets?(?:_at)?|available again)\b["':= ]*(?:(?:in|after|at|on)\b[: ]*)?`
	amount = `(\d+(?:\.\d+)?) ?(milliseconds?|ms|days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)`
)

var (
	timestampHint = lazy.Regexp(cue + `(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|UTC|[+-]\d\d:\d\d)?`)
	dateHint      = lazy.Regexp(cue + `([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (\d{4}),? (?:at )?(\d{1,2}:\d\d) ?([ap]m)`)
	clockHint     = lazy.Regexp(cue + `(\d{1,2})(?::(\d\d) ?([ap]m)?| ?([ap]m))\b`)
	durationHint  = lazy.Regexp(cue + `(?:about |~)?((?:` + amount + `(?:,? and |,? )?)+)\b`)
	durationPart  = lazy.Regexp(`(?i)` + amount)
	headerHint    = lazy.Regexp(`(?i)\bretry[-_ ]?after["':= ]+(\d+)\b`)
)

// RetryAfter finds in an error text when a usage limit lifts. It is zero when the text does not say.
func RetryAfter(errorText string) driver.RetryAfter {
	if m := timestampHint().FindStringSubmatch(errorText); m != nil {
		return timestamp(m[1], m[2], m[3], strings.ToUpper(m[4]))
	}
	if m := dateHint().FindStringSubmatch(errorText); m != nil {
		at, err := time.ParseInLocation("Jan 2 2006 3:04 PM", strings.ToUpper(strings.Join(m[1:], " ")), time.Local)
		if err == nil {
			return At(at)
		}
	}
	if m := clockHint().FindStringSubmatch(errorText); m != nil {
		return clock(m[1], m[2], strings.ToLower(m[3]+m[4]))
	}
	if m := durationHint().FindStringSubmatch(errorText); m != nil {
		return duration(m[1])
	}
	if m := headerHint().FindStringSubmatch(errorText); m != nil {
		return RetryAfterHeader(m[1])
	}
	return driver.RetryAfter{}
}

// RetryAfterHeader reads the value of an HTTP Retry-After header.
func RetryAfterHeader(value string) driver.RetryAfter {
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 && seconds < 1<<32 {
		return driver.RetryAfter{Seconds: seconds}
	}
	if at, err := http.ParseTime(value); err == nil {
		return At(at)
	}
	return driver.RetryAfter{}
}

// Delay is the time until a limit lifts, or 0 when that is not known. A time of day is taken to be far off.
func Delay(r driver.RetryAfter) time.Duration {
	if r.At == "" {
		return time.Duration(r.Seconds * float64(time.Second))
	}
	at, err := time.Parse(time.RFC3339, r.At)
	if err != nil {
		return time.Hour
	}
	return max(time.Until(at), 0)
}

// At is the RetryAfter of a known time.
func At(t time.Time) driver.RetryAfter {
	return driver.RetryAfter{At: text.Timestamp(t)}
}

func timestamp(date, minute, seconds, zone string) driver.RetryAfter {
	if seconds == "" {
		seconds = ":00"
	}
	layout := time.RFC3339
	switch zone {
	case "":
		layout = "2006-01-02T15:04:05"
	case "UTC":
		zone = "Z"
	}
	at, err := time.ParseInLocation(layout, date+"T"+minute+seconds+zone, time.Local)
	if err != nil {
		return driver.RetryAfter{}
	}
	return At(at)
}

func clock(hours, minutes, meridiem string) driver.RetryAfter {
	hour, _ := strconv.Atoi(hours)
	minute, _ := strconv.Atoi(minutes) // "3pm" has none
	if hour > 23 || minute > 59 || meridiem != "" && hour > 12 {
		return driver.RetryAfter{}
	}
	switch meridiem {
	case "am":
		hour %= 12
	case "pm":
		hour = hour%12 + 12
	}
	return driver.RetryAfter{At: fmt.Sprintf("%02d:%02d", hour, minute)}
}

func duration(words string) driver.RetryAfter {
	const year = 365 * 24 * 3600
	var seconds float64
	for _, m := range durationPart().FindAllStringSubmatch(words, -1) {
		n, _ := strconv.ParseFloat(m[1], 64)
		switch unit := strings.ToLower(m[2]); {
		case unit == "ms", strings.HasPrefix(unit, "milli"):
			n /= 1000
		case unit[0] == 'm':
			n *= 60
		case unit[0] == 'h':
			n *= 3600
		case unit[0] == 'd':
			n *= 24 * 3600
		}
		seconds += n
	}
	if seconds > year {
		return driver.RetryAfter{}
	}
	return driver.RetryAfter{Seconds: seconds}
}
