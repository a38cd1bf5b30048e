package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"palabre/cmd/internal/export"
	"palabre/cmd/internal/terminal"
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
	export.Fields
	MtimeMs float64 `json:"mtimeMs"`
}

func (c historyCmd) Run(ctx context.Context, a *app) error {
	if c.Limit < 1 || c.Limit > 100 {
		return fmt.Errorf("--limit cannot be %d; give a number from 1 to 100", c.Limit)
	}
	cfg, err := a.ConfigFile(ctx)
	if err != nil {
		return err
	}
	folder := cfg.OutputPath(a.Dir)
	records, err := export.History(folder, c.Limit)
	if err != nil {
		return err
	}
	if a.JSON {
		doc := historyCatalog{V: 1, History: []historyEntry{}}
		for _, r := range records {
			doc.History = append(doc.History, historyEntry{filepath.Base(r.Path), r.Path, r.Fields, float64(r.Modified.UnixMicro()) / 1000})
		}
		return a.PrintJSON(doc)
	}
	if len(records) == 0 {
		a.Printf("No export yet in %s", folder)
	}
	for _, r := range records {
		facts := slices.DeleteFunc([]string{r.Mode, r.Date, r.Agents, r.Count}, func(fact string) bool { return fact == "" })
		a.Printf("%s\n  %s\n  %s", ansi.Truncate(terminal.Inline(r.Topic), 100, "..."), terminal.Inline(strings.Join(facts, " | ")), terminal.Inline(r.Path))
	}
	return nil
}
