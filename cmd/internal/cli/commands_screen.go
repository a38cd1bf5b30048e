package cli

// screenCommands are the commands with interactive screens.
type screenCommands struct {
	New newCmd `cmd:"" help:"Fill in a mode with a form, then run it or save it as a preset."`
}
