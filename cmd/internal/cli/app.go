// Package cli is the commands: each declares its flags, calls the package that does the work, prints, and chooses the exit code.
package cli

import (
	"fmt"
	"slices"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/display"
	"palabre/cmd/internal/runner"
	"palabre/engine/text"
)

// app is what every command is given: the streams, the project and the global flags.
type app struct {
	display.Display
	runner.Runner
}

// globalFlags are accepted by every command.
type globalFlags struct {
	Config      string `placeholder:"FILE" help:"Config file to use."`
	TrustConfig bool   `help:"Trust the project's config and modes as they are now, then carry on."`
	Language    string `aliases:"lang" placeholder:"LANG" help:"Language of replies and exports, such as en or fr."`
	JSON        bool   `name:"json" help:"Print JSON; a run prints one event a line."`
	Renderer    string `placeholder:"NAME" help:"How a run is shown: auto, pretty, plain, tui or ndjson."`
	TUI         bool   `name:"tui" help:"Same as --renderer tui."`
	Plain       bool   `aliases:"terminal,no-tui" help:"Same as --renderer plain."`
	OllamaURL   string `name:"ollama-url" placeholder:"URL" help:"Address of the Ollama server."`
}

// apply checks the global flags, and makes them the app's.
func (a *app) apply(f globalFlags) error {
	a.ConfigPath, a.Language, a.OllamaURL, a.TrustAll = f.Config, f.Language, f.OllamaURL, f.TrustConfig
	a.Renderer, a.JSON, a.TUI, a.Plain = f.Renderer, f.JSON, f.TUI, f.Plain
	if f.Renderer != "" && !slices.Contains(display.Renderers, f.Renderer) {
		return fmt.Errorf("there is no renderer %q; %s", f.Renderer, text.Hint(f.Renderer, display.Renderers))
	}
	if f.Language == "" {
		return nil
	}
	_, err := config.ParseLanguage(f.Language)
	return err
}

// exitCode ends the program with that code. Whatever had to be said has been printed.
type exitCode int

const exitCancelled exitCode = 130

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }
