package cli

import (
	"context"
	"fmt"

	"palabre/cmd/internal/mcp"
	"palabre/cmd/internal/terminal"
)

type mcpCmd struct{}

func (mcpCmd) Run(ctx context.Context, a *app) error {
	if terminal.IsTTY(a.In) {
		fmt.Fprintln(a.Err, "This command is for an MCP client to start, as after: claude mcp add palabre -- palabre mcp\nWaiting for one on stdin; Ctrl+C ends it.")
	}
	return mcp.Server{Runner: a.Runner, Log: a.Err}.Serve(ctx, a.In, a.Out)
}
