package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"palabre/cmd/internal/runner"
	"palabre/engine"
	"palabre/engine/text"
)

type resumeCmd struct {
	ID        string   `arg:"" help:"${id}"`
	Yes       bool     `short:"y" help:"Do not ask first."`
	Seat      []string `sep:"none" placeholder:"SEAT=AGENT" help:"Replace the agent in a seat; for a list, name all its agents."`
	Command   []string `sep:"none" placeholder:"LINE" help:"Answer the gate that the run waits at, instead of reading stdin."`
	Uncertain *string  `enum:"retry,fail" placeholder:"retry|fail" help:"For a program or a call that was stopped midway: make it again, or take it as failed."`

	Live   liveFlags   `embed:""`
	Budget budgetFlags `embed:"" group:"Budget"`
}

func (c *resumeCmd) Run(ctx context.Context, a *app) error {
	budget, err := c.Budget.budget()
	if err != nil {
		return err
	}
	if c.ID, err = a.Sessions().Resolve(c.ID); err != nil {
		return err
	}
	run, err := a.Reopen(ctx, c.ID, runner.Changes{Seats: c.Seat, Budget: budget, Calls: c.Live.Calls.calls()})
	if err != nil {
		return err
	}
	defer run.Close()
	if c.Command != nil && run.Before.Gate == nil {
		return fmt.Errorf("run %s is not waiting at a gate, so --command would answer one that nobody has seen; resume it without", c.ID)
	}
	if c.Uncertain != nil {
		run.Uncertain = engine.Decision(*c.Uncertain)
	}
	if _, err := c.Live.Print.forRun(a, run.Plan.Mode()); err != nil {
		return err
	}
	if c.Yes {
		run.Preamble = append(run.Preamble, run.Standing())
		if run.Outdated != "" {
			run.Preamble = append(run.Preamble, engine.Warning(run.Outdated))
		}
	} else if confirmed, err := c.confirm(ctx, a, run); !confirmed {
		return err
	}
	if c.Command != nil {
		a.In = strings.NewReader(strings.Join(c.Command, "\n"))
	}
	return a.watch(ctx, run, c.Live)
}

func (c *resumeCmd) confirm(ctx context.Context, a *app, run *runner.Run) (bool, error) {
	switch {
	case a.WantsNDJSON():
		fmt.Fprintf(a.Out, "%s\n", run.Standing().JSON)
	case c.Live.Print != formatFlags{}:
		fmt.Fprintln(a.Err, text.Clean(run.Standing().Message))
	default:
		a.Printf("%s", run.Standing().Message)
	}
	if run.Outdated != "" {
		a.Warnf("%s", run.Outdated)
	}
	if !a.Interactive() || a.WantsNDJSON() {
		return false, errors.New("resuming calls agents, and nobody can be asked here; add --yes to confirm")
	}
	return a.Terminal.Confirm(ctx, "Resume it?"), nil
}
