package call

import (
	"cmp"
	"fmt"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/fault"
	"palabre/engine/text"
)

// Fail makes an error whose message follows the agent's name.
func (c *Call) Fail(kind driver.Kind, details driver.Details, format string, args ...any) *driver.Error {
	return &driver.Error{Kind: kind, Message: c.Sentence(format, args...), Details: details}
}

// Refuse is the failure of a call that is not made, since the agent could not be held to what it may do.
func (c *Call) Refuse(format string, args ...any) error {
	return c.Fail(driver.KindSpawnFailed, driver.Details{Command: c.Config.Command}, format, args...)
}

// Sentence makes a message that follows the agent's name.
func (c *Call) Sentence(format string, args ...any) string {
	return text.Clean(c.Config.Name + " " + fmt.Sprintf(format, args...))
}

// A Refusal is a failure as an agent or its vendor reports it.
type Refusal struct {
	// Kind is empty when it must be parsed from Words.
	Kind  driver.Kind
	Words string
	// RetryAfter is zero when it must be parsed from Words.
	RetryAfter driver.RetryAfter
	// Rejected is the output that the agent's own check turned down, for KindInvalidOutput.
	Rejected string
}

// Explain returns the error for a usage limit, or a refused key, model or output. It returns nil for
// any other refusal. signIn tells the user how to fix this agent's credentials.
func (c *Call) Explain(r Refusal, details driver.Details, signIn string) *driver.Error {
	kind, line := fault.Classify(r.Words)
	if r.Kind != "" && r.Kind != kind {
		kind, line = r.Kind, fault.Quote(r.Words)
	}
	line = strings.TrimRight(line, ".")
	switch kind {
	case driver.KindUsageLimit:
		details.RetryAfter = cmp.Or(r.RetryAfter, fault.RetryAfter(r.Words))
		when := "later"
		if details.RetryAfter != (driver.RetryAfter{}) {
			when = details.RetryAfter.String()
		}
		return c.Fail(kind, details, "hit a usage limit: %s; resume %s, or seat another agent", line, when)
	case driver.KindUnsupportedModel:
		details.Model = c.Model
		return c.Fail(kind, details, "cannot use this model: %s; choose another, or leave the model unset", line)
	case driver.KindInvalidOutput:
		return c.Fail(kind, details, "gave no output that fits its schema: %s", line)
	case driver.KindAuthFailed:
		return c.Fail(kind, details, "could not sign in: %s; %s", line, signIn)
	}
	return nil
}

func (c *Call) tooLarge(seen int64) *driver.Error {
	limit := c.Config.MaxOutputBytes
	return c.Fail(driver.KindOutputTooLarge, driver.Details{MaxOutputBytes: limit, OutputBytes: seen},
		"wrote more than %d bytes; raise its maxOutputBytes in the config if that is expected", limit)
}
