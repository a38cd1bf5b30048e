// Package acp drives any agent that speaks the Agent Client Protocol on stdio, and allows it only to read and what it is granted.
package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/internal/lines"
	"palabre/engine/internal/proc"
)

// exitGrace is how long an agent may take to exit after its input is closed, or to cancel its turn.
const exitGrace = time.Second

// New makes the driver of type "acp".
func New(cfg driver.Config) (driver.Driver, error) {
	if strings.TrimSpace(cfg.Command) == "" {
		return nil, fmt.Errorf("agent %q has no command; name the program, and put its ACP flag in args", cfg.Name)
	}
	return agent{cfg}, nil
}

type agent struct{ cfg driver.Config }

func (a agent) Check(context.Context, string) error { return call.CheckCommand(a.cfg) }

func (a agent) Warnings(dir string) []string {
	switch c := call.New(a.cfg, driver.Request{Dir: dir}); guard.Known(a.cfg) {
	case "opencode":
		return guard.OpenCodeWarnings(c)
	case "gemini":
		return guard.GeminiWarnings(c)
	}
	return nil
}

func (a agent) Ask(ctx context.Context, req driver.Request) (driver.Reply, error) {
	c := call.New(a.cfg, req)
	defer c.Close()
	ctx, cancel := c.Limit(ctx)
	defer cancel()
	if err := c.Interrupted(ctx); err != nil {
		return driver.Reply{}, err
	}
	if err := cmp.Or(grant.CheckWorkspace(c), checkGrants(c)); err != nil {
		return driver.Reply{}, err
	}
	cmd, setting, err := a.command(c)
	if err != nil {
		return driver.Reply{}, err
	}
	cli, mcpServers := guard.Known(a.cfg), []sdk.McpServer{}
	// OpenCode has them in its setting.
	if cli != "opencode" {
		if mcpServers, err = servers(c); err != nil {
			return driver.Reply{}, err
		}
	}

	stdin, toAgent := io.Pipe()
	s := newSession(c, toAgent)
	// The agents that we guard work without asking, unless a rule of the user's tells them to.
	s.permissions.refuseAll = cli == "opencode" || cli == "gemini"
	if cli == "opencode" {
		s.repeats = new(repeatDetector)
	}
	var stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, s, io.MultiWriter(&stderr, cmd.Stderr)

	// The agent runs a little longer than ctx, so that it can be told to cancel its turn.
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(exitGrace, stop)
		if !s.cancel() {
			stop()
		}
	})()
	ended := make(chan turnResult, 1)
	go func() {
		ended <- s.runTurn(cmd.Dir, mcpServers, setting.Preface+guard.AsText(req.Prompt))
		toAgent.Close()
		time.AfterFunc(max(exitGrace, setting.Parting), stop)
	}()
	exit, err := c.Run(running, cmd)
	stdin.Close()
	s.closeIncoming()

	end, details := <-ended, call.ExitDetails(exit, stderr.String())
	// An answer from the agent counts, even if the agent was killed afterwards.
	switch said := call.ExitDetails(proc.Exit{}, stderr.String()); {
	case ctx.Err() != nil && (!end.answered || end.cancelled):
		return driver.Reply{}, c.Interrupted(ctx)
	case errors.Is(err, errRepeats):
		return s.reply(turnResult{model: end.model}, "", said)
	case end.answered && cli == "opencode":
		return s.reply(end, openCodeStopReason(ctx, c, cmd, string(*s.prompted.Load())), said)
	case end.answered:
		return s.reply(end, setting.StopReason(), said)
	case s.failed.Load() != nil:
		return driver.Reply{}, s.refusal(end, said)
	case err != nil && running.Err() == nil:
		return driver.Reply{}, err
	case exit.Code == 0 || err != nil:
		return driver.Reply{}, c.Fail(driver.KindEmptyOutput, details,
			"ended without a reply; check that its command and args start it in ACP mode")
	}
	if known := c.Explain(call.Refusal{Words: stderr.String()}, details, s.signInHint(end)); known != nil {
		return driver.Reply{}, known
	}
	return driver.Reply{}, c.Exited(details, stderr.String())
}

// command adds the settings that keep a known agent from writing. Refusing permission is not enough, since it may not ask.
func (a agent) command(c *call.Call) (cmd proc.Command, setting guard.Setting, err error) {
	cmd = c.Command(slices.Clone(a.cfg.Args)...)
	cmd.Stderr = io.Discard
	if c.Model != "" && a.cfg.ModelArg != "" {
		cmd.Args = append(cmd.Args, a.cfg.ModelArg, c.Model)
	}
	setting.Dir = cmd.Dir
	switch guard.Known(a.cfg) {
	case "opencode":
		setting, err = guard.OpenCode(c)
		cmd.Stderr = &lines.Writer{Each: func(line []byte) error {
			if cause, exhausted := guard.OpenCodeRetry(string(line)); exhausted {
				return c.Explain(call.Refusal{Kind: driver.KindUsageLimit, Words: cause}, driver.Details{}, "")
			}
			return nil
		}}
	case "gemini":
		setting, err = guard.Gemini(c)
		setting.Args = append(setting.Args, "--skip-trust")
	}
	cmd.Args = append(cmd.Args, setting.Args...)
	cmd.Env = slices.Concat(cmd.Env, setting.Env)
	cmd.Dir = setting.Dir
	return cmd, setting, err
}
