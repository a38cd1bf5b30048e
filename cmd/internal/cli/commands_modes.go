package cli

// modeCommands are the commands that list, start and test modes.
type modeCommands struct {
	Modes modesCmd `cmd:"" help:"List the modes, print one, or start your own."`
	Test  testCmd  `cmd:"" help:"Run the tests of modes, with scripted replies and no agent."`
}
