package cli

import (
	"github.com/alecthomas/kong"

	"palabre/cmd/internal/cmdline"
	"palabre/cmd/internal/complete"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of: ${enum}."`
}

func (completionCmd) Help() string {
	return `Add one line to the shell's start-up file:

  ~/.bashrc                    eval "$(palabre completion bash)"
  ~/.zshrc, after compinit     eval "$(palabre completion zsh)"
  ~/.config/fish/config.fish   palabre completion fish | source`
}

func (c completionCmd) Run(a *app) error {
	script, err := complete.Script(c.Shell)
	if err == nil {
		_, err = a.Out.Write(script)
	}
	return err
}

// completeCmd serves the completion scripts.
type completeCmd struct {
	Words []string `arg:"" optional:""`
}

func (c completeCmd) Run(a *app, parsed *kong.Context) error {
	complete.Write(a.Out, cmdline.Reader{Model: parsed.Model, Project: a.Project}, c.Words)
	return nil
}
