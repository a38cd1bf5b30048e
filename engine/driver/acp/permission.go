package acp

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"
)

// permissions answers the agent's requests. It is safe for concurrent use.
type permissions struct {
	refuseAll bool
	cancelled atomic.Bool
	// kinds holds the kind of each tool call by its id: a request need only say what has changed since the last update.
	kinds sync.Map
}

type toolCall struct {
	ToolCallID string
	// Kind is not an sdk.ToolKind, which would decode an empty kind as "other".
	Kind string
}

// recordKind stores the kind of a tool call if it has one, and returns the last known kind.
func (p *permissions) recordKind(tool toolCall) sdk.ToolKind {
	if tool.Kind != "" {
		p.kinds.Store(tool.ToolCallID, sdk.ToolKind(tool.Kind))
	}
	known, _ := p.kinds.Load(tool.ToolCallID)
	kind, _ := known.(sdk.ToolKind)
	return kind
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
	if reading := []sdk.ToolKind{sdk.ToolKindRead, sdk.ToolKindSearch, sdk.ToolKindThink}; slices.Contains(reading, p.recordKind(request.ToolCall)) && !p.refuseAll {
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
