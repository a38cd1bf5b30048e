package relay

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"palabre/engine/internal/awake"
	"palabre/engine/internal/fault"
	"palabre/engine/relay/internal/history"
)

const (
	pollInterval = 200 * time.Millisecond
	// lineWait is how long Codex gets to finish the line that it is writing.
	lineWait = 2 * time.Second
)

// enqueue hands the message to an open Codex conversation, and reads the reply from its history.
func (x *exchange) enqueue(ctx context.Context) *Error {
	ctx, cancel := awake.WithTimeoutCause(ctx, x.req.Timeout, nil)
	defer cancel()
	tail, err := x.follow(ctx)
	if err != nil {
		return err
	}
	envelope := x.envelope("")
	call := x.command("queue", "--thread", x.conversation.ID, "--message="+envelope)
	call.Timeout, call.MaxOutput = utilityTimeout, utilityMaxOutput
	out := run(ctx, call)
	if !out.started {
		return x.stopped(out.err)
	}
	x.result.Nonce, x.result.Identity = x.nonce, new(unavailable)
	x.result.Delivery = Delivery{Status: DeliveryUnknown}
	queueErr := x.acknowledge(out)

	finding := tail.Correlate(envelope, x.nonce)
	for queueErr == nil && finding.Pending() && ctx.Err() == nil {
		pause(ctx)
		finding = tail.Correlate(envelope, x.nonce)
	}
	x.recordFinding(finding)
	said := fault.Quote(cmp.Or(finding.Text, finding.Reason))
	switch answer := answerIn(finding.Text); {
	case finding.Status == history.Replied && answer == "":
		return fail(NoValidReply, "the turn that took the message ended inside its reasoning; read it in the conversation")
	case finding.Status == history.Replied:
		x.result.Reply = answer
		x.result.Identity = new(sameAsTarget)
		x.result.Delivery.Status = DeliveryReplied
		return nil
	case queueErr != nil:
		return queueErr
	case finding.Pending():
		err := x.stopped(ctx.Err())
		err.Message += "; a queued message cannot be withdrawn, so the conversation may still answer it"
		return err
	case finding.Reason == history.UsageLimit:
		x.result.RetryAfter = fault.RetryAfter(finding.Text)
		return fail(UsageLimit, "codex has reached a usage limit: %s", said)
	case finding.Status == history.Failed:
		return fail(CLIFailure, "the turn that took the message failed: %s", said)
	}
	return fail(NoValidReply, "no reply can be tied to the message (%s); read it in the conversation", finding.Reason)
}

// follow marks the end of the history of a conversation that must be open: Codex
// would accept the message for a closed one too, and add it to some later turn.
func (x *exchange) follow(ctx context.Context) (*history.Tail, *Error) {
	tail, err := history.Follow(x.conversation)
	for began := time.Now(); errors.Is(err, history.ErrPartialLine) && time.Since(began) < lineWait && ctx.Err() == nil; {
		pause(ctx)
		tail, err = history.Follow(x.conversation)
	}
	if open, refusal := x.isOpen(); !open {
		return nil, cmp.Or(refusal, fail(TargetNotOpen, "%s is not open; open it in Codex, or leave out %s", x.result.To, x.req.option("open")))
	}
	if err != nil {
		return nil, x.orStopped(ctx, fail(NoValidReply, "a reply from %s could not be read, so nothing was sent: %v", x.result.To, err))
	}
	return tail, nil
}

func pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(pollInterval):
	}
}

// acknowledge records what `codex queue` said, and returns nil when it took the message.
func (x *exchange) acknowledge(out output) *Error {
	queue := x.result.Queue
	*queue = Queue{Attempted: true, Accepted: new(Unknown)}
	receipts := regexp.MustCompile(`(?m)^Queued message (\S+) for thread (\S+)\.\r?$`).FindAllStringSubmatch(out.stdout, -1)
	if out.failure() == nil && len(receipts) == 1 && receipts[0][2] == x.conversation.ID {
		queue.Accepted, queue.ItemID = new(Yes), receipts[0][1]
		return nil
	}
	queue.Diagnostic = fault.LastLines(out.stdout + "\n" + out.stderr)
	switch {
	case out.err != nil:
		return x.stopped(out.err)
	case out.code == 2 && out.stdout == "" && strings.HasPrefix(out.stderr, "error: unexpected argument '--thread' found") &&
		strings.Contains(out.stderr, "\nUsage: codex [OPTIONS] [PROMPT]"):
		queue.Accepted = new(No)
		x.result.Delivery.Status = NotDelivered
		return fail(CLIFailure, "this Codex has no `queue` command; update it, or close the conversation and leave out %s", x.req.option("open"))
	case out.code != 0:
		return fail(CLIFailure, "`codex queue` ended with %v", out.failure())
	}
	return fail(NoValidReply, "`codex queue` did not say that it took the message")
}

// recordFinding records what the history showed.
func (x *exchange) recordFinding(f history.Finding) {
	x.result.Correlation = &Correlation{f.Status, f.Reason}
	if f.Seen {
		x.result.Delivery = Delivery{Status: PersistedNoReply, Persisted: Yes}
	} else if f.Status != history.Unreadable {
		x.result.Delivery.Persisted = No
	}
	approval, _ := f.Settings.ApprovalPolicy.(string)
	x.result.TargetPermissions = &Permissions{approval, f.Settings.Sandbox.Type, f.Settings.Network()}
	if f.Settings.Model != "" {
		x.result.ObservedModels = []string{f.Settings.Model}
	}
}
