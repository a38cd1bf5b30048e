package cli

import (
	"context"
	"errors"
	"io"

	"palabre/cmd/internal/home"
	"palabre/cmd/internal/tui"
)

type newCmd struct {
	Mode string `arg:"" optional:"" help:"A mode's name or file; without it, you choose from a list."`
}

func (c newCmd) Run(ctx context.Context, a *app) error {
	if !a.HasKeyboard() {
		return errors.New(`new asks its questions on a terminal, and there is none here; use: palabre run --mode <name> "subject"`)
	}
	report, err := home.New(ctx, a.Runner, a.Display, c.Mode)
	if err != nil {
		return leaving(err)
	}
	return exitCode(report.ExitCode)
}

// leaving turns the ways out of a screen into exit codes.
func leaving(err error) error {
	switch {
	case errors.Is(err, tui.ErrBack), errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, context.Canceled):
		return exitCancelled
	}
	return err
}
