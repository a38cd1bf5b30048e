package engine

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"palabre/engine/driver"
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

// add counts a finished call. exact is the header's ExactCost.
func (u *Usage) add(call *driver.Usage, exact bool) {
	u.Calls++
	if call == nil {
		u.Partial, u.CostPartial = true, true
		return
	}
	u.InputTokens += max(call.InputTokens, 0)
	u.CachedTokens += max(call.CachedTokens, 0)
	u.OutputTokens += max(call.OutputTokens, 0)
	switch {
	case call.CostUSD == nil:
		u.CostPartial = true
	case exact:
		u.CostUSD = addDollars(u.CostUSD, max(*call.CostUSD, 0))
	default:
		u.CostUSD += max(*call.CostUSD, 0)
	}
}

// A meter holds what the budget is checked against, for all branches together.
type meter struct {
	spent Usage
	// highest is the most tokens and the highest cost of one call so far, and measured holds those who have finished one in this process.
	highest  Budget
	measured map[agentModel]bool

	resumedAt time.Time
	waited    time.Duration
}

func (r *run) spend(call *Effect) {
	var own Usage
	own.add(call.Usage, false)
	r.highest.Tokens, r.highest.Cost = max(r.highest.Tokens, own.InputTokens+own.OutputTokens), max(r.highest.Cost, own.CostUSD)
	r.spent.add(call.Usage, r.plan.header.ExactCost)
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
func (r *run) checkBudget() *Failure {
	var spent, name string
	switch b, u := r.plan.header.Budget, r.spent; {
	case b.Calls > 0 && u.Calls+r.calls >= b.Calls:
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
func (r *run) budgetHasRoom(agent agentModel) bool {
	b, u := r.plan.header.Budget, r.spent
	switch {
	case r.calls == 0 || b.Cost == 0 && b.Tokens == 0:
		return true
	case r.callsOf[agent] > 0 && !r.measured[agent]:
		return false
	case b.Cost > 0 && addDollars(u.CostUSD, float64(r.calls)*r.highest.Cost) >= b.Cost:
		return false
	}
	return b.Tokens == 0 || u.InputTokens+u.OutputTokens+r.calls*r.highest.Tokens < b.Tokens
}

// unmeteredWarning says that a budget cannot count what the agent uses.
func (r *run) unmeteredWarning(call *Effect) string {
	var missing string
	switch b := r.plan.header.Budget; {
	case call.Failure != nil:
		return ""
	case b.Tokens > 0 && call.Usage == nil:
		missing = "tokens"
	case b.Cost > 0 && (call.Usage == nil || call.Usage.CostUSD == nil):
		missing = "cost"
	default:
		return ""
	}
	return fmt.Sprintf("%s reports no %s, so the budget does not count its calls; %s does", call.Agent, missing, r.host.OptionName("calls"))
}

// active is how long the run has been at work, in this process and earlier ones.
func (r *run) active() time.Duration {
	return time.Duration(r.past.status.ActiveMs)*time.Millisecond + r.host.Now().Sub(r.resumedAt) - r.waited
}
