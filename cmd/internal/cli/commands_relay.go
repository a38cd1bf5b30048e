package cli

// relayCommands are the commands that speak to existing conversations.
type relayCommands struct{}
