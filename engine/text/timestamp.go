package text

import "time"

// Timestamp writes a time as palabre's JSON does: ISO 8601, in UTC, with milliseconds.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
