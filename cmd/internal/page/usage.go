package page

import (
	"time"

	"palabre/engine"
)

// A tally is what some calls consumed, ready to be shown.
type tally struct {
	Agent                               string
	Colour                              int
	Calls, Time, Tokens, In, Out, Price string
}

// usage returns a tally for each agent that was called, and their total.
func (b *builder) usage() (agents []tally, total tally) {
	var all []*engine.Effect
	byAgent := map[string][]*engine.Effect{}
	for _, e := range b.report.Effects {
		if e.Action == "ask" {
			all = append(all, e)
			byAgent[e.Agent] = append(byAgent[e.Agent], e)
		}
	}
	for _, agent := range b.agents {
		if calls := byAgent[agent]; calls != nil {
			t := b.tallyOf(calls)
			t.Agent, t.Colour = agent, b.colourOf(agent)
			agents = append(agents, t)
		}
	}
	return agents, b.tallyOf(all)
}

func (l labels) tallyOf(calls []*engine.Effect) tally {
	var in, out, counted, priced int
	var cost float64
	var spent time.Duration
	for _, call := range calls {
		spent += took(call)
		if call.Usage == nil {
			continue
		}
		counted++
		in += max(call.Usage.InputTokens, 0)
		out += max(call.Usage.OutputTokens, 0)
		if call.Usage.CostUSD != nil {
			priced++
			cost += max(*call.Usage.CostUSD, 0)
		}
	}
	// An unknown amount is never shown as zero, nor a part as the whole.
	known := func(reported int, amount string) string {
		switch reported {
		case 0:
			return ""
		case len(calls):
			return amount
		}
		return "≥\u00a0" + amount
	}
	return tally{
		Calls: l.count(len(calls)), Time: l.duration(spent), Price: known(priced, l.dollars(cost)),
		Tokens: known(counted, l.count(in+out)), In: known(counted, l.count(in)), Out: known(counted, l.count(out)),
	}
}
