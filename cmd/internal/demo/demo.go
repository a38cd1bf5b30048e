// Package demo holds a scripted debate, so that palabre can be seen at work with no agent installed.
package demo

import (
	"time"

	"palabre/cmd/internal/runner"
	"palabre/engine"
	"palabre/engine/driver"
)

// Prepare returns the debate. paced makes the words come one by one, as they would from real agents.
func Prepare(r runner.Runner, paced bool) (*runner.Run, error) {
	mode, _, err := r.Catalog().Mode(engine.BuiltinPrefix + "debate")
	if err != nil {
		return nil, err
	}
	sides := agents()
	req := runner.NewRequest(mode)
	req.Inputs[engine.Subject] = subject
	req.Seats["a"], req.Seats["b"] = []engine.Pick{{Agent: sides[0].Name}}, []engine.Pick{{Agent: sides[1].Name}}
	var pause time.Duration
	if paced {
		pause = 35 * time.Millisecond
	}
	run, err := r.Scripted(req, sides, pause)
	if err != nil {
		return nil, err
	}
	run.Preamble = []engine.Event{engine.Notice(notice)}
	return run, nil
}

// subject is what the scripted agents debate.
const subject = "Should we add a cache in front of the product API?"

// notice says what the demo is.
const notice = "This is a demo: the engine is real, the replies are scripted, and nothing is written or sent."

// agents returns the two sides. The second also writes the summary.
func agents() []driver.Config {
	return []driver.Config{
		{Name: "scripted-a", Type: "script", Role: "implementer", Replies: []string{opening, concession}},
		{Name: "scripted-b", Type: "script", Role: "critic", Replies: []string{objection, acceptance, summary}},
	}
}

const (
	opening = `Yes. Put **Redis** in front of ` + "`GET /products`" + ` with a five-minute lifetime.

- Reads outnumber writes by far, and the slowest one in twenty takes 800 ms.
- It is a day's work, and it can be switched off.

I am wrong if the time goes somewhere other than the database.

{"agree": false}`

	objection = `Nothing shown so far says where those 800 ms go. A list that gets slower as it gets longer is usually
one query for each row, and a cache would only hide that until it is cold.

It also has a price that you left out: for five minutes, the list can show one price and the checkout charge another.

{"agree": false}`

	concession = `The stale price changes my mind: we cannot charge what we did not show.

1. Trace the endpoint and count its queries.
2. If there is one for each row, batch them.
3. Only if it is still above 200 ms, cache the descriptions, and never prices or stock.

{"agree": true}`

	acceptance = `That answers both objections: it measures first, and nothing that a customer pays for can go stale.

{"agree": true}`

	summary = `## Consensus

Measure before caching. Prices and stock are never cached.

## Disagreements and uncertainties

None remain between the agents, but nobody has traced the endpoint: one query for each row is still a guess.

## Proposed actions

1. Trace ` + "`GET /products`" + ` and count its queries.
2. Batch them if they grow with the list.
3. Cache descriptions only if it is still above 200 ms.

## Conclusion

Not yet. Fix the query first, and keep a narrow cache in reserve.`
)
