// Package cli is the command line. Each command reads its flags, calls down, and chooses the exit code.
package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"palabre/cmd/internal/catalog"
	"palabre/schemas"
)

// app is what every command is given: the streams, the places and the global flags.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	dir, home      string
	now            func() time.Time
	flags          *globalFlags
	// depth counts the palabre runs that this process is nested in.
	depth int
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

func (a *app) catalog() catalog.Catalog { return catalog.Catalog{Dir: a.dir, Home: a.home} }

// interactive reports whether a person can be asked a question.
func (a *app) interactive() bool { return isTerminal(a.stdin) && isTerminal(a.stdout) }

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// printJSON prints doc on one line.
func (a *app) printJSON(doc schemas.Document) error {
	line, err := schemas.Marshal(doc)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "%s\n", line)
	return err
}

// printIndentedJSON prints doc indented by two spaces.
func (a *app) printIndentedJSON(doc schemas.Document) error {
	line, err := schemas.Marshal(doc)
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, line, "", "  "); err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "%s\n", indented.Bytes())
	return err
}

// exitCode ends the program with that code. Whatever had to be said has been printed.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }
