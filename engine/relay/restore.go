package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"palabre/engine/internal/codexrpc"
)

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

type resumeParams struct {
	ThreadID       string         `json:"threadId"`
	ExcludeTurns   bool           `json:"excludeTurns"`
	Model          string         `json:"model,omitempty"`
	ApprovalPolicy any            `json:"approvalPolicy"`
	Permissions    string         `json:"permissions,omitempty"`
	Sandbox        string         `json:"sandbox,omitempty"`
	Config         map[string]any `json:"config"` // entries of config.toml
}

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
		params.Sandbox = sandbox.Type
		sandbox.Type = ""
		if params.Sandbox == "" {
			return errors.New("they are not one of Codex's standard sandboxes")
		}
		params.Config["sandbox_workspace_write"] = sandbox
	}
	_, err := codexrpc.Call(ctx, x.command(append([]string{"app-server", "--disable", "hooks"}, c.offFlags...)...), "thread/resume", params)
	return err
}
