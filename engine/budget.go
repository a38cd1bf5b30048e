package engine

import (
	"cmp"
	"fmt"
	"math"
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

// countUsage adds a finished call to the run's totals.
func (r *run) countUsage(call *Effect) {
	total := &r.report.Usage
	total.Calls++
	if call.Usage == nil {
		total.Partial, total.CostPartial = true, true
		return
	}
	in, out := max(call.Usage.InputTokens, 0), max(call.Usage.OutputTokens, 0)
	total.InputTokens += in
	total.CachedTokens += max(call.Usage.CachedTokens, 0)
	total.OutputTokens += out
	r.highest.Tokens = max(r.highest.Tokens, in+out)
	if call.Usage.CostUSD == nil {
		total.CostPartial = true
		return
	}
	cost := max(*call.Usage.CostUSD, 0)
	r.highest.Cost = max(r.highest.Cost, cost)
	if r.plan.header.ExactCost {
		total.CostUSD = addDollars(total.CostUSD, cost)
	} else {
		total.CostUSD += cost
	}
}

// addDollars adds whole billionths of a dollar. Plain floats would make 0.1+0.2+0.3 depend on which call finished first.
func addDollars(a, b float64) float64 {
	const perDollar = 1e9
	return min(math.Round(a*perDollar)+math.Round(b*perDollar), math.MaxFloat64) / perDollar
}

func (b Budget) or(other Budget) Budget {
	return Budget{
		Calls: cmp.Or(b.Calls, other.Calls), Tokens: cmp.Or(b.Tokens, other.Tokens),
		Duration: cmp.Or(b.Duration, other.Duration), Cost: cmp.Or(b.Cost, other.Cost),
	}
}

// checkBudget fails when the budget allows no more calls beside those under way.
func (r *run) checkBudget(underWay int) *Failure {
	var spent, name string
	switch b, u := r.plan.header.Budget, r.report.Usage; {
	case b.Calls > 0 && u.Calls+underWay >= b.Calls:
		spent, name = fmt.Sprintf("%d call(s)", b.Calls), "calls"
	case b.Tokens > 0 && u.InputTokens+u.OutputTokens >= b.Tokens:
		spent, name = fmt.Sprintf("%d tokens", b.Tokens), "tokens"
	case b.Cost > 0 && u.CostUSD >= b.Cost:
		spent, name = fmt.Sprintf("$%g", b.Cost), "cost"
	case b.Duration > 0 && r.active() >= b.Duration:
		spent, name = b.Duration.String(), "duration"
	default:
		return nil
	}
	failure := failf(KindBudgetExceeded, "the budget of %s is spent; raise %s to go on", spent, r.host.OptionName(name))
	failure.Budget = name
	return failure
}

// budgetHasRoom reports whether a call may start now, or must wait to learn what the calls under way cost.
// Those count at the highest cost seen so far. Until the cost of an agent's model is known, it gets one call at a time.
func (r *run) budgetHasRoom(agent agentModel, underWay, underWayOfAgent int) bool {
	b, u := r.plan.header.Budget, r.report.Usage
	switch {
	case underWay == 0 || b.Cost == 0 && b.Tokens == 0:
		return true
	case underWayOfAgent > 0 && !r.measured[agent]:
		return false
	case b.Cost > 0 && addDollars(u.CostUSD, float64(underWay)*r.highest.Cost) >= b.Cost:
		return false
	}
	return b.Tokens == 0 || u.InputTokens+u.OutputTokens+underWay*r.highest.Tokens < b.Tokens
}

// unmeteredWarning says, once for each agent, that a budget cannot count what the agent uses.
func (r *run) unmeteredWarning(call *Effect) string {
	var missing string
	switch b := r.plan.header.Budget; {
	case call.Failure != nil || r.warned[call.Agent]:
		return ""
	case b.Tokens > 0 && call.Usage == nil:
		missing = "tokens"
	case b.Cost > 0 && (call.Usage == nil || call.Usage.CostUSD == nil):
		missing = "cost"
	default:
		return ""
	}
	r.warned[call.Agent] = true
	return fmt.Sprintf("%s reports no %s, so the budget does not count its calls; %s does", call.Agent, missing, r.host.OptionName("calls"))
}

// active is how long the run has been at work, in this process and earlier ones.
func (r *run) active() time.Duration {
	return time.Duration(r.past.status.ActiveMs)*time.Millisecond + r.host.Now().Sub(r.resumedAt) - r.waited
}
