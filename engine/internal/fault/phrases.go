// Package fault turns what went wrong with an agent into a driver.Error:
// it reads vendors' error texts, and writes the message for each kind.
package fault

import (
	"net/http"
	"strconv"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/lazy"
)

// phrases are tried in order, and matched without regard to case.
var phrases = []struct {
	kind driver.Kind
	any  []string
}{
	{driver.KindUsageLimit, []string{
		"usage limit", "rate limit", "quota exceeded", "quota reached", "resource_exhausted", "too many requests",
		"insufficient_quota", "exceeded your current quota", "credit balance is too low", "billing hard limit",
		"you've hit your", "you’ve hit your", "exhausted your daily quota", "exhausted your capacity",
	}},
	{driver.KindUnsupportedModel, []string{
		"model is not supported", "model is unsupported", "unsupported model", "model_not_found",
		"not supported when using", "model does not exist", "unknown model", "model not found",
	}},
	{driver.KindAuthFailed, []string{
		"401 unauthorized", "invalid api key", "invalid_api_key", "incorrect api key", "invalid x-api-key",
		"api key not valid", "not logged in", "authentication_error",
	}},
}

// Classify reads an agent's error text, never its reply. It returns KindUsageLimit, KindUnsupportedModel
// or KindAuthFailed and the line that says so, or an empty kind.
func Classify(errorText string) (kind driver.Kind, line string) {
	for _, group := range phrases {
		for line := range strings.Lines(errorText) {
			lower := strings.ToLower(line)
			for _, phrase := range group.any {
				if strings.Contains(lower, phrase) {
					return group.kind, Quote(line)
				}
			}
		}
	}
	return "", ""
}

// Spent reports whether a quota is used up, so that no retry helps. It is false for a rate limit, which lifts soon.
func Spent(errorText string) bool { return spentQuota().MatchString(errorText) }

var (
	limitSentence = lazy.Regexp(`(?i)^(individual quota reached|too many requests)([.!]|$)|resource_exhausted|insufficient_quota|\bHTTP 429\b`)
	spentQuota    = lazy.Regexp(`(?i)quota|usage.limit|spend(ing)?.limit|hard.limit|(insufficient|out of|no more).(credit|balance|fund)|credit balance|` +
		`daily|weekly|monthly|per.?(day|week|month)|ve hit your|exhausted your`)
	// These match the start of the program's own error messages, but not a sentence of a reply.
	ownLimit = lazy.Regexp(`(?i)^\W*(you(['’]ve| have) (hit|reached|exceeded|exhausted) your[\w -]{0,30} (limit|quota|capacity)|you(['’]re| are) out of [\w ]{0,20}(usage|credits)|` +
		`([\w-]+ ){0,3}(limit|quota) (reached|exceeded)\s*($|[^\w\s,])|credit balance is too low)`)
	ownLogin    = lazy.Regexp(`(?i)^\W*(invalid api key|not logged in)\s*($|[^\w\s,])`)
	errorPrefix = lazy.Regexp(`(?i)^((api )?error|fatal|warning):`)
)

// LimitOnScreen finds a usage limit in a terminal's output, where errors and the reply are mixed.
// It is stricter than Classify, since a reply may well discuss rate limits.
func LimitOnScreen(screen string) (line string, found bool) {
	for line := range strings.Lines(screen) {
		line = strings.TrimSpace(line)
		if limitSentence().MatchString(line) {
			return Quote(line), true
		}
		if errorPrefix().MatchString(line) {
			if kind, quoted := Classify(line); kind == driver.KindUsageLimit {
				return quoted, true
			}
		}
	}
	return "", false
}

// OwnMessage finds a program's own complaint in the last lines of its stdout, where its reply would be.
// It returns KindUsageLimit, KindUnsupportedModel or KindAuthFailed and the line that says so, or an empty kind.
func OwnMessage(stdout string) (kind driver.Kind, line string) {
	const lastLines = 3
	lines := strings.Split(LastLines(stdout), "\n")
	for _, line := range lines[max(0, len(lines)-lastLines):] {
		classified, _ := Classify(line)
		switch {
		case ownLimit().MatchString(line):
			return driver.KindUsageLimit, line
		case ownLogin().MatchString(line):
			return driver.KindAuthFailed, line
		case classified != "" && (errorPrefix().MatchString(line) || limitSentence().MatchString(line)):
			return classified, line
		}
	}
	return "", ""
}

// OfStatus returns the kind that an HTTP status from a model's server stands for, or an empty kind.
func OfStatus(status int) driver.Kind {
	switch status {
	case 401:
		return driver.KindAuthFailed
	case 402, 429:
		return driver.KindUsageLimit
	}
	return ""
}

var (
	serverStatus = lazy.Regexp(`(?i)(?:api error|http|status(?: ?code)?)\W{1,4}(?:repeated )?(5\d\d)\b|\b(5\d\d) (?:overloaded|internal server error|bad gateway|service unavailable|gateway time)`)
	// serverDown is how the agent CLIs say it without a status.
	serverDown = lazy.Regexp(`(?i)currently experiencing high demand|api error: (?:connection error|unable to connect)|stream disconnected before completion`)
)

// ServerStatus returns the HTTP status, 500 or above, when a CLI's error text says that its vendor's server has failed. Otherwise it returns 0.
func ServerStatus(errorText string) int {
	if m := serverStatus().FindStringSubmatch(errorText); m != nil {
		status, _ := strconv.Atoi(m[1] + m[2]) // the pattern has only digits
		return status
	}
	if serverDown().MatchString(errorText) {
		return http.StatusServiceUnavailable
	}
	return 0
}
