package guard

import (
	"strconv"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/fault"
)

// OpenCodeLog returns the value of key="value" in a line of OpenCode's log.
func OpenCodeLog(line, key string) string {
	_, rest, _ := strings.Cut(line, " "+key+"=")
	// Where there is no such quoted value, both give "".
	quoted, _ := strconv.QuotedPrefix(rest)
	value, _ := strconv.Unquote(quoted)
	return value
}

// OpenCodeRetry reads a line of the log, the only place where OpenCode tells why it is retrying.
// exhausted is true for a quota or a plan's limit, which it would wait out, even for hours.
func OpenCodeRetry(line string) (cause string, exhausted bool) {
	if OpenCodeLog(line, "message") != "stream error" {
		return "", false
	}
	cause = strings.TrimPrefix(OpenCodeLog(line, "error.error"), "AI_APICallError: ")
	kind, _ := fault.Classify(cause)
	return cause, kind == driver.KindUsageLimit && fault.Spent(cause)
}
