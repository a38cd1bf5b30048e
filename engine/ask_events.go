package engine

import (
	"errors"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/reasoning"
	"palabre/engine/text"
)

// An eventGroup is the events of one slot. Calls run side by side, but clients get
// whole groups in list order, and only the first unfinished one as it happens.
type eventGroup struct {
	open bool
	// agent is the one that the group was opened for.
	agent string
	// queued holds the events that wait for the group's turn.
	queued    []Event
	reasoning reasoning.Filter
	trailer   jsonval.TrailerFilter
	// text is the attempt's prose so far, of which sent bytes have gone out as deltas.
	text strings.Builder
	sent int
	// written is the start of what the attempt has written, which is kept if it fails.
	written strings.Builder
}

const mostWritten = 1 << 20

func (g *eventGroup) restart() {
	g.reasoning, g.trailer, g.sent = reasoning.Filter{}, jsonval.TrailerFilter{}, 0
	g.text.Reset()
	g.written.Reset()
}

func (g *eventGroup) queue(event Event) { g.queued = append(g.queued, event) }

func (a *fanOut) takeProgress(s *slot, p driver.Progress) {
	if p.Warning != "" {
		s.events.queue(Warning(p.Warning))
	}
	wasThinking := s.events.reasoning.Inside()
	p.Text = s.events.reasoning.Next(p.Text)
	if s.events.reasoning.Inside() && !wasThinking {
		p.Activity = "Thinking"
	}
	if s.events.written.Len() < mostWritten {
		s.events.written.WriteString(p.Text)
	}
	if p.Activity != "" {
		step := s.step(CallActivity)
		step.Text = p.Activity
		a.trace(step)
	}
	if a.spec.Trailer != nil {
		p.Text = s.events.trailer.Next(p.Text)
	}
	if p.Text != "" {
		step := s.step(CallText)
		if !a.phase.Quiet {
			step.Text, step.Structured = p.Text, a.phase.Output != nil
		}
		a.trace(step)
		// Deltas are only a preview, and the reply's own event brings the rest.
		if a.host.Stream && s.events.text.Len() < mostWritten {
			s.events.text.WriteString(p.Text)
		}
	}
}

// flushEvents sends the events that have become due.
func (a *fanOut) flushEvents() {
	over := a.over()
	for ; a.shown < len(a.slots); a.shown++ {
		s := a.slots[a.shown]
		if !s.called && !s.finished() && !over {
			return
		}
		if !s.called || over && a.onlyRepeatsHalt(s) {
			continue
		}
		a.stop(a.openGroup(s))
		// A failure is an error or a warning, depending on the quorum, so it waits until that is known.
		quorumUnknown := a.succeeded < a.quorum && len(a.slots)-a.failed >= a.quorum
		failureWaits := s.failure != nil && (quorumUnknown || a.halt != nil)
		if !over && (!s.finished() || failureWaits) {
			return
		}
		a.stop(a.closeGroup(s))
	}
}

// onlyRepeatsHalt reports whether a slot has shown nothing, and could only say again that the run was stopped.
func (a *fanOut) onlyRepeatsHalt(s *slot) bool {
	unfinished := s.reply == nil && (s.failure == nil || s.failure.Kind == driver.KindCancelled)
	return unfinished && !s.events.open && a.haltShown()
}

func (a *fanOut) haltShown() bool {
	failure, ok := errors.AsType[*Failure](a.halt)
	return ok && failure.shown
}

func (a *fanOut) fields(s *slot) map[string]any {
	return map[string]any{
		"agent": s.agent.Name, "role": s.agent.Role, "turn": turnNumber(s.turn), "totalTurns": turnNumber(max(s.turn, a.expectedTurns)),
		"createdAt": text.Timestamp(a.now),
	}
}

func (a *fanOut) openGroup(s *slot) (err error) {
	g := &s.events
	if g.open && g.agent != s.agent.Name {
		// Clients put a reply under the name that opened its group, so a stand-in gets a group of its own.
		a.send(s.key, mustEvent("thinking-end", nil))
		g.open = false
	}
	if !g.open {
		g.open, g.agent = true, s.agent.Name
		defer a.bind(s)()
		err = a.emit(s.key, a.phase.Events.Before, a.fields(s))
		a.send(s.key, mustEvent("thinking-start", a.fields(s)))
	}
	for _, event := range g.queued {
		a.send(s.key, event)
	}
	g.queued = nil
	if a.live() {
		a.sendDelta(s, g.text.String())
	}
	return err
}

// sendDelta sends the part of text that has not gone out yet.
func (a *fanOut) sendDelta(s *slot, text string) {
	if a.host.Stream && len(text) > s.events.sent {
		delta := mustEvent("delta", map[string]any{"agent": s.agent.Name, "role": s.agent.Role, "content": text[s.events.sent:]})
		delta.Structured, delta.Quiet = a.phase.Output != nil, a.phase.Quiet
		a.send(s.key, delta)
		s.events.sent = len(text)
	}
}

func (a *fanOut) closeGroup(s *slot) error {
	defer a.bind(s)()
	key, thinkingEnd := s.key, mustEvent("thinking-end", nil)
	if s.reply != nil {
		key = s.reply.Key
		content := a.replyText(s.reply)
		if strings.HasPrefix(content, s.events.text.String()) {
			a.sendDelta(s, content)
		}
		a.send(key, thinkingEnd)
		defer a.env.Bind("reply", a.replyValue(s.reply))()
		fields := a.fields(s)
		fields["content"], fields["createdAt"] = content, text.Timestamp(s.reply.EndedAt)
		if s.reply.Cut != "" {
			fields["cut"] = s.reply.Cut
		}
		return a.sendReply(s, fields)
	}
	if s.failure == nil {
		a.send(key, thinkingEnd) // the run halted between two attempts
		return nil
	}
	event, err := a.failureEvent(s.failure)
	if a.phase.Events.ErrorLast {
		event, thinkingEnd = thinkingEnd, event
	}
	a.send(key, event)
	a.send(key, thinkingEnd)
	return err
}

func (a *fanOut) sendReply(s *slot, fields map[string]any) error {
	described := a.phase.Events.Reply
	if described == nil {
		return nil
	}
	event, err := a.build(described.Name, described, fields)
	if err != nil {
		return err
	}
	event.Readable, event.Quiet = a.readable[event.Content], a.phase.Quiet
	a.send(s.reply.Key, event)
	return nil
}

// failureEvent is a warning when the run goes on, and otherwise an error.
func (a *fanOut) failureEvent(failure *Failure) (Event, error) {
	failure.shown = true
	if halt, ok := errors.AsType[*Failure](a.halt); ok && halt.Kind == failure.Kind {
		halt.shown = true
	}
	if failure.catchable() && a.succeeded >= a.quorum || a.survives(failure) {
		return Warning(failure.Message), nil
	}
	event, err := a.build("error", a.phase.Events.Error, failure.fields())
	if err != nil {
		return failure.Event(), err
	}
	return event, nil
}
