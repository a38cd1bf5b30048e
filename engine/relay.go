package engine

import (
	"context"
	"errors"
	"time"

	"palabre/engine/driver"
	"palabre/engine/internal/eval"
	"palabre/engine/internal/jsonval"
)

// A RelayRequest is one message for an existing conversation. From and To are written "agent:uuid".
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
	effect, err := f.once(ctx, func() (func(*Effect), error) {
		request, err := f.relayRequest()
		return func(effect *Effect) {
			result := f.host.Relay(ctx, request)
			effect.Relay = &result
		}, err
	})
	if err != nil {
		return nil, err
	}
	value, err := jsonval.Normalize(effect.Relay)
	fields, ok := value.(map[string]any)
	if err != nil || !ok {
		return nil, f.misfit()
	}
	return fields, nil
}

func (f *frame) relayRequest() (RelayRequest, error) {
	if f.host.Relay == nil {
		return RelayRequest{}, failf(driver.KindUnknown, "this host does not relay messages")
	}
	fields, fieldsErr := f.evaluate(f.last.Relay)
	message, messageErr := f.env.Render(f.last.Prompt)
	request := relayRequestOf(f.key, fields)
	var timeoutErr error
	request.Message = message
	request.Timeout, timeoutErr = timeoutOf(f.last, f.env)
	return request, errors.Join(fieldsErr, messageErr, timeoutErr)
}

func relayRequestOf(key Key, fields map[string]any) RelayRequest {
	return RelayRequest{
		Key: key, From: eval.Text(fields["from"]), To: eval.Text(fields["to"]), Subject: eval.Text(fields["subject"]),
		Task: eval.Text(fields["task"]), PR: eval.Text(fields["pr"]), Open: fields["open"] == true,
	}
}
