package cli

// authoringCommands are the commands for writing modes.
type authoringCommands struct {
	Validate validateCmd `cmd:"" help:"Check modes, presets, test files and configs, and run nothing."`
	Graph    graphCmd    `cmd:"" help:"Draw the phases of a mode and the routes between them."`
	Schema   schemaCmd   `cmd:"" help:"List the bundled JSON Schemas, or print one."`
}
