package engine

import (
	"context"
	"errors"
	"time"

	"palabre/engine/driver"
	"palabre/engine/internal/eval"
	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/spec"
)

// A RelayRequest is one message for an existing conversation. From and To are written "agent:uuid", and From may be empty.
type RelayRequest struct {
	Key
	From, To         string
	Message, Subject string
	// Task is "", "consult" or "review"; PR goes with a review.
	Task, PR string
	Open     bool
	// Timeout is zero when the phase sets none.
	Timeout time.Duration
}

func (f *frame) relay(ctx context.Context) (map[string]any, error) {
	effect, err := f.relayEffect(ctx)
	if err != nil {
		return nil, err
	}
	value, err := jsonval.Normalize(effect.Relay)
	fields, ok := value.(map[string]any)
	if err != nil || !ok {
		return nil, f.wrongResult()
	}
	return fields, nil
}

// relayEffect returns the stored result, or else sends the message. Its intent is on disk first,
// so that after a crash the journal shows that it may have been sent.
func (f *frame) relayEffect(ctx context.Context) (*Effect, error) {
	if stored := f.past.results[f.key]; stored != nil {
		f.addEffect(stored.Effect)
		f.reuse.noteRelay(f)
		return stored.Effect, nil
	}
	if f.past.intents[f.key] && !f.inspecting {
		return nil, failf(KindUncertain, "the relay of phase %q was started and left no result, so it may have happened; "+
			"it is never made again: check what it did, then start a new run", f.key.Place())
	}
	defer f.relays.enter(f.branch)()
	if err := f.beforeEffect(ctx); err != nil {
		return nil, err
	}
	request, err := f.relayRequest()
	if err != nil {
		return nil, err
	}
	if err := f.commit(typeIntent, f.key); err != nil {
		return nil, err
	}
	effect := &Effect{Key: f.key, Action: spec.ActionRelay, StartedAt: f.host.Now().UTC()}
	f.perform(f.host.Concurrent, func() { effect.Relay = new(f.host.Relay(ctx, request)) })
	effect.EndedAt = f.host.Now().UTC()
	f.addEffect(effect)
	return effect, f.commit(typeResult, effect)
}

func (f *frame) relayRequest() (RelayRequest, error) {
	if f.host.Relay == nil {
		return RelayRequest{}, failf(driver.KindUnknown, "this host does not relay messages")
	}
	fields, fieldsErr := f.evaluate(f.phase.Relay)
	message, messageErr := f.env.Render(f.phase.Prompt)
	request := relayRequestOf(f.key, fields)
	var timeoutErr error
	request.Message = message
	request.Timeout, timeoutErr = timeoutOf(f.phase, f.env)
	return request, errors.Join(fieldsErr, messageErr, timeoutErr)
}

func relayRequestOf(key Key, fields map[string]any) RelayRequest {
	return RelayRequest{
		Key: key, From: eval.Text(fields["from"]), To: eval.Text(fields["to"]), Subject: eval.Text(fields["subject"]),
		Task: eval.Text(fields["task"]), PR: eval.Text(fields["pr"]), Open: fields["open"] == true,
	}
}
