package cli

// relayCommands are the commands that speak to existing conversations.
// Programs call them, so they read their own arguments, strictly: see parseStrict.
type relayCommands struct {
	Relay   relayCmd   `cmd:"" passthrough:"" help:"Send one message to a Claude Code or Codex conversation, and print its reply."`
	Mission missionCmd `cmd:"" passthrough:"" help:"Keep an objective and a budget around relayed messages, one step at a time."`
}
