package relay

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/reasoning"
)

const (
	maxOutput    = 50 << 20
	sameAsTarget = "same-as-target"
	unavailable  = "unavailable"
)

// resume runs one read-only turn in a closed conversation.
func (x *exchange) resume(ctx context.Context, envelope string) *Error {
	args, err := x.provider.resumeArgs(ctx, x)
	if err != nil {
		return err
	}
	call := x.command(args...)
	call.Stdin, call.Timeout, call.MaxOutput = strings.NewReader(envelope), x.req.Timeout, maxOutput
	out := run(ctx, call)
	if !out.started {
		return x.stopped(out.err)
	}
	report := x.provider.read(out)
	x.result.Nonce, x.result.Identity = x.nonce, new(unavailable)
	x.result.ObservedModels = append(x.result.ObservedModels, report.models...)
	err = x.checkReply(out, report)
	refused := err != nil && err == report.refusal
	x.result.Delivery = x.delivery(err == nil, refused)
	if !refused {
		x.provider.restore(context.WithoutCancel(ctx), x)
	}
	if report.blockedReads > 0 {
		x.result.ReadAccess = &ReadAccess{"blocked", "windows-process-access-denied", report.blockedReads}
		return cmp.Or(err, fail(ReadUnavailable, "the reply was written without reading the project: Windows would not start Codex's commands"))
	}
	return err
}

// checkReply returns nil, and keeps the reply, when the target itself gave a valid one.
func (x *exchange) checkReply(out output, r report) *Error {
	name := x.provider.name()
	switch answer := answerIn(r.reply); {
	case out.err != nil:
		return x.stopped(out.err)
	case r.refusal != nil:
		return r.refusal
	case out.code == 0 && answer != "":
		if len(r.ids) == 0 {
			return fail(IdentityMismatch, "%s did not say which conversation answered, so the reply is withheld", name)
		}
		if at := slices.IndexFunc(r.ids, func(id string) bool { return !strings.EqualFold(id, x.conversation.ID) }); at >= 0 {
			x.result.Identity = new("mismatch")
			return fail(IdentityMismatch, "%s answered from conversation %s, so the reply is withheld", name, fault.Quote(r.ids[at]))
		}
		x.result.Identity, x.result.Reply = new(sameAsTarget), answer
		return nil
	}
	reported := strings.Join(r.errors, "\n")
	if kind, line := fault.Classify(reported + "\n" + out.stderr); kind == driver.KindUsageLimit || r.limited {
		x.result.RetryAfter = cmp.Or(r.retryAfter, fault.RetryAfter(reported+"\n"+out.stderr))
		return fail(UsageLimit, "%s has reached a usage limit: %s", name, fault.Quote(cmp.Or(line, reported)))
	}
	said := cmp.Or(fault.LastLines(cmp.Or(reported, out.stderr)), "it gave no reason")
	if out.code == 0 {
		return fail(NoValidReply, "%s ended without a reply: %s", name, said)
	}
	return fail(CLIFailure, "%s ended with exit code %d: %s", name, out.code, said)
}

// answerIn returns a reply without its reasoning, or "" when no whole answer is left.
func answerIn(reply string) string {
	answer, unfinished := reasoning.Strip(reply)
	if unfinished || strings.TrimSpace(answer) == "" {
		return ""
	}
	return answer
}

// delivery reports how far a started turn got. A missing nonce proves nothing, since
// the CLI may have kept the message elsewhere; only the CLI's own refusal does.
func (x *exchange) delivery(replied, refused bool) Delivery {
	store := x.provider.store()
	d := Delivery{Status: DeliveryUnknown, Persisted: factOf(store.Holds(x.conversation, x.nonce))}
	if d.Persisted == Yes {
		d.InActiveBranch = factOf(store.InActiveBranch(x.conversation, x.nonce))
	}
	switch {
	case replied:
		d.Status = DeliveryReplied
	case d.Persisted == Yes:
		d.Status = PersistedNoReply
	case refused:
		d.Status = NotDelivered
	}
	return d
}
