package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/internal/bans"
)

// permissions answers the agent's requests. It is safe for concurrent use.
type permissions struct {
	refuseAll bool
	allow     driver.Grants
	private   *bans.Copy
	cancelled atomic.Bool

	mu sync.Mutex
	// calls holds each tool call by its id: a request need only say what has changed since the last update.
	calls map[string]toolCall
}

type toolCall struct {
	ToolCallID, Title string
	// Kind is not an sdk.ToolKind, which would decode an empty kind as "other".
	Kind      string
	Locations []struct{ Path string }
}

// record stores what an update says of a tool call, and returns all that is known of it.
func (p *permissions) record(tool toolCall) toolCall {
	p.mu.Lock()
	defer p.mu.Unlock()
	known := p.calls[tool.ToolCallID]
	tool.Kind, tool.Title = cmp.Or(tool.Kind, known.Kind), cmp.Or(tool.Title, known.Title)
	if tool.Locations == nil {
		tool.Locations = known.Locations
	}
	if p.calls == nil {
		p.calls = map[string]toolCall{}
	}
	p.calls[tool.ToolCallID] = tool
	return tool
}

func (p *permissions) allows(tool toolCall) bool {
	switch sdk.ToolKind(tool.Kind) {
	case sdk.ToolKindRead, sdk.ToolKindSearch, sdk.ToolKindThink:
		return true
	case sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		return p.allow.Edit && len(tool.Locations) > 0 && !slices.ContainsFunc(tool.Locations, func(at struct{ Path string }) bool {
			return !filepath.IsAbs(at.Path) || !grant.Editable(p.private.Root, at.Path)
		})
	case sdk.ToolKindExecute:
		return p.allow.Shell
	case sdk.ToolKindFetch:
		return p.allow.Web
	case sdk.ToolKindOther:
		// The protocol does not say which server a tool is from, but agents put that in its title.
		return slices.ContainsFunc(p.allow.MCP, func(server string) bool { return strings.Contains(tool.Title, server) })
	}
	return false
}

// answer serves the one request that an agent can make, since we offer no file system and no terminal.
func (p *permissions) answer(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	var request struct {
		ToolCall toolCall
		Options  []sdk.PermissionOption
	}
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	wanted := sdk.PermissionOptionKindRejectOnce
	tool := p.record(request.ToolCall)
	if p.allows(tool) && !p.refuseAll {
		wanted = sdk.PermissionOptionKindAllowOnce
	}
	// An "always" option is never chosen: the agent would remember it beyond this call.
	for _, option := range request.Options {
		if option.Kind == wanted && !p.cancelled.Load() {
			return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(option.OptionId)}, nil
		}
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
}
