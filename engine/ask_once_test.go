package engine_test

import (
	"context"
	"fmt"
	"testing"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
)

func TestACallThatReachesTheWorldIsMadeAtMostOnce(t *testing.T) {
	const mcp, shell = "allow: mcp:tracker", "allow: shell, retry: 2"
	for name, c := range map[string]struct {
		keys       string
		unconfined bool
		// first is how the first call ends: with a failure of that kind, or with a reply that does not fit.
		first    driver.Kind
		decision engine.Decision
		// want is the calls of the first process, whether it says that a decision is needed, all the calls, and the end after a resume.
		want string
	}{
		"cancelled":            {keys: mcp, first: driver.KindCancelled, want: "1 true 1 uncertain"},
		"timed out":            {keys: mcp, first: driver.KindTimeout, want: "1 true 1 uncertain"},
		"not repaired":         {keys: mcp, want: "1 true 1 uncertain"},
		"retried on request":   {keys: mcp, first: driver.KindCancelled, decision: engine.DecisionRetry, want: "1 true 2 done"},
		"failed on request":    {keys: mcp + ", onError: caught", first: driver.KindCancelled, decision: engine.DecisionFail, want: "1 true 1 caught"},
		"never started":        {keys: mcp, first: driver.KindCommandNotFound, want: "1 false 2 done"},
		"idempotent":           {keys: mcp + ", idempotent: true", first: driver.KindCancelled, want: "1 false 2 done"},
		"an unconfined shell":  {keys: shell, unconfined: true, first: driver.KindTimeout, want: "1 true 1 uncertain"},
		"a shell in a sandbox": {keys: shell, first: driver.KindCancelled, want: "1 false 2 done"},
	} {
		t.Run(name, func(t *testing.T) {
			plan := planned(t, modeFrom(t, "file.yaml", `
workspace: true
seats: {clerk: {}}
start: file
phases:
  file: {ask: seats.clerk, prompt: go, output: {type: integer}, `+c.keys+`, next: route}
  route:
    next: [{when: phases.file.output == 1, to: done}, {to: caught}]
  done: {end: success}
  caught: {end: failure}
`), engine.Options{})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			calls, j := 0, new(journal.Journal)
			host := engine.Host{
				Workspaces: engine.PreviewWorkspaces("/copies/project"),
				Grant:      func(context.Context, engine.Agent, driver.Grants) (bool, error) { return c.unconfined, nil },
				Ask: func(context.Context, engine.Call) (driver.Reply, error) {
					calls++
					switch {
					case calls > 1:
						return driver.Reply{Text: "1"}, nil
					case c.first == "":
						return driver.Reply{Text: "Scripted prose."}, nil
					case c.first == driver.KindCancelled:
						cancel()
					}
					return failing(c.first)
				},
			}
			first, _ := played(ctx, t, plan, j, host)
			got := fmt.Sprint(calls, first.Uncertain)
			expect(t, "uncertain when inspected", inspected(t, j).Uncertain, first.Uncertain)

			host.Uncertain = c.decision
			second, _ := played(t.Context(), t, restored(t, j), j, host)
			end := second.Outcome
			if second.Failure != nil {
				end = string(second.Failure.Kind)
				expect(t, "still needs a decision", second.Resumable && second.Uncertain, true)
			}
			expect(t, "run", fmt.Sprint(got, " ", calls, " ", end), c.want)
		})
	}
}
