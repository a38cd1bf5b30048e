package engine

import (
	"cmp"
	"time"

	"palabre/engine/driver"
)

const (
	// unknownOutage is how long a stand-in stays when nobody has said when the agent is back.
	unknownOutage = time.Hour
	// longestBackoff bounds the pause between two tries of a limit that does not lift.
	longestBackoff = 30 * time.Minute
)

// An outage is a time in which an agent answers no call.
type outage struct {
	cause *Failure
	began time.Time
	// resets is zero when the vendor has not said. retryAt is when a run that waits tries again.
	resets, retryAt time.Time
	// over is set once a call has waited it out.
	over bool
	// standIns holds those that a warning has named. waitAnnounced is set once a notice has told of the wait.
	standIns      map[agentModel]bool
	waitAnnounced bool
}

// newOutage takes the number of outages that the agent has had since its last reply.
func newOutage(cause *Failure, now time.Time, earlier int) *outage {
	o := &outage{cause: cause, began: now, resets: resetTime(cause.Details.RetryAfter, now), standIns: map[agentModel]bool{}}
	pause := time.Second
	if o.resets.IsZero() {
		pause = time.Minute
	}
	o.retryAt = now.Add(min(pause<<min(earlier, 16), longestBackoff))
	if o.resets.After(o.retryAt) {
		o.retryAt = o.resets
	}
	return o
}

// lasts is false of a nil outage.
func (o *outage) lasts(now time.Time) bool {
	return o != nil && !o.over && now.Before(cmp.Or(o.resets, o.began.Add(unknownOutage)))
}

// resetTime is zero unless the vendor has named a time to come. A time of day is in now's zone.
func resetTime(after driver.RetryAfter, now time.Time) time.Time {
	at, _ := time.Parse(time.RFC3339, after.At)
	if clock, err := time.Parse("15:04", after.At); err == nil {
		// Vendors drop the seconds, so the limit may hold to the end of that minute.
		at = time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute()+1, 0, 0, now.Location())
		// A time that has only just passed is a limit that is late to lift, and not tomorrow's.
		const late = 15 * time.Minute
		if at.Before(now.Add(-late)) {
			at = at.AddDate(0, 0, 1)
		}
	} else if after.At == "" {
		at = now.Add(time.Duration(min(after.Seconds, 1e9) * float64(time.Second)))
	}
	if !at.After(now) {
		return time.Time{}
	}
	return at.In(now.Location())
}

func clockTime(t time.Time) string { return t.Format("2006-01-02 15:04 MST") }

// wallClock goes on while the machine sleeps, as a vendor's limit does.
func (r *run) wallClock() time.Time { return r.host.Now().Round(0) }
