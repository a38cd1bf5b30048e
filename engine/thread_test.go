package engine_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
)

// recorder is an agent that keeps each request, and names a conversation after its prompt.
type recorder struct {
	sync.Mutex
	requests map[string]driver.Request
}

func (r *recorder) ask(_ context.Context, call engine.Call) (driver.Reply, error) {
	r.Lock()
	defer r.Unlock()
	own := strings.Fields(call.Request.Thread.Prompt)[0]
	r.requests[own] = call.Request
	return driver.Reply{Text: "re:" + own, Conversation: "after-" + own}, nil
}

// history returns the conversation that a prompt was to continue, and the replies that it quotes.
func (r *recorder) history(prompt string) string {
	request := r.requests[prompt]
	quoted := slices.DeleteFunc(strings.Fields(request.Prompt), func(word string) bool { return !strings.HasPrefix(word, "re:") })
	return fmt.Sprint(request.Thread.From, quoted)
}

func TestAThreadGoesOnForEachAgentAndEachItem(t *testing.T) {
	agent := &recorder{requests: map[string]driver.Request{}}
	played(t.Context(), t, planned(t, modeFrom(t, "talk.yaml", `
seats: {a: {}, b: {}}
start: open
phases:
  open: {ask: seats.a, thread: t, prompt: open, next: other}
  other: {ask: seats.b, thread: t, prompt: other, next: apart}
  apart: {ask: seats.a, thread: u, prompt: apart, next: branch}
  branch:
    branches:
      only: {ask: seats.a, thread: t, prompt: branch}
    next: items
  items: {each: 0..1, ask: seats.a, thread: t, prompt: "item{{ item }}", next: again}
  again: {each: 0..1, call: inner, with: {n: item}, next: last}
  last: {ask: seats.a, thread: t, prompt: last, next: done}
  done: {end: success}
modes:
  inner:
    inputs: {n: {type: integer}}
    seats: {a: {}}
    start: say
    phases:
      say: {ask: seats.a, thread: t, prompt: "again{{ inputs.n }}", next: done}
      done: {end: success}
`), engine.Options{}), nil, engine.Host{Ask: agent.ask})
	for prompt, want := range map[string]string{
		"other": "[]", "apart": "[]", "branch": "after-open[re:open]", "item1": "after-branch[re:open re:branch]",
		"again0": "after-item0[re:open re:branch re:item0]", "again1": "after-item1[re:open re:branch re:item1]",
		"last": "after-branch[re:open re:branch]",
	} {
		expect(t, prompt, agent.history(prompt), want)
	}
}

func TestAThreadIsQuotedToTheAgentThatTakesOverItsSeat(t *testing.T) {
	plan := planned(t, modeFrom(t, "talk.yaml", `
seats: {a: {}}
start: open
phases:
  open: {ask: seats.a, thread: t, prompt: open, next: more}
  more: {ask: seats.a, thread: t, prompt: more, next: done}
  done: {end: success}
`), engine.Options{})
	agent, j := &recorder{requests: map[string]driver.Request{}}, new(journal.Journal)
	played(t.Context(), t, plan, j, engine.Host{Ask: func(ctx context.Context, call engine.Call) (driver.Reply, error) {
		if call.Phase == "more" {
			return failing(driver.KindUsageLimit)
		}
		return agent.ask(ctx, call)
	}})
	same := journalOf(t, j.Records())
	played(t.Context(), t, restored(t, same), same, engine.Host{Ask: agent.ask})
	expect(t, "the same agent", agent.history("more"), "after-open[re:open]")

	plan, err := restored(t, j).With(engine.Changes{Seats: map[string][]engine.Pick{"a": {{Agent: "bob"}}}, Agents: testAgents})
	if err != nil {
		t.Fatal(err)
	}
	played(t.Context(), t, plan, j, engine.Host{Ask: agent.ask})
	expect(t, "another agent", agent.history("more"), "[re:open]")
}

func TestAnItemThatFailsKeepsItsOwnThread(t *testing.T) {
	for _, action := range []string{`ask: seats.a, thread: t, prompt: "{{ visits.round }}-{{ item }}"`, `call: inner, with: {say: 'string(visits.round) + "-" + string(item)'}`} {
		agent := &recorder{requests: map[string]driver.Request{}}
		played(t.Context(), t, planned(t, modeFrom(t, "talk.yaml", `
seats: {a: {}}
start: round
phases:
  round: {each: 0..1, quorum: 1, limit: 3, `+action+`, next: [{when: visits.round < 3, to: round}, {to: named}]}
  named:
    branches:
      other: {call: inner, with: {say: '"other"'}}
      second: {ask: seats.a, thread: t, prompt: second}
    next: done
  done: {end: success}
modes:
  inner:
    inputs: {say: {type: string}}
    seats: {a: {}}
    start: say
    phases:
      say: {ask: seats.a, thread: t, prompt: "{{ inputs.say }}", next: done}
      done: {end: success}
`), engine.Options{}), nil, engine.Host{Ask: func(ctx context.Context, call engine.Call) (driver.Reply, error) {
			if call.Request.Thread.Prompt == "2-1" {
				return failing(driver.KindTimeout)
			}
			return agent.ask(ctx, call)
		}})
		expect(t, "the item that failed", agent.history("3-1"), "after-1-1[re:1-1]")
		expect(t, "a named branch", agent.history("second"), "[]")
	}
}
