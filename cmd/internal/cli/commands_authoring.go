package cli

// authoringCommands are the commands for writing modes.
type authoringCommands struct{}
