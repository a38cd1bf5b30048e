package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"palabre/cmd/internal/render"
	"palabre/cmd/internal/sessions"
	"palabre/engine/journal"
	"palabre/engine/text"
)

type sessionsCmd struct {
	List   sessionsListCmd   `cmd:"" default:"withargs" help:"List the latest stored runs."`
	Delete sessionsDeleteCmd `cmd:"" help:"Delete a stored run and its workspace. Its export and its git branch stay."`
}

type sessionsListCmd struct {
	Limit string `default:"20" placeholder:"N" help:"Most runs to list, from 1 to 100."`
}

type sessionList struct {
	V        int   `json:"v"`
	Sessions []any `json:"sessions"`
}

func (sessionList) SchemaName() string { return "sessions" }

type validSession struct {
	Valid     bool           `json:"valid"`
	ID        string         `json:"id"`
	Status    journal.Status `json:"status"`
	Mode      string         `json:"mode"`
	Topic     string         `json:"topic"`
	UpdatedAt string         `json:"updatedAt"`
	Responses int            `json:"responses"`
	NextPhase *string        `json:"nextPhase"`
	Resumable bool           `json:"resumable"`
	Uncertain bool           `json:"uncertain,omitempty"`
	Usage     journal.Usage  `json:"usage,omitzero"`
}

type damagedSession struct {
	Valid     bool   `json:"valid"`
	ID        string `json:"id"`
	UpdatedAt string `json:"updatedAt"`
	Warning   string `json:"warning"`
}

func (c *sessionsListCmd) Run(a *app) error {
	limit, err := wholeNumber("limit", c.Limit, 1, 100)
	if err != nil {
		return err
	}
	entries, err := a.Sessions().List(limit)
	switch {
	case err != nil:
		return err
	case a.JSON:
		return a.PrintJSON(listOfSessions(entries))
	case len(entries) == 0:
		a.Printf("No run is stored in this folder.")
		return nil
	}
	rows := [][]string{{"ID", "STATUS", "MODE", "REPLIES", "TOKENS", "COST", "UPDATED", "SUBJECT"}}
	for _, e := range entries {
		status, replies := string(e.Status), strconv.Itoa(e.Replies)
		if e.Status == journal.Running && !e.Live {
			status = "interrupted"
		}
		switch {
		case e.Warning != "":
			status, replies = e.Warning, ""
		case e.Uncertain:
			status += ", needs --uncertain"
		case e.Final:
			status += " for good"
		case e.Status == journal.Completed:
			status += ": " + e.Phase
		}
		tokens := render.TokenCount(e.Usage.InputTokens+e.Usage.OutputTokens, e.Usage.Partial)
		rows = append(rows, []string{
			e.ID, status, e.Mode, replies, tokens, render.Cost(e.Usage.CostUSD, e.Usage.CostPartial),
			e.UpdatedAt.Local().Format("2006-01-02 15:04"), fmt.Sprintf("%.60s", e.Topic),
		})
	}
	return a.PrintColumns(rows)
}

func listOfSessions(entries []sessions.Entry) sessionList {
	list := sessionList{V: 1, Sessions: []any{}}
	for _, e := range entries {
		if e.Warning != "" {
			list.Sessions = append(list.Sessions, damagedSession{ID: e.ID, UpdatedAt: text.Timestamp(e.UpdatedAt), Warning: e.Warning})
			continue
		}
		valid := validSession{
			Valid: true, ID: e.ID, Status: e.Status, Mode: e.Mode, Topic: e.Topic,
			UpdatedAt: text.Timestamp(e.UpdatedAt), Responses: e.Replies, Resumable: e.Resumable(), Uncertain: e.Uncertain, Usage: e.Usage,
		}
		if e.Status != journal.Completed {
			valid.NextPhase = &e.Phase
		}
		list.Sessions = append(list.Sessions, valid)
	}
	return list
}

type sessionsDeleteCmd struct {
	ID  string `arg:"" help:"${id}"`
	Yes bool   `short:"y" help:"Do not ask first."`
}

type deletedSession struct {
	V       int `json:"v"`
	Deleted struct {
		ID         string `json:"id"`
		KeptBranch string `json:"keptBranch,omitempty"`
	} `json:"deleted"`
}

func (deletedSession) SchemaName() string { return "session-deleted" }

func (c *sessionsDeleteCmd) Run(ctx context.Context, a *app) (err error) {
	if c.ID, err = a.Sessions().Resolve(c.ID); err != nil {
		return err
	}
	stored, _ := a.Read(ctx, c.ID) // a damaged run can be deleted too
	if stored.Report != nil && stored.Work != nil && stored.Work.Others != nil {
		a.Warnf("deleting run %s drops the work that it has kept apart from its branch: %s", c.ID, strings.Join(otherNames(stored.Work), ", "))
	}
	switch {
	case c.Yes:
	case !a.Interactive() || a.JSON:
		return fmt.Errorf("nobody can be asked here whether to delete run %s; add --yes to confirm", c.ID)
	case !a.Terminal.Confirm(ctx, "Delete run "+c.ID+"?"):
		return nil
	}
	branch, err := a.Delete(ctx, c.ID, stored.Report)
	if err != nil {
		return err
	}
	if a.JSON {
		doc := deletedSession{V: 1}
		doc.Deleted.ID, doc.Deleted.KeptBranch = c.ID, branch
		return a.PrintJSON(doc)
	}
	a.Printf("Deleted run %s.", c.ID)
	if branch != "" {
		a.Printf("Its work stays on the git branch %[1]s. Delete that with: git branch -D %[1]s", branch)
	}
	return nil
}
