package engine

import (
	"errors"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/reasoning"
	"palabre/engine/text"
)

// A group is the events of one slot. Calls run side by side, but clients get
// whole groups in list order, the first unfinished one live.
type group struct {
	open bool
	// queued holds the events that wait for the group's turn.
	queued    []Event
	reasoning reasoning.Filter
	trailer   jsonval.TrailerFilter
	// text is the attempt's prose so far, of which sent bytes have gone out as deltas.
	text strings.Builder
	sent int
	// written is what the attempt has shown, which is kept if it fails.
	written strings.Builder
}

const mostWritten = 1 << 20

func (g *group) restart() {
	g.reasoning, g.trailer, g.sent = reasoning.Filter{}, jsonval.TrailerFilter{}, 0
	g.text.Reset()
	g.written.Reset()
}

func (a *asking) queue(s *slot, event Event) { s.group.queued = append(s.group.queued, event) }

func (a *asking) progress(s *slot, p driver.Progress) {
	if p.Warning != "" {
		a.queue(s, Warning(p.Warning))
	}
	wasThinking := s.group.reasoning.Inside()
	p.Text = s.group.reasoning.Next(p.Text)
	if s.group.reasoning.Inside() && !wasThinking {
		p.Activity = "Thinking"
	}
	if s.group.written.Len() < mostWritten {
		s.group.written.WriteString(p.Text)
	}
	if p.Activity != "" {
		step := s.step(CallActivity)
		step.Text = p.Activity
		a.trace(step)
	}
	if a.spec.Trailer != nil {
		p.Text = s.group.trailer.Next(p.Text)
	}
	if p.Text != "" {
		step := s.step(CallText)
		step.Text = p.Text
		a.trace(step)
		if a.host.Stream {
			s.group.text.WriteString(p.Text)
		}
	}
}

// show sends whatever events have become due.
func (a *asking) show() {
	over := a.underWay == 0 && (a.halt != nil || len(a.waiting) == 0)
	for ; a.shown < len(a.slots); a.shown++ {
		s := a.slots[a.shown]
		settled := s.reply != nil || s.failure != nil
		if !s.live && !settled && !over {
			return
		}
		// One cancellation stands for all; the calls that it kept from showing stay out of the stream.
		if !s.live || !s.group.open && over && s.reply == nil && (s.failure == nil || s.failure.Kind == driver.KindCancelled) && a.haltShown() {
			continue
		}
		a.stop(a.openGroup(s))
		// Whether a failure is an error or a warning depends on the quorum.
		undecided := a.succeeded < a.quorum && len(a.slots)-a.gaveUp >= a.quorum
		if !over && (!settled || s.failure != nil && (undecided || a.halt != nil)) {
			return
		}
		a.stop(a.closeGroup(s))
	}
}

func (a *asking) haltShown() bool {
	failure, ok := errors.AsType[*Failure](a.halt)
	return ok && failure.shown
}

func (a *asking) fields(s *slot) map[string]any {
	return map[string]any{
		"agent": s.agent.Name, "role": s.agent.Role, "turn": s.turn, "totalTurns": max(s.turn, a.expectedTurns), "createdAt": text.Timestamp(a.now),
	}
}

func (a *asking) openGroup(s *slot) (err error) {
	g := &s.group
	if !g.open {
		g.open = true
		defer a.bind(s)()
		err = a.emit(s.key, a.last.Events.Before, a.fields(s))
		a.send(s.key, mustEvent("thinking-start", a.fields(s)))
	}
	for _, event := range g.queued {
		a.send(s.key, event)
	}
	g.queued = nil
	a.sendDelta(s, g.text.String())
	return err
}

// sendDelta sends the part of text that has not gone out yet.
func (a *asking) sendDelta(s *slot, text string) {
	if a.host.Stream && len(text) > s.group.sent {
		a.send(s.key, mustEvent("delta", map[string]any{"agent": s.agent.Name, "role": s.agent.Role, "content": text[s.group.sent:]}))
		s.group.sent = len(text)
	}
}

func (a *asking) closeGroup(s *slot) error {
	defer a.bind(s)()
	key, thinkingEnd := s.key, mustEvent("thinking-end", nil)
	if s.reply != nil {
		key = s.reply.Key
		content := a.replyText(s.reply)
		if strings.HasPrefix(content, s.group.text.String()) {
			a.sendDelta(s, content)
		}
		a.send(key, thinkingEnd)
		defer a.env.Bind("reply", a.replyValue(s.reply))()
		fields := a.fields(s)
		fields["content"], fields["createdAt"] = content, text.Timestamp(s.reply.EndedAt)
		if s.reply.Cut != "" {
			fields["cut"] = s.reply.Cut
		}
		return a.emit(key, a.last.Events.Reply, fields)
	}
	if s.failure == nil {
		a.send(key, thinkingEnd) // the run halted between two attempts
		return nil
	}
	event, err := a.failureEvent(s.failure)
	if a.last.Events.ErrorLast {
		event, thinkingEnd = thinkingEnd, event
	}
	a.send(key, event)
	a.send(key, thinkingEnd)
	return err
}

// failureEvent is a warning when the run goes on, and otherwise an error.
func (a *asking) failureEvent(failure *Failure) (Event, error) {
	failure.shown = true
	if halt, ok := errors.AsType[*Failure](a.halt); ok && halt.Kind == failure.Kind {
		halt.shown = true
	}
	if failure.catchable() && (a.succeeded >= a.quorum || a.caught(failure)) {
		return Warning(failure.Message), nil
	}
	event, err := a.build("error", a.last.Events.Error, failure.fields())
	if err != nil {
		return failure.Event(), err
	}
	return event, nil
}
