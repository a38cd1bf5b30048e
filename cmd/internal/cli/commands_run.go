package cli

// Tags of a command in the grammar.
const (
	// startsMode marks a command whose flags come from a mode. Its entry serves only the help, and finding the command word.
	startsMode = "mode"
	// streamsEvents marks a command whose failure to start is also an event.
	streamsEvents = "events"
)

// runCommands are the commands that start runs and look after stored ones.
type runCommands struct {
	Run      runFlags    `cmd:"" mode:"" help:"Run a mode: --mode, else the config's, else debate. The word is optional."`
	Ask      struct{}    `cmd:"" mode:"" help:"Put one question to several agents, side by side."`
	Chat     struct{}    `cmd:"" mode:"" help:"Talk with one agent, and consult others."`
	Resume   resumeCmd   `cmd:"" events:"" help:"Carry on a stored run, repeating no finished call."`
	Sessions sessionsCmd `cmd:"" help:"List or delete stored runs."`
	Show     showCmd     `cmd:"" help:"Print a stored run."`
	Demo     demoCmd     `cmd:"" events:"" help:"Watch a debate between scripted agents; it needs nothing installed."`
}
