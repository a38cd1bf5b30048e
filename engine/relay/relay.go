package relay

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"palabre/engine/driver"
	"palabre/engine/internal/proc"
	"palabre/engine/relay/internal/history"
	"palabre/engine/text"
)

// Send delivers a message at most once, and waits for the reply.
func Send(ctx context.Context, req Request, load Loader) Result {
	started := time.Now()
	x := newExchange(req, load)
	err := x.prepare()
	if err == nil {
		err = x.deliver(ctx)
	}
	x.result.end(err)
	if x.result.Task != nil && x.result.Status == Cancelled {
		x.result.Task.Cancelled = true
	}
	x.result.DurationMs = time.Since(started).Milliseconds()
	return x.result
}

// Check returns the *Error with which [Send] would refuse the request now, or nil. It starts no program.
// Whether the conversation is open is left out, since that can change at any moment.
func Check(req Request, load Loader) error {
	if err := newExchange(req, load).prepare(); err != nil {
		return err
	}
	return nil
}

// An exchange is one relay under way. Its steps fill in result and return why they cannot go on.
type exchange struct {
	req    Request
	load   Loader
	nonce  string
	result Result

	pull         *pullRequest // nil unless the task is a review
	config       Config
	provider     provider
	program      proc.Program
	conversation history.Conversation
	dir          string
}

func newExchange(req Request, load Loader) *exchange {
	req.Timeout = cmp.Or(req.Timeout, DefaultTimeout)
	x := &exchange{req: req, load: load, nonce: newNonce(), result: newResult()}
	if req.Open {
		x.result.Mode, x.result.Receiver = "open", "unverified"
		x.result.Queue, x.result.TargetPermissions = &Queue{}, &Permissions{}
	}
	return x
}

func (x *exchange) prepare() *Error {
	for _, step := range []func() *Error{x.parse, x.loadConfig, x.checkPolicy, x.findProgram, x.findConversation} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (x *exchange) deliver(ctx context.Context) *Error {
	if x.req.Open {
		return x.enqueue(ctx)
	}
	release, err := x.conversation.Claim()
	if errors.Is(err, history.ErrClaimed) {
		return fail(TargetBusy, "%s is busy: %v; try again when that has ended", x.result.To, err)
	} else if err != nil {
		return fail(TargetStateUnknown, "%v", err)
	}
	defer release()
	if err := x.requireClosed(); err != nil {
		return err
	}
	if x.pull != nil {
		return x.review(ctx)
	}
	return x.resume(ctx, x.envelope(""))
}

func (x *exchange) loadConfig() *Error {
	var err error
	if x.config, err = x.load(); err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal
	}
	return Invalid("config-unavailable", "%v", err)
}

func (x *exchange) findProgram() *Error {
	name, agents := x.result.To.Agent, x.config.Agents
	at := slices.IndexFunc(agents, func(agent driver.Config) bool { return agent.Name == name })
	if at < 0 {
		var names []string
		for _, agent := range agents {
			names = append(names, agent.Name)
		}
		return Invalid("unknown-agent", "the config has no agent %q; %s", name, text.Hint(name, names))
	}
	x.provider = providerOf(agents[at])
	if x.provider == nil {
		return Invalid("unsupported-agent", "agent %q cannot be relayed to: only Claude Code and Codex keep conversations, and it runs neither", name)
	}
	x.result.To.Provider = new(x.provider.name())
	if _, isCodex := x.provider.(*codex); x.req.Open && !isCodex {
		return Invalid("unsupported-agent", "only Codex takes a message while it is open; close the conversation and leave out %s", x.req.option("open"))
	}
	var err error
	if x.program, err = proc.Find(cmp.Or(agents[at].Command, x.provider.name()), ""); err != nil {
		return fail(CommandNotFound, "%v", err)
	}
	if x.program.Wrapper {
		return Invalid("unsupported-executable", "%s is a script that only a shell can run; set the agent's command to the program itself", x.program.Path)
	}
	return nil
}

func (x *exchange) findConversation() *Error {
	store := x.provider.store()
	var err error
	if x.conversation, err = history.Find(store, x.result.To.Session); err == nil {
		x.dir, err = store.Dir(x.conversation)
	}
	if err != nil {
		return fail(SessionNotFound, "%v; `palabre relay list` shows recent conversations", err)
	}
	if info, err := os.Stat(x.dir); err != nil || !info.IsDir() || !filepath.IsAbs(x.dir) {
		return Invalid("invalid-working-directory", "the conversation's folder %q is not there; put it back to reach the conversation", x.dir)
	}
	return nil
}

func (x *exchange) isOpen() (bool, *Error) {
	open, err := x.provider.store().IsOpen(x.conversation.ID)
	if err != nil {
		return false, fail(TargetStateUnknown, "cannot tell whether %s is open: %v", x.result.To, err)
	}
	return open, nil
}

func (x *exchange) requireClosed() *Error {
	open, err := x.isOpen()
	if open {
		return fail(TargetBusy, "%s is open; %s", x.result.To, x.provider.openHint(x.req))
	}
	return err
}
