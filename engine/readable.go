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

// readableTexts holds, for the text of each structured reply, what a person is shown instead.
type readableTexts map[string]string

func (r readableTexts) of(s string) string { return cmp.Or(r[s], s) }

// addReadable writes a reply for people, if it is structured. It keeps what the agent has written around the JSON.
func (a *fanOut) addReadable(reply *Effect) {
	if a.phase.Output == nil || reply.Output == nil || len(reply.Output) > mostWritten {
		return
	}
	output, _ := jsonval.Decode(reply.Output) // it passed its schema when it was stored
	var before, after string
	if isStructured(output) {
		before, after = jsonval.Around(reply.Text, a.phase.Output.Compiled)
	} else if !json.Valid([]byte(reply.Text)) {
		return // a word or a number among prose
	}
	if a.fieldOrders == nil {
		a.fieldOrders = a.phase.Output.FieldOrders()
	}
	a.readable[reply.Text] = text.Clean(strings.TrimSpace(before + "\n\n" + a.env.Readable(output, a.fieldOrders) + "\n\n" + after))
}

func isStructured(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return true
	}
	return false
}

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
		if f.readable[m.Text] != "" && (isStructured(value) && f.isOutputOf(m, value) || value == m.Text) {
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
func (r *Report) closingText() string {
	if r.ended.mode.Format(formatText) != nil {
		if own, err := r.ended.format(formatText); err == nil {
			return strings.TrimSpace(own)
		}
	}
	return r.readableResult
}
