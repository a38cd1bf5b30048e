package cli

// screenCommands are the commands with interactive screens.
type screenCommands struct{}
