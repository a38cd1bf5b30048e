package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"palabre/engine/text"
)

type grammar struct {
	Flags       globalFlags         `embed:""`
	Screens     screenCommands      `embed:"" group:"Run"`
	Relay       relayCommands       `embed:"" group:"Existing conversations"`
	Authoring   authoringCommands   `embed:"" group:"Write modes"`
	Setup       setupCommands       `embed:"" group:"Set up and look around"`
	Integration integrationCommands `embed:"" group:"For other programs"`
	Version     versionCmd          `cmd:"" help:"Print the version."`
}

// Main runs one command and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, now: time.Now}
	err := a.dispatch(ctx, args)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err != nil {
		fmt.Fprintln(stderr, "Error:", text.Clean(err.Error()))
		return 1
	}
	return 0
}

func (a *app) dispatch(ctx context.Context, args []string) (err error) {
	if a.dir, err = os.Getwd(); err != nil {
		return err
	}
	a.home, _ = os.UserHomeDir()
	var g grammar
	a.flags = &g.Flags
	parser, err := kong.New(&g, kong.Name("palabre"), kong.Writers(a.stdout, a.stderr),
		kong.Bind(a), kong.BindTo(ctx, (*context.Context)(nil)))
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return err
	}
	return parsed.Run()
}
