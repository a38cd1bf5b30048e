// Package batch runs an agent CLI that takes a prompt on stdin and reports in JSON lines.
// What differs from one CLI to the next is a Dialect.
package batch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/proc"
)

// A CLI describes one product.
type CLI struct {
	// Command is the default of Config.Command.
	Command string
	// SignIn and Upgrade are the fixes that error messages suggest.
	SignIn, Upgrade string
	// NewDialect returns the dialect of one turn.
	NewDialect func(*Turn) Dialect
	// Warnings serves driver.Warner.
	Warnings func(*call.Call) []string
	// Probe finds out what the product's sandbox can do on this machine. It is nil when there is none.
	Probe func(context.Context, *call.Call) grant.Sandbox
	// CheckGrants, when not nil, refuses what this product cannot be given, beyond what grant.Check does.
	CheckGrants func(*call.Call, grant.Sandbox) error
}

// A Dialect starts a CLI and reads what it says into its Turn. An error stops the CLI.
type Dialect interface {
	Plan(ctx context.Context) (Plan, error)
	// Event takes a line of stdout: a JSON object whose `type` is kind.
	Event(kind string, line []byte) error
}

// A Logger is a Dialect that also reads the lines of stderr.
type Logger interface{ Log(line string) error }

// A Plan is a command line and its input. The agent's own args go between Options and Last.
type Plan struct {
	Options []Option
	Last    []string
	Env     []string
	// Unset names inherited variables to leave out.
	Unset []string
	// Dir replaces the request's when it is not empty.
	Dir    string
	Prompt string
}

// An Option is arguments that go together.
type Option struct {
	Args []string
	// Name is the word in the error of a release that lacks the option. After that error, the
	// option is replaced by Instead, which may be empty. An option without a Name is essential.
	Name    string
	Instead []string
}

// Essential is arguments without which the CLI must not run.
func Essential(args ...string) Option { return Option{Args: args} }

// Optional is a flag that is dropped, or replaced, for a release that lacks it.
func Optional(flag string, instead ...string) Option {
	name, _, _ := strings.Cut(flag, "=")
	return Option{Args: []string{flag}, Name: name, Instead: instead}
}

// Open makes the driver of one agent.
func (cli CLI) Open(cfg driver.Config) driver.Driver {
	cfg.Command = cmp.Or(cfg.Command, cli.Command)
	return &agent{cli: cli, cfg: cfg}
}

type agent struct {
	cli CLI
	cfg driver.Config
	// unsupported holds the names of the options that the installed release has refused.
	unsupported sync.Map
	// sandbox is nil until it has been probed.
	sandbox atomic.Pointer[grant.Sandbox]
}

func (a *agent) Check(_ context.Context, model string) error {
	return call.CheckCommand(a.cfg, cmp.Or(model, a.cfg.Model))
}

func (a *agent) Warnings(dir string) []string {
	return a.cli.Warnings(call.New(a.cfg, driver.Request{Dir: dir}))
}

func (a *agent) Ask(ctx context.Context, req driver.Request) (driver.Reply, error) {
	c := call.New(a.cfg, req)
	defer c.Close()
	ctx, cancel := c.Limit(ctx)
	defer cancel()
	if err := grant.CheckWorkspace(c); err != nil {
		return driver.Reply{}, err
	}
	sandbox, err := a.checkGrants(ctx, c)
	if err != nil {
		return driver.Reply{}, err
	}
	return c.WithSchemaFallback(func() (driver.Reply, error) {
		turn := a.cli.NewTurn(c, sandbox)
		reply, err := a.ask(ctx, turn)
		if !turn.couldNotFork(err) {
			return reply, err
		}
		c.Request.Thread = new(driver.Thread)
		return a.ask(ctx, a.cli.NewTurn(c, sandbox))
	})
}

