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

// allowRepo lets relayed reviews be posted on a repository. Agents call relay, and must not
// be able to grant this to themselves, so it takes a person at a terminal and has no --yes.
func (a *app) allowRepo(ctx context.Context, raw []string) error {
	err := a.grantReviews(ctx, raw)
	if err == nil {
		return nil
	}
	refusal := relayRefusal(err)
	if a.flags.JSON {
		return a.printRelay(refusal)
	}
	fmt.Fprintln(a.stderr, "Error:", text.Clean(err.Error()))
	return exitCode(refusal.ExitCode)
}

func (a *app) grantReviews(ctx context.Context, raw []string) error {
	args, err := parseStrict(raw, []string{"config"}, nil)
	switch {
	case err != nil:
		return err
	case len(args.words) != 2 || !relay.IsRepositoryPattern(args.words[1]):
		return errors.New("`relay allow-repo` takes one repository, as owner/repo or owner/*")
	case a.flags.JSON || !a.interactive():
		return errors.New("only a person can allow a repository: run `palabre relay allow-repo` in a terminal, without --json")
	}
	repo := args.words[1]
	var cfg *config.Config
	load := a.relayLoader(a.flags.Config, &cfg)
	before, err := load()
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "This lets any agent that can run palabre post reviews on %s with your GitHub login.\nIt edits %s.\n"+
		"Type %s to confirm: ", repo, text.Clean(cfg.Path), repo)
	answer := make(chan string, 1)
	go func() { answer <- strings.TrimSpace(readAnswer(a.stdin)) }()
	select {
	case <-ctx.Done():
		return &relay.Error{Kind: relay.Cancelled, Message: "cancelled; nothing was changed"}
	case typed := <-answer:
		if !strings.EqualFold(typed, repo) {
			return errors.New("not confirmed; nothing was changed")
		}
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
	if _, err := cfg.Edit(a.trustStore(),
		config.Set(with(before.AllowedTasks, "review"), "relay", "allowedTasks"),
		config.Set(with(before.ReviewRepositories, repo), "relay", "reviewRepositories")); err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "Reviews of %s are allowed.\n", repo)
	return err
}
