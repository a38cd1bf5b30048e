package cli

// integrationCommands are the commands that serve other programs.
type integrationCommands struct {
	MCP        mcpCmd        `cmd:"" name:"mcp" help:"Serve the modes as MCP tools on stdin and stdout."`
	Completion completionCmd `cmd:"" help:"Print the completion script for bash, zsh or fish."`
	// No mode can have a name that starts with _.
	Complete completeCmd `cmd:"" name:"__complete" hidden:""`
}
