package cli

// setupCommands are the set-up and catalog commands.
type setupCommands struct{}
