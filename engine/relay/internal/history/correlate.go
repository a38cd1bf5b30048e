package history

import (
	"cmp"
	"slices"
	"strings"
)

// The statuses of a Finding.
const (
	Replied         = "replied"
	AwaitingMessage = "awaiting-message"
	AwaitingReply   = "awaiting-reply"
	Failed          = "failed"
	Ambiguous       = "ambiguous"
	Unreadable      = "unreadable"
)

// UsageLimit is the reason of a turn that failed for lack of quota.
const UsageLimit = "usage-limit"

// A Finding is what a rollout shows of one queued message.
type Finding struct {
	Status, Reason string
	// Seen is true once the message is in the history.
	Seen bool
	// Text is the reply, or Codex's account of a failure.
	Text string
	// Settings are those of the turn that took the message.
	Settings Settings
}

// Pending reports whether more history may still bring a reply.
func (f Finding) Pending() bool { return f.Status == AwaitingMessage || f.Status == AwaitingReply }

type records []*codexRecord

// where returns the positions of the records that match.
func (rs records) where(match func(*codexRecord) bool) (positions []int) {
	for i, r := range rs {
		if match(r) {
			positions = append(positions, i)
		}
	}
	return positions
}

func (r *codexRecord) turn() string { return cmp.Or(r.Payload.TurnID, r.Payload.Metadata.TurnID) }

// correlate accepts a reply only from a turn that holds the message and nothing else that a person
// said: an answer to somebody typing in the same window must never be taken for the reply.
func correlate(rs records, thread, message, nonce string) Finding {
	inputs := rs.where(func(r *codexRecord) bool {
		return r.isUserInput() && strings.Contains(r.Payload.Content.String(), nonce)
	})
	echoes := rs.where(func(r *codexRecord) bool {
		return r.isItem("UserMessage") && strings.Contains(r.Payload.Item.Content.String(), nonce)
	})
	f := Finding{Seen: len(inputs)+len(echoes) > 0}
	switch {
	case !f.Seen:
		f.Status, f.Reason = AwaitingMessage, "envelope-not-observed"
	case len(inputs) > 1 || len(echoes) > 1:
		f.Status, f.Reason = Ambiguous, "duplicate-envelope"
	case len(inputs) == 1 && rs[inputs[0]].Payload.Content.String() != message,
		len(echoes) == 1 && rs[echoes[0]].Payload.Item.Content.String() != message:
		f.Status, f.Reason = Ambiguous, "envelope-altered"
	case len(inputs) == 0 || len(echoes) == 0 || rs[echoes[0]].turn() == "":
		f.Status, f.Reason = AwaitingReply, "turn-binding-not-observed"
	default:
		t := turn{records: rs, id: rs[echoes[0]].turn(), input: inputs[0], echo: echoes[0]}
		f.Status, f.Reason, f.Text = t.outcome(thread)
		for _, i := range t.own(func(r *codexRecord) bool { return r.Type == "turn_context" }) {
			f.Settings = rs[i].Payload.Settings
		}
	}
	return f
}

// A turn is the one that took the message, which the rollout holds twice: as the model's input and as its echo on screen.
type turn struct {
	records     records
	id          string
	input, echo int
}

func (t turn) own(match func(*codexRecord) bool) []int {
	return t.records.where(func(r *codexRecord) bool { return r.turn() == t.id && match(r) })
}

func (t turn) messages(phase string) []int {
	return t.own(func(r *codexRecord) bool { return r.isItem("AgentMessage") && r.Payload.Item.Phase == phase })
}

func (t turn) outcome(thread string) (status, reason, text string) {
	starts := t.own(func(r *codexRecord) bool { return r.isEvent("task_started") })
	finals := t.messages("final_answer")
	if unmarked := t.messages(""); len(finals) == 0 && len(unmarked) > 0 {
		finals = unmarked[len(unmarked)-1:] // not every model host marks the final answer
	}
	ends := t.own(func(r *codexRecord) bool {
		return r.isEvent("task_complete") || r.isEvent("turn_aborted") || r.isEvent("turn_failed")
	})
	foreign := t.own(func(r *codexRecord) bool { return r.Payload.ThreadID != "" && r.Payload.ThreadID != thread })
	switch {
	case len(foreign) > 0 || t.records[t.echo].Payload.ThreadID != thread:
		return Ambiguous, "foreign-thread-event", ""
	case len(finals) > 1 || len(ends) > 1:
		return Ambiguous, "multiple-finals-or-completions", ""
	case len(starts) != 1 || cmp.Or(t.records[t.input].turn(), t.id) != t.id,
		!slices.IsSorted(slices.Concat(starts, []int{t.input, t.echo}, finals, ends)):
		return Ambiguous, "invalid-event-order", ""
	}
	last := len(t.records) - 1
	if len(ends) == 1 {
		last = ends[0]
	}
	if reason := t.otherUserInput(starts[0], last); reason != "" {
		return Ambiguous, reason, ""
	}
	if len(ends) == 0 {
		return AwaitingReply, "final-or-completion-not-observed", ""
	}
	end := t.records[last]
	if reason, text := end.failure(); reason != "" {
		return Failed, reason, text
	}
	if len(finals) == 0 || strings.TrimSpace(end.Payload.LastAgentMessage) == "" {
		return Failed, "unsuccessful-completion", ""
	}
	if reply := t.records[finals[0]].Payload.Item.Content.String(); reply == end.Payload.LastAgentMessage {
		return Replied, "correlated-final", reply
	}
	return Ambiguous, "completion-text-mismatch", ""
}

// otherUserInput names the first other thing that a person said between two positions, or returns "".
func (t turn) otherUserInput(first, last int) string {
	for i := first; i <= last; i++ {
		r := t.records[i]
		spoken := r.isItem("UserMessage") || r.isUserInput() && !r.isContext(i < t.input)
		switch {
		case !spoken || i == t.input || i == t.echo:
		case r.turn() == t.id:
			return "multiple-users-in-turn"
		case r.turn() == "":
			return "unbound-concurrent-user"
		default:
			return "user-input-during-turn"
		}
	}
	return ""
}

// isContext reports whether Codex itself wrote a user input. Newer versions say so;
// older ones only open a turn with blocks that can be recognised.
func (r *codexRecord) isContext(opensTurn bool) bool {
	if kinds := r.Payload.Metadata.Kinds; len(kinds) > 0 {
		return !slices.ContainsFunc(kinds, func(kind string) bool { return kind == "unknown" || strings.HasPrefix(kind, "user.") })
	}
	return opensTurn && !slices.ContainsFunc(r.Payload.Content, func(block string) bool {
		return !strings.HasPrefix(block, "<environment_context>") && !strings.HasPrefix(block, "# AGENTS.md instructions")
	})
}

// failure returns why the record that ends a turn is not a success, or "".
func (r *codexRecord) failure() (reason, text string) {
	details, _ := r.Payload.Error.(map[string]any)
	text, _ = details["message"].(string)
	switch status := r.Payload.Status; {
	case !r.isEvent("task_complete"):
		return "turn-failed-or-cancelled", text
	case details["codex_error_info"] == "usage_limit_exceeded":
		return UsageLimit, text
	case r.Payload.Error != nil:
		return "completion-error", text
	case status != nil && status != "completed":
		return "unsuccessful-completion", ""
	}
	return "", ""
}
