// Package cli drives any program that takes a prompt and prints a reply.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/guard"
	"palabre/engine/internal/proc"
	"palabre/engine/text"
)

// New makes the driver of type "cli": the reply is the program's stdout.
func New(cfg driver.Config) (driver.Driver, error) { return open(cfg, nil) }

// NewTerminal makes the driver of type "cli-pty": the reply is all that the program shows on a pseudo-terminal.
func NewTerminal(cfg driver.Config) (driver.Driver, error) {
	return open(cfg, &proc.Size{Cols: cmp.Or(max(cfg.Cols, 0), 120), Rows: cmp.Or(max(cfg.Rows, 0), 40)})
}

type program struct {
	cfg      driver.Config
	terminal *proc.Size
}

func open(cfg driver.Config, terminal *proc.Size) (driver.Driver, error) {
	promptModes, formats := []string{"stdin", "argument"}, []string{"text", antigravityFormat}
	switch {
	case strings.TrimSpace(cfg.Command) == "":
		return nil, fmt.Errorf("agent %q has no command; name the program to run", cfg.Name)
	case cfg.PromptMode != "" && !slices.Contains(promptModes, cfg.PromptMode):
		return nil, fmt.Errorf("agent %q has the unknown promptMode %q; %s", cfg.Name, cfg.PromptMode, text.Hint(cfg.PromptMode, promptModes))
	case cfg.ResponseFormat != "" && !slices.Contains(formats, cfg.ResponseFormat):
		return nil, fmt.Errorf("agent %q has the unknown responseFormat %q; %s", cfg.Name, cfg.ResponseFormat, text.Hint(cfg.ResponseFormat, formats))
	}
	return program{cfg, terminal}, nil
}

func (p program) Check(_ context.Context, model string) error {
	model = cmp.Or(model, p.cfg.Model)
	if err := call.CheckCommand(p.cfg, model); err != nil || p.cfg.PromptMode != "argument" {
		return err
	}
	err := call.CheckCommand(p.cfg, model, "A prompt has\nseveral lines.")
	if failed, ok := errors.AsType[*driver.Error](err); ok {
		failed.Message += `, with "promptMode": "stdin"`
	}
	return err
}

func (p program) Warnings(string) []string {
	return guard.RiskyArgs(call.New(p.cfg, driver.Request{}), guard.Known(p.cfg))
}

// CheckGrants accepts them all, since the program runs as written.
func (p program) CheckGrants(_ context.Context, req driver.Request) (unconfined bool, err error) {
	return req.Allow.Shell && p.cfg.UnconfinedShell, nil
}

func (p program) Ask(ctx context.Context, req driver.Request) (driver.Reply, error) {
	c := call.New(p.cfg, req)
	for _, server := range req.Allow.MCP {
		c.Warn("runs as written, so palabre cannot hand it the MCP server %s; set that server up in the program itself", server)
	}
	ctx, cancel := c.Limit(ctx)
	defer cancel()

	var stdout, stderr strings.Builder
	cmd := p.command(c)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if p.cfg.ResponseFormat != antigravityFormat {
		cmd.Stdout = io.MultiWriter(&stdout, preview{c})
	}
	exit, err := c.Run(ctx, cmd)
	switch {
	case err != nil:
		return driver.Reply{}, err
	case p.terminal != nil:
		return fromScreen(c, exit, stdout.String())
	}
	return fromPipes(c, exit, stdout.String(), stderr.String())
}

func (p program) command(c *call.Call) proc.Command {
	args, promptIsArgument := slices.Clone(p.cfg.Args), p.cfg.PromptMode == "argument"
	if c.Model != "" {
		at := len(args)
		// A last "-" stays last, and so does a flag whose value is the prompt.
		if at > 0 && (args[at-1] == "-" || promptIsArgument && expectsValue(args[at-1])) {
			at--
		}
		args = slices.Insert(args, at, cmp.Or(p.cfg.ModelArg, "--model"), c.Model)
	}
	cmd, prompt := c.Command(args...), c.Request.Prompt
	switch {
	case promptIsArgument && strings.HasPrefix(prompt, "-"):
		cmd.Args = append(cmd.Args, " "+prompt) // or the program would read it as a flag
	case promptIsArgument:
		cmd.Args = append(cmd.Args, prompt)
	case p.terminal != nil:
		cmd.Stdin = strings.NewReader(prompt + "\r")
	default:
		cmd.Stdin = strings.NewReader(prompt)
	}
	if p.terminal != nil {
		cmd.Terminal = p.terminal
		cmd.Env = append([]string{"TERM=xterm-256color"}, cmd.Env...)
	}
	return cmd
}

func expectsValue(arg string) bool { return strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") }

// A preview reports what is written to it as the agent's text.
type preview struct{ *call.Call }

func (p preview) Write(piece []byte) (int, error) {
	p.Text(string(piece))
	return len(piece), nil
}
