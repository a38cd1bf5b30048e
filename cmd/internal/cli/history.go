package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"palabre/cmd/internal/workspace"
)

type historyCmd struct {
	Limit int `default:"10" placeholder:"N" help:"How many to list, from 1 to 100."`
}

type historyCatalog struct {
	V       int            `json:"v"`
	History []historyEntry `json:"history"`
}

func (historyCatalog) SchemaName() string { return "history" }

type historyEntry struct {
	FileName string `json:"fileName"`
	Path     string `json:"path"`
	workspace.Fields
	MtimeMs float64 `json:"mtimeMs"`
}

func (c historyCmd) Run(ctx context.Context, a *app) error {
	if c.Limit < 1 || c.Limit > 100 {
		return fmt.Errorf("--limit cannot be %d; give a number from 1 to 100", c.Limit)
	}
	cfg, err := a.configFile(ctx)
	if err != nil {
		return err
	}
	folder := cfg.OutputPath(a.dir)
	records, err := workspace.History(folder, c.Limit)
	if err != nil {
		return err
	}
	if a.flags.JSON {
		doc := historyCatalog{V: 1, History: []historyEntry{}}
		for _, r := range records {
			doc.History = append(doc.History, historyEntry{filepath.Base(r.Path), r.Path, r.Fields, float64(r.Modified.UnixMicro()) / 1000})
		}
		return a.printJSON(doc)
	}
	if len(records) == 0 {
		a.printf("No export yet in %s", folder)
	}
	for _, r := range records {
		facts := slices.DeleteFunc([]string{r.Mode, r.Date, r.Agents, r.Count}, func(fact string) bool { return fact == "" })
		a.printf("%s\n  %s\n  %s", ansi.Truncate(inline(r.Topic), 100, "..."), inline(strings.Join(facts, " | ")), inline(r.Path))
	}
	return nil
}
