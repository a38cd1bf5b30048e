package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/engine/relay"
	"palabre/engine/text"
)

// relayAllowCmd lets relayed reviews be posted on a repository. Agents call relay, and must not
// be able to grant this to themselves, so it takes a person at a terminal and has no --yes.
type relayAllowCmd struct {
	Repositories []string `arg:"" optional:""`
}

func (c relayAllowCmd) Run(ctx context.Context, a *app) error {
	if err := c.allow(ctx, a); err != nil {
		return a.refuseAllowRepo(err)
	}
	return nil
}

func (a *app) refuseAllowRepo(err error) error {
	refusal := relayRefusal(err)
	if a.JSON {
		return a.printRelay(refusal)
	}
	fmt.Fprintln(a.Err, "Error:", text.Clean(err.Error()))
	return exitCode(refusal.ExitCode)
}

func (c relayAllowCmd) allow(ctx context.Context, a *app) error {
	switch {
	case len(c.Repositories) != 1 || !relay.IsRepositoryPattern(c.Repositories[0]):
		return errors.New("`relay allow-repo` takes one repository, as owner/repo or owner/*")
	case a.JSON || !a.Interactive():
		return errors.New("only a person can allow a repository: run `palabre relay allow-repo` in a terminal, without --json")
	}
	repo := c.Repositories[0]
	var cfg *config.Config
	load := a.RelayLoader(a.ConfigPath, &cfg)
	before, err := load()
	if err != nil {
		return err
	}
	fmt.Fprintf(a.Out, "This lets any agent that can run palabre post reviews on %s with your GitHub login.\nIt edits %s.\n"+
		"Type %s to confirm: ", repo, text.Clean(cfg.Path), repo)
	switch typed, err := a.ReadLine(ctx); {
	case err != nil:
		return &relay.Error{Kind: relay.Cancelled, Message: "cancelled; nothing was changed"}
	case !strings.EqualFold(typed, repo):
		return errors.New("not confirmed; nothing was changed")
	}
	if now, err := load(); err != nil || now.Revision != before.Revision {
		return errors.New("the config changed in the meantime, and was left as it is")
	}
	with := func(list []string, item string) []string {
		if slices.ContainsFunc(list, func(s string) bool { return strings.EqualFold(s, item) }) {
			return list
		}
		return append(list, item)
	}
	if _, err := a.Trust().EditConfig(cfg,
		config.Set(with(before.AllowedTasks, "review"), "relay", "allowedTasks"),
		config.Set(with(before.ReviewRepositories, repo), "relay", "reviewRepositories")); err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.Out, "Reviews of %s are allowed.\n", repo)
	return err
}
