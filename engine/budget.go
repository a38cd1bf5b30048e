package engine

import (
	"cmp"
	"fmt"
	"time"
)

// Usage is what a run's agent calls have consumed.
type Usage struct {
	Calls        int     `json:"calls"`
	InputTokens  int     `json:"inputTokens"`
	CachedTokens int     `json:"cachedTokens"`
	OutputTokens int     `json:"outputTokens"`
	CostUSD      float64 `json:"costUsd"`
	// Partial is set when some call reported no tokens, and CostPartial when some call reported no price.
	Partial     bool `json:"partial"`
	CostPartial bool `json:"costPartial"`
}

func (u *Usage) add(call *Effect) {
	u.Calls++
	if call.Usage == nil {
		u.Partial, u.CostPartial = true, true
		return
	}
	u.InputTokens += max(call.Usage.InputTokens, 0)
	u.CachedTokens += max(call.Usage.CachedTokens, 0)
	u.OutputTokens += max(call.Usage.OutputTokens, 0)
	if call.Usage.CostUSD == nil {
		u.CostPartial = true
	} else {
		u.CostUSD += max(*call.Usage.CostUSD, 0)
	}
}

func (b Budget) or(other Budget) Budget {
	return Budget{
		Calls: cmp.Or(b.Calls, other.Calls), Tokens: cmp.Or(b.Tokens, other.Tokens),
		Duration: cmp.Or(b.Duration, other.Duration), Cost: cmp.Or(b.Cost, other.Cost),
	}
}

// checkBudget decides whether one more call may start beside those under way.
func (r *run) checkBudget(underWay int) *Failure {
	var spent, flag string
	switch b, u := r.plan.header.Budget, r.report.Usage; {
	case b.Calls > 0 && u.Calls+underWay >= b.Calls:
		spent, flag = fmt.Sprintf("%d call(s)", b.Calls), "calls"
	case b.Tokens > 0 && u.InputTokens+u.OutputTokens >= b.Tokens:
		spent, flag = fmt.Sprintf("%d tokens", b.Tokens), "tokens"
	case b.Cost > 0 && u.CostUSD >= b.Cost:
		spent, flag = fmt.Sprintf("$%g", b.Cost), "cost"
	case b.Duration > 0 && r.active() >= b.Duration:
		spent, flag = b.Duration.String(), "duration"
	default:
		return nil
	}
	failure := failf(KindBudgetExceeded, "the budget of %s is spent; raise --max-%s to go on", spent, flag)
	failure.Budget = flag
	return failure
}

// unmetered says, once for each agent, that a budget cannot count what it uses.
func (r *run) unmetered(call *Effect) (warning string) {
	switch b := r.plan.header.Budget; {
	case call.Failure != nil || r.warned[call.Agent]:
		return ""
	case b.Tokens > 0 && call.Usage == nil:
		warning = "tokens"
	case b.Cost > 0 && (call.Usage == nil || call.Usage.CostUSD == nil):
		warning = "cost"
	default:
		return ""
	}
	r.warned[call.Agent] = true
	return fmt.Sprintf("%s reports no %s, so the budget does not count its calls; --max-calls does", call.Agent, warning)
}

// active is how long the run has been at work, in this process and earlier ones.
func (r *run) active() time.Duration {
	return time.Duration(r.past.status.ActiveMs)*time.Millisecond + r.host.Now().Sub(r.resumedAt) - r.waited
}
