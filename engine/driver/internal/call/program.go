package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"palabre/engine/driver"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/proc"
)

// Command describes the agent's program with the given arguments, under the agent's limits.
func (c *Call) Command(args ...string) proc.Command {
	name := c.Config.Command
	// In a copy, a relative path could name a program that an agent wrote.
	if c.Copy != nil && filepath.Base(name) != name && !filepath.IsAbs(name) {
		name = filepath.Join(c.Copy.Origin, name)
	}
	return proc.Command{
		Name: name, Args: args, Dir: c.Request.Dir, Env: c.Config.Env,
		MaxOutput: c.Config.MaxOutputBytes, IdleTimeout: c.silence,
	}
}

// AtOrigin is the Command as the user would start it, in their checkout. The project's bans are read there.
func (c *Call) AtOrigin() proc.Command {
	cmd := c.Command()
	if c.Copy != nil {
		cmd.Dir = c.Copy.Origin
	}
	return cmd
}

// Run is proc.Run with its errors worded for the agent. That of a writer is returned as it is.
func (c *Call) Run(ctx context.Context, cmd proc.Command) (proc.Exit, error) {
	exit, err := proc.Run(ctx, cmd)
	if tooLarge, ok := errors.AsType[*proc.TooLargeError](err); ok {
		return exit, c.tooLarge(tooLarge.Seen)
	}
	switch {
	case errors.Is(err, proc.ErrIdle):
		return exit, c.silent()
	case err != nil && ctx.Err() != nil:
		return exit, c.Interrupted(ctx)
	}
	return exit, c.notStarted(err)
}

// CheckCommand tells whether the agent's program could be started with its own args and with more, without starting it.
func CheckCommand(cfg driver.Config, more ...string) error {
	c := New(cfg, driver.Request{})
	return c.notStarted(c.Command(slices.Concat(cfg.Args, more)...).Check())
}

func (c *Call) notStarted(err error) error {
	start, ok := errors.AsType[*proc.StartError](err)
	if !ok {
		return err
	}
	details := driver.Details{Code: start.Code, Command: start.Name}
	if start.NotFound {
		return c.Fail(driver.KindCommandNotFound, details, "%v; install it, or correct the agent's command in the config", start)
	}
	return c.Fail(driver.KindSpawnFailed, details, "%v", start)
}

// ExitDetails are the facts of a failed program.
func ExitDetails(exit proc.Exit, stderr string) driver.Details {
	return driver.Details{ExitCode: exit.Code, Signal: exit.Signal, Stderr: fault.Excerpt(stderr)}
}

// Exited words the failure of a program that gave no known reason. It quotes the end of output.
func (c *Call) Exited(details driver.Details, output string) *driver.Error {
	how := fmt.Sprintf("exited with code %d", details.ExitCode)
	switch {
	case details.Signal != "":
		how = "was killed by " + details.Signal
	case details.ExitCode == 0:
		how = "failed"
	}
	if quoted := fault.LastLines(output); quoted != "" {
		details.Status = cmp.Or(details.Status, fault.ServerStatus(quoted))
		return c.Fail(driver.KindNonZeroExit, details, "%s: %s", how, quoted)
	}
	return c.Fail(driver.KindNonZeroExit, details, "%s and said nothing; run %q by itself to see why", how, c.Config.Command)
}

// SignInByItself is the way out for a program whose own way of signing in is not known.
func (c *Call) SignInByItself() string {
	return fmt.Sprintf("run %q by itself to sign in", c.Config.Command)
}

// Getenv returns a variable as the agent sees it.
func Getenv(cfg driver.Config, name string) string { return proc.Command{Env: cfg.Env}.Getenv(name) }
