package pretty

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"palabre/cmd/internal/render"
	"palabre/engine"
)

// Elapsed gives "0.4s", "12s" or "3m05s".
func Elapsed(d time.Duration) string {
	seconds := int(d.Seconds())
	switch {
	case seconds < 10:
		return fmt.Sprintf("%.1fs", d.Truncate(100*time.Millisecond).Seconds())
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	}
	return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
}

// Spent says what is known of a run's usage. A "+" follows a total that some call did not report to.
func (t *Transcript) Spent(u engine.Usage) string {
	if u.Calls == 0 {
		return ""
	}
	return t.Facts(t.Count(u.Calls, "call", "appel"), render.Tokens(u.InputTokens+u.OutputTokens, u.Partial), render.Cost(u.CostUSD, u.CostPartial))
}

// callFigures says what one call took, and what its trailer declared.
func (t *Transcript) callFigures(effect *engine.Effect) string {
	facts := []string{Elapsed(effect.EndedAt.Sub(effect.StartedAt)), effect.Model}
	if u := effect.Usage; u != nil {
		facts = append(facts, render.Tokens(u.InputTokens+u.OutputTokens, false))
		if u.CostUSD != nil {
			facts = append(facts, render.Cost(*u.CostUSD, false))
		}
	}
	var trailer map[string]json.RawMessage
	_ = json.Unmarshal(effect.Trailer, &trailer) // most calls have none
	for _, name := range slices.Sorted(maps.Keys(trailer)) {
		value := string(trailer[name])
		_ = json.Unmarshal(trailer[name], &value) // anything but a string stays as it is written
		facts = append(facts, name+": "+value)
	}
	return t.Facts(facts...)
}
