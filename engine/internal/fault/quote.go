package fault

import (
	"slices"
	"strings"

	"palabre/engine/text"
)

// The most characters that an error takes from an agent.
const (
	quoteLimit   = 500
	linesLimit   = 1200
	linesQuoted  = 8
	excerptLimit = 4000
)

// Quote makes an agent's words fit in a message: clean, on one line and short.
func Quote(s string) string {
	s = strings.Join(strings.Fields(text.Clean(s)), " ")
	if runes := []rune(s); len(runes) > quoteLimit {
		return string(runes[:quoteLimit-1]) + "…"
	}
	return s
}

// LastLines quotes the last distinct lines of an output, which is where programs explain a failure.
func LastLines(output string) string {
	var kept []string
	for _, line := range slices.Backward(strings.Split(*Excerpt(output), "\n")) {
		line = strings.TrimSpace(line)
		if line != "" && len(kept) < linesQuoted && !slices.Contains(kept, line) {
			kept = append(kept, line)
		}
	}
	slices.Reverse(kept)
	return tail(strings.Join(kept, "\n"), linesLimit)
}

// Excerpt is the clean end of an output, for driver.Details.
func Excerpt(output string) *string {
	return new(tail(strings.TrimSpace(text.Clean(output)), excerptLimit))
}

func tail(s string, limit int) string {
	const longestRune = 4
	if runes := []rune(s[max(0, len(s)-longestRune*(limit+1)):]); len(runes) > limit {
		return "…" + string(runes[len(runes)-limit+1:])
	}
	return s
}
