package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"text/tabwriter"
	"time"

	"palabre/cmd/internal/terminal"
	"palabre/engine/driver"
	"palabre/engine/relay"
)

type conversationList struct {
	V             int                  `json:"v"`
	Conversations []relay.Conversation `json:"conversations"`
}

func (conversationList) SchemaName() string { return "relay-list" }

type relayListCmd struct {
	Words []string `arg:"" optional:"" hidden:""`
	Limit string   `placeholder:"N" help:"Most conversations to list."`
}

func (c relayListCmd) Run(a *app) error {
	const defaultLimit, maxLimit = 20, 1000
	limit, err := wholeNumber("limit", c.Limit, 1, maxLimit)
	if err == nil && len(c.Words) > 0 {
		err = errors.New("`relay list` takes no argument")
	}
	if err != nil {
		return a.printRelay(relayRefusal(err))
	}
	// The config only lends its agents' names, so the list does without one.
	var agents []driver.Config
	if cfg, err := a.StrictConfig(a.ConfigPath); err == nil {
		agents = cfg.Agents
	} else if a.ConfigPath != "" {
		return a.printRelay(relay.Refused(relay.Invalid("config-unavailable", "%v", err)))
	}
	list, err := relay.List(agents, cmp.Or(limit, defaultLimit))
	if err != nil {
		a.Warnf("the list is not complete: %v", err)
	}
	if a.JSON {
		return a.PrintJSON(conversationList{V: 1, Conversations: list})
	}
	if len(list) == 0 {
		_, err := fmt.Fprintln(a.Out, "No Claude Code or Codex conversation was found. If yours are not in your home folder, set CLAUDE_CONFIG_DIR or CODEX_HOME.")
		return err
	}
	table := tabwriter.NewWriter(a.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "REFERENCE\tSTATE\tAGE\tFOLDER\tTITLE")
	states := map[relay.Fact]string{relay.Yes: "open", relay.No: "closed", relay.Unknown: "unknown"}
	for _, c := range list {
		if inHome, err := filepath.Rel(a.Home, c.Dir); err == nil && filepath.IsLocal(inHome) {
			c.Dir = filepath.Join("~", inHome)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", terminal.Inline(c.Ref), states[c.Open], conversationAge(a.Now().Sub(c.UpdatedAt)), terminal.Inline(c.Dir), c.Title)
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
