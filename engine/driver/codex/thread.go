package codex

import (
	"fmt"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
)

// A conversation is a thread's id with the tokens that it has used, since a fork reports the total and not its own.
type conversation struct {
	id    string
	total driver.Usage
}

const conversationFormat = "%s %d %d %d"

func (c conversation) String() string {
	return fmt.Sprintf(conversationFormat, c.id, c.total.InputTokens, c.total.CachedTokens, c.total.OutputTokens)
}

// fork returns the arguments that fork the previous turn's conversation, if there is one.
func (d *dialect) fork() []string {
	var from conversation
	_, err := fmt.Sscanf(d.From(), conversationFormat, &from.id, &from.total.InputTokens, &from.total.CachedTokens, &from.total.OutputTokens)
	if err != nil || !d.Fork(from.id, batch.UUID()) {
		return nil
	}
	d.before = from.total
	return []string{"fork", from.id}
}

// since returns what was used after before. A total that is smaller does not include it.
func since(before, total driver.Usage) *driver.Usage {
	if total.InputTokens < before.InputTokens {
		return &total
	}
	return &driver.Usage{
		InputTokens:  total.InputTokens - before.InputTokens,
		CachedTokens: max(total.CachedTokens-before.CachedTokens, 0),
		OutputTokens: max(total.OutputTokens-before.OutputTokens, 0),
	}
}