func (a *agent) ask(ctx context.Context, turn *Turn) (driver.Reply, error) {
	c := turn.Call
	plan, err := turn.dialect.Plan(ctx)
	if err != nil {
		return driver.Reply{}, err
	}
	for {
		cmd, used := a.command(c, plan)
		exit, err := turn.run(ctx, cmd)
		if err != nil {
			return driver.Reply{}, err
		}
		errorLine := turn.unknownOption(exit)
		if errorLine == "" {
			return turn.Outcome(exit)
		}
		// The CLI stopped at its arguments, so nothing was sent and it can be started again.
		rejected := slices.DeleteFunc(used, func(name string) bool { return !namesOption(errorLine, name) })
		if len(rejected) == 0 {
			return driver.Reply{}, c.Fail(driver.KindNonZeroExit, call.ExitDetails(exit, turn.stderr.String()),
				"refused an option (%s); check the agent's args, or upgrade it with `%s`", fault.Quote(errorLine), a.cli.Upgrade)
		}
		for _, name := range rejected {
			a.unsupported.Store(name, true)
		}
		turn.stderr.Reset()
		turn.plain.Reset()
	}
}

// command also returns the names of the options in it that could be dropped.
func (a *agent) command(c *call.Call, plan Plan) (cmd proc.Command, used []string) {
	var args []string
	for _, option := range plan.Options {
		if _, rejected := a.unsupported.Load(option.Name); rejected {
			args = append(args, option.Instead...)
			continue
		}
		args = append(args, option.Args...)
		if option.Name != "" {
			used = append(used, option.Name)
		}
	}
	if c.Model != "" {
		args = append(args, "--model", c.Model)
	}
	cmd = c.Command(slices.Concat(args, a.cfg.Args, plan.Last)...)
	cmd.Dir = cmp.Or(plan.Dir, cmd.Dir)
	cmd.Env = slices.Concat(cmd.Env, plan.Env)
	cmd.Stdin = strings.NewReader(plan.Prompt)
	cmd.Unset = func(name string) bool { return slices.Contains(plan.Unset, name) }
	return cmd, used
}

func (t *Turn) run(ctx context.Context, cmd proc.Command) (proc.Exit, error) {
	cmd.Stdout, cmd.Stderr = t, t.Stderr()
	running, stop := context.WithCancel(ctx)
	defer stop()
	var exitTimer *time.Timer
	t.onEvent = func() {
		if exitTimer != nil {
			exitTimer.Stop()
		}
		if t.Over {
			exitTimer = time.AfterFunc(t.Parting, stop)
		}
	}
	exit, err := t.Run(running, cmd)
	t.onEvent = nil
	if err == nil || running.Err() != nil {
		err = cmp.Or(err, t.events.Flush())
	}
	if t.Over && err != nil {
		return proc.Exit{}, nil //nolint:nilerr // the turn is over, so it does not matter how the CLI was stopped
	}
	if failed, ok := errors.AsType[*driver.Error](err); ok && failed.Kind == driver.KindTimeout && t.retryCause != "" {
		failed.Message += " (it was retrying after: " + t.retryCause + ")"
	}
	return exit, err
}

// unknownOption returns the line in which the CLI refused its arguments, or "".
func (t *Turn) unknownOption(exit proc.Exit) string {
	if exit.Code == 0 || t.streamed {
		return ""
	}
	for line := range strings.Lines(t.stderr.String()) {
		for _, phrase := range []string{"unknown option", "unknown argument", "unexpected argument", "unknown feature flag", "unrecognized flag", "is invalid. allowed choices"} {
			if strings.Contains(strings.ToLower(line), phrase) {
				return line
			}
		}
	}
	return ""
}

// namesOption reports whether an error line names an option, with or without its dashes.
func namesOption(errorLine, option string) bool {
	words := strings.FieldsFunc(errorLine, func(r rune) bool { return strings.ContainsRune(" \r\n'\"`,:=", r) })
	return slices.ContainsFunc(words, func(word string) bool { return strings.TrimLeft(word, "-") == strings.TrimLeft(option, "-") })
}
