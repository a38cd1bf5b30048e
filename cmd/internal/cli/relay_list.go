package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"text/tabwriter"
	"time"

	"palabre/engine/driver"
	"palabre/engine/relay"
	"palabre/engine/text"
)

type conversationList struct {
	V             int                  `json:"v"`
	Conversations []relay.Conversation `json:"conversations"`
}

func (conversationList) SchemaName() string { return "relay-list" }

func (a *app) listConversations(raw []string) error {
	const defaultLimit, maxLimit = 20, 1000
	args, err := parseStrict(raw, []string{"limit", "config"}, nil)
	limit, limitErr := args.number("limit", 1, maxLimit)
	err = cmp.Or(err, limitErr)
	if err == nil && len(args.words) > 1 {
		err = errors.New("`relay list` takes no argument")
	}
	if err != nil {
		return a.printRelay(relayRefusal(err))
	}
	// The config only lends its agents' names, so the list does without one.
	var agents []driver.Config
	if cfg, err := a.strictConfig(a.flags.Config); err == nil {
		agents = cfg.Agents
	} else if a.flags.Config != "" {
		return a.printRelay(relay.Refused(relay.Invalid("config-unavailable", "%v", err)))
	}
	list, err := relay.List(agents, cmp.Or(limit, defaultLimit))
	if err != nil {
		fmt.Fprintln(a.stderr, "Warning: the list is not complete:", text.Clean(err.Error()))
	}
	if a.flags.JSON {
		return a.printJSON(conversationList{V: 1, Conversations: list})
	}
	if len(list) == 0 {
		_, err := fmt.Fprintln(a.stdout, "No Claude Code or Codex conversation was found. If yours are not in your home folder, set CLAUDE_CONFIG_DIR or CODEX_HOME.")
		return err
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "REFERENCE\tSTATE\tAGE\tFOLDER\tTITLE")
	states := map[relay.Fact]string{relay.Yes: "open", relay.No: "closed", relay.Unknown: "unknown"}
	for _, c := range list {
		if inHome, err := filepath.Rel(a.home, c.Dir); err == nil && filepath.IsLocal(inHome) {
			c.Dir = filepath.Join("~", inHome)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", inline(c.Ref), states[c.Open], conversationAge(a.now().Sub(c.UpdatedAt)), inline(c.Dir), c.Title)
	}
	return table.Flush()
}

func conversationAge(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return fmt.Sprintf("%d days", d/day)
}
