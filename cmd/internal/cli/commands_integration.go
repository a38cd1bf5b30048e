package cli

// integrationCommands are the commands that serve other programs.
type integrationCommands struct{}
