// Package acp drives any agent that speaks the Agent Client Protocol on stdio, and refuses it all but reading.
package acp

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/internal/proc"
)

// parting is how long an agent may take to exit after its input is closed.
const parting = time.Second

// New makes the driver of type "acp".
func New(cfg driver.Config) (driver.Driver, error) {
	if strings.TrimSpace(cfg.Command) == "" {
		return nil, fmt.Errorf("agent %q has no command; name the program, and put its ACP flag in args", cfg.Name)
	}
	return agent{cfg}, nil
}

type agent struct{ cfg driver.Config }

func (a agent) Check(context.Context, string) error { return call.CheckCommand(a.cfg) }

func (a agent) Ask(ctx context.Context, req driver.Request) (driver.Reply, error) {
	c := call.New(a.cfg, req)
	defer c.Close()
	ctx, cancel := c.Limit(ctx, call.DefaultTimeout)
	defer cancel()
	cmd, preface, err := a.command(c)
	if err != nil {
		return driver.Reply{}, err
	}

	stdin, toAgent := io.Pipe()
	s := newSession(c, toAgent)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, s, io.MultiWriter(&stderr, cmd.Stderr)

	running, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan ending, 1)
	go func() {
		ended <- s.converse(cmd.Dir, preface+guard.AsText(req.Prompt))
		toAgent.Close()
		time.AfterFunc(parting, stop)
	}()
	exit, err := c.Run(running, cmd)
	stdin.Close()
	s.hangUp()

	end, details := <-ended, call.ExitDetails(exit, stderr.String())
	// The agent's word stands, however it was made to exit afterwards.
	switch said := call.ExitDetails(proc.Exit{}, stderr.String()); {
	case end.answered:
		return s.reply(end, said)
	case s.failed != nil:
		return driver.Reply{}, s.refusal(end, said)
	case ctx.Err() != nil:
		return driver.Reply{}, c.Interrupted(ctx)
	case err != nil && running.Err() == nil:
		return driver.Reply{}, err
	case exit.Code == 0 || err != nil:
		return driver.Reply{}, c.Fail(driver.KindEmptyOutput, details,
			"ended without a reply; check that its command and args start it in ACP mode")
	}
	if known := c.Explain(call.Refusal{Words: stderr.String()}, details, s.signIn()); known != nil {
		return driver.Reply{}, known
	}
	return driver.Reply{}, c.Exited(details, stderr.String())
}

// command adds what keeps a known agent from writing: refusing permission is no use when it does not ask.
func (a agent) command(c *call.Call) (cmd proc.Command, preface string, err error) {
	cmd = c.Command(slices.Clone(a.cfg.Args)...)
	cmd.Stderr = io.Discard
	if c.Model != "" && a.cfg.ModelArg != "" {
		cmd.Args = append(cmd.Args, a.cfg.ModelArg, c.Model)
	}
	setting := guard.Setting{Dir: cmd.Dir}
	switch {
	case a.runs("opencode", "opencode-ai"):
		setting, err = guard.OpenCode(c)
		cmd.Stderr = &call.Lines{Each: func(line []byte) error {
			if cause, exhausted := guard.OpenCodeRetry(string(line)); exhausted {
				return c.Explain(call.Refusal{Kind: driver.KindUsageLimit, Words: cause}, driver.Details{}, "")
			}
			return nil
		}}
	case a.runs("gemini", "gemini-cli"):
		setting, err = guard.Gemini(c)
		setting.Args = append(setting.Args, "--skip-trust")
	}
	cmd.Args, cmd.Env, cmd.Dir = append(cmd.Args, setting.Args...), slices.Concat(cmd.Env, setting.Env), setting.Dir
	return cmd, setting.Preface, err
}

// runs tells whether the command is the given program, or a launcher such as npx with its package.
func (a agent) runs(program, npmPackage string) bool {
	stem := func(path, separator string) string {
		name, _, _ := strings.Cut(strings.ToLower(filepath.Base(path)), separator)
		return name
	}
	return stem(a.cfg.Command, ".") == program ||
		slices.ContainsFunc(a.cfg.Args, func(arg string) bool { return stem(arg, "@") == npmPackage })
}
