package driver

import (
	"encoding/json"
	"fmt"
)

// RetryAfter is when a vendor says to retry: a delay or a time.
// In JSON it is a number for a delay and a string for a time.
type RetryAfter struct {
	Seconds float64
	// At is a UTC ISO 8601 time, or "HH:mm" when the vendor gave only a time of day.
	At string
}

func (r RetryAfter) String() string {
	if r.At != "" {
		return "at " + r.At
	}
	return fmt.Sprintf("in %g s", r.Seconds)
}

// MarshalJSON implements json.Marshaler.
func (r RetryAfter) MarshalJSON() ([]byte, error) {
	if r.At != "" {
		return json.Marshal(r.At)
	}
	return json.Marshal(r.Seconds)
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *RetryAfter) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		return json.Unmarshal(data, &r.At)
	}
	return json.Unmarshal(data, &r.Seconds)
}
