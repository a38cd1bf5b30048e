package relay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"palabre/engine/internal/fault"
	"palabre/engine/internal/proc"
)

const restoreTimeout = 15 * time.Second

// restore puts back the conversation's permissions: Codex would keep the turn's read-only ones for good.
// Only the history can confirm it, so that is read again afterwards.
func (c *codex) restore(ctx context.Context, x *exchange) {
	intact := func() bool {
		now, err := c.history.Settings(x.conversation)
		return err == nil && now.SamePermissions(c.before)
	}
	if c.before.ApprovalPolicy == nil || intact() {
		return
	}
	err := c.resumeIdle(ctx, x)
	x.result.PermissionsRestored = new(intact())
	if !*x.result.PermissionsRestored {
		x.result.Warning = fmt.Sprintf("the conversation's permissions could not be restored (%v); check them with /permissions when you next open it",
			cmp.Or(err, errors.New("codex recorded other ones")))
	}
}

type rpcCall struct {
	ID     int    `json:"id,omitempty"`
	Method string `json:"method"`
	Params any    `json:"params,omitempty"`
}

type resumeParams struct {
	ThreadID       string         `json:"threadId"`
	ExcludeTurns   bool           `json:"excludeTurns"`
	Model          string         `json:"model,omitempty"`
	ApprovalPolicy any            `json:"approvalPolicy"`
	Permissions    string         `json:"permissions,omitempty"`
	Sandbox        string         `json:"sandbox,omitempty"`
	Config         map[string]any `json:"config"` // entries of config.toml
}

const resumeCallID = 2

// resumeIdle opens the conversation in Codex's app server with its old settings. That records them and runs no turn.
func (c *codex) resumeIdle(ctx context.Context, x *exchange) error {
	params := resumeParams{
		ThreadID: x.conversation.ID, ExcludeTurns: true, Model: c.before.Model,
		ApprovalPolicy: c.before.ApprovalPolicy, Permissions: c.before.ActiveProfile.ID, Config: map[string]any{},
	}
	if effort := c.before.Thinking(); effort != "" {
		params.Config["model_reasoning_effort"] = effort
	}
	if params.Permissions == "" {
		sandbox := c.before.StandardSandbox()
		params.Sandbox, sandbox.Type = sandbox.Type, ""
		if params.Sandbox == "" {
			return errors.New("they are not one of Codex's standard sandboxes")
		}
		params.Config["sandbox_workspace_write"] = sandbox
	}
	var calls bytes.Buffer
	for _, call := range []rpcCall{
		{1, "initialize", json.RawMessage(`{"clientInfo":{"name":"palabre","version":"1"},"capabilities":{"experimentalApi":true}}`)},
		{0, "initialized", nil},
		{resumeCallID, "thread/resume", params},
	} {
		if err := json.NewEncoder(&calls).Encode(call); err != nil {
			return err
		}
	}

	// The server drops unanswered calls when its input ends, so that stays open until the answer.
	rest, hangUp := io.Pipe()
	defer hangUp.Close()
	answer := &rpcAnswer{done: hangUp}
	server := x.command(append([]string{"app-server"}, c.offFlags...)...)
	server.Stdin, server.Stdout = io.MultiReader(&calls, rest), answer
	server.Timeout, server.MaxOutput = restoreTimeout, maxOutput
	exit, err := proc.Run(ctx, server)
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("`codex app-server` ended with exit code %d", exit.Code)
	}
	return cmp.Or(answer.err, err)
}

// An rpcAnswer watches the app server's output, and closes done once the resume is answered.
type rpcAnswer struct {
	done    io.Closer
	pending string
	err     error
}

func (a *rpcAnswer) Write(p []byte) (int, error) {
	a.pending += string(p)
	complete := strings.LastIndexByte(a.pending, '\n') + 1
	type message struct {
		ID     int
		Method string
		Error  *struct{ Message string }
	}
	for _, m := range events[message](a.pending[:complete]) {
		if m.Error != nil {
			a.err = errors.New(fault.Quote(m.Error.Message))
		}
		if m.Error != nil || m.ID == resumeCallID && m.Method == "" {
			a.done.Close()
		}
	}
	a.pending = a.pending[complete:]
	return len(p), nil
}
