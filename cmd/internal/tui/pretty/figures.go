package pretty

import (
	"fmt"
	"strings"
	"time"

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
	return t.Facts(t.Count(u.Calls, "call", "appel"), tokens(u.InputTokens+u.OutputTokens, u.Partial), cost(u.CostUSD, u.CostPartial))
}

// callFigures says what one call took, and what its trailer declared.
func (t *Transcript) callFigures(effect *engine.Effect) string {
	facts := []string{Elapsed(effect.EndedAt.Sub(effect.StartedAt)), effect.Model}
	if u := effect.Usage; u != nil {
		facts = append(facts, tokens(u.InputTokens+u.OutputTokens, false))
		if u.CostUSD != nil {
			facts = append(facts, cost(*u.CostUSD, false))
		}
	}
	for _, m := range members(effect.Trailer) {
		facts = append(facts, m.name+": "+m.text())
	}
	return t.Facts(facts...)
}

func tokens(n int, partial bool) string {
	switch {
	case n <= 0:
		return ""
	case n < 1000:
		return atLeast(fmt.Sprint(n), partial) + " tokens"
	}
	return atLeast(strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/1000), ".0")+"k", partial) + " tokens"
}

func cost(dollars float64, partial bool) string {
	switch {
	case dollars <= 0:
		return ""
	case dollars < 0.1:
		return atLeast(fmt.Sprintf("$%.4f", dollars), partial)
	}
	return atLeast(fmt.Sprintf("$%.2f", dollars), partial)
}

func atLeast(figure string, partial bool) string {
	if partial {
		return figure + "+"
	}
	return figure
}
