package engine

import (
	"fmt"
	"slices"
	"strings"

	"palabre/engine/driver"
)

// A turnRecord is what a later turn of a thread needs of a call, besides its reply.
type turnRecord struct {
	Prompt string `json:"prompt"`
	// Conversation is the agent's own id, and Dir the folder that it belongs to.
	Conversation string `json:"conversation,omitempty"`
	Dir          string `json:"dir"`
}

// An exchange is a finished turn of a thread. It never changes, so branches can share it.
type exchange struct {
	turnRecord
	agent, reply string
	previous     *exchange
}

const (
	earlierHeading  = "# The conversation so far\n\n"
	earlierExchange = "You were asked:\n\n%s\n\nYou replied:\n\n%s\n\n"
	laterHeading    = "# The next message\n\n"
)

// continueIn makes a request the turn after last, which is nil before the first.
func (last *exchange) continueIn(request *driver.Request, agent string) {
	request.Thread = &driver.Thread{Prompt: request.Prompt}
	if last == nil {
		return
	}
	// An agent may carry on in the folder where a conversation began, which would be another copy.
	if last.agent == agent && last.Dir == request.Dir {
		request.Thread.From = last.Conversation
	}
	var quoted []string
	for e := last; e != nil; e = e.previous {
		quoted = append(quoted, fmt.Sprintf(earlierExchange, blockQuote(e.Prompt), blockQuote(e.reply)))
	}
	slices.Reverse(quoted)
	request.Prompt = earlierHeading + strings.Join(quoted, "") + laterHeading + request.Prompt
}

// A threadKey has the agent that is seated now, so the thread of a replaced agent passes to the new one.
type threadKey struct {
	name string
	agentModel
}

// A thread that several items have continued at once goes on apart for each index, and stays at last for all others.
type thread struct {
	last   *exchange
	byItem map[int]*exchange
	// asked is set once the branch has tried to continue it.
	asked bool
}

type threads map[threadKey]thread

func (t threads) last(key threadKey, index int) *exchange {
	if own := t[key].byItem[index]; own != nil {
		return own
	}
	return t[key].last
}

// forItem returns the threads as one branch of a fork finds them.
func (t threads) forItem(index int) threads {
	own := threads{}
	for key := range t {
		own[key] = thread{last: t.last(key, index)}
	}
	return own
}

// turns holds the latest exchange of each item that has tried to continue a thread. For one that has failed, that is the exchange before.
type turns map[threadKey]map[int]*exchange

func (t turns) add(key threadKey, index int, e *exchange) {
	if t[key] == nil {
		t[key] = map[int]*exchange{}
	}
	t[key][index] = e
}

func (t threads) take(taken turns) {
	for key, byItem := range taken {
		next := thread{last: t[key].last, byItem: byItem, asked: true}
		if len(byItem) == 1 {
			for _, only := range byItem {
				next = thread{last: only, asked: true}
			}
		}
		t[key] = next
	}
}

func (a *fanOut) threadOf(s *slot) threadKey {
	return threadKey{a.spec.Thread.Name, s.seated.agentModel()}
}

// threadIndex is that of the slot's item. An ask without each has none, and so goes on from where the items began.
func (a *fanOut) threadIndex(s *slot) int {
	if a.phase.Each == nil {
		return -1
	}
	return s.key.Index
}

func (a *fanOut) continueThreads() {
	if a.spec.Thread.Name == "" {
		return
	}
	taken := turns{}
	for _, s := range a.slots {
		key, index := a.threadOf(s), a.threadIndex(s)
		last := a.threads.last(key, index)
		if s.reply != nil && s.exchange != nil {
			last = &exchange{*s.exchange, s.reply.Agent, a.replyText(s.reply), last}
		}
		taken.add(key, index, last)
	}
	a.threads.take(taken)
}

// threadIndex keeps named branches apart from items, and from an ask without each.
func (k *fork) threadIndex(task int) int {
	if k.phase.Each == nil {
		return -2 - task
	}
	return task
}

func (k *fork) joinThreads() {
	taken := turns{}
	for i, t := range k.tasks {
		for key, own := range t.threads {
			switch index := k.threadIndex(i); {
			case own.asked && t.err == nil:
				taken.add(key, index, own.last)
			case own.asked:
				taken.add(key, index, k.threads.last(key, index))
			}
		}
	}
	k.threads.take(taken)
}
