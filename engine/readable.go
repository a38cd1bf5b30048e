package engine

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"palabre/engine/internal/jsonval"
	"palabre/engine/text"
)

// This file writes structured replies and results for people. Agents and programs get them as they came.

// readableReply is empty unless the reply is structured. It keeps what the agent has written around the JSON.
func (a *fanOut) readableReply(s *slot) string {
	if s.readable != "" || a.phase.Output == nil || len(s.reply.Output) > mostWritten {
		return s.readable
	}
	if a.fieldOrders == nil {
		a.fieldOrders = a.phase.Output.FieldOrders()
	}
	output, _ := jsonval.Decode(s.reply.Output) // it passed its schema when it was stored
	var before, after string
	if isStructured(output) {
		before, after = jsonval.Around(s.reply.Text, a.phase.Output.Compiled)
	}
	s.readable = s.reply.Text
	if isStructured(output) || json.Valid([]byte(s.reply.Text)) {
		s.readable = text.Clean(strings.TrimSpace(before + "\n\n" + a.env.Readable(output, a.fieldOrders) + "\n\n" + after))
	}
	return s.readable
}

func isStructured(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return true
	}
	return false
}

func (m Message) forReading() string { return cmp.Or(m.Readable, m.Text) }

// readableResult goes beside the transcript, so it points to a reply where it would repeat one.
func (f *frame) readableResult() string {
	if f.result == nil {
		return ""
	}
	result := f.pointerTo(f.result)
	if fields, isObject := result.(map[string]any); isObject {
		shortened := make(map[string]any, len(fields))
		for name, value := range fields {
			shortened[name] = f.pointerTo(value)
		}
		result = shortened
	}
	return f.env.Readable(result, nil)
}

// pointerTo names the structured reply that a value is, and returns any other value as it is.
func (f *frame) pointerTo(value any) any {
	// A batch has too many replies to point to one by its agent.
	const latest = 8
	for _, m := range slices.Backward(f.messages[max(len(f.messages)-latest, 0):]) {
		if m.Readable != "" && (isStructured(value) && f.isOutputOf(m, value) || value == m.Text) {
			return f.env.Label("builtin:seeReply", "See the reply of") + " " + m.Agent + " (" + m.Phase + ")."
		}
	}
	return value
}

func (f *frame) isOutputOf(m Message, value any) bool {
	return slices.ContainsFunc(f.effects, func(effect *Effect) bool {
		if effect.Text != m.Text {
			return false
		}
		output, _ := jsonval.Decode(effect.Output) // a failed call has none
		return reflect.DeepEqual(output, value)
	})
}

// closingText is what a terminal shows of a run that has reached an end: the mode's own text, else its result.
func (f *frame) closingText() string {
	if f.mode.Format(formatText) != nil {
		if own, err := f.format(formatText); err == nil {
			return strings.TrimSpace(own)
		}
	}
	return f.readableResult()
}
