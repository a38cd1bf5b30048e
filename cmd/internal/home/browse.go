package home

import (
	"context"
	"errors"
	"os"

	"palabre/cmd/internal/export"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/sessions"
	"palabre/cmd/internal/tui"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
	"palabre/engine/journal"
	"palabre/engine/text"
)

const (
	browseLimit = 100
	browseTime  = "2006-01-02 15:04"
)

func (h *home) browseExports(ctx context.Context) error {
	folder := h.cfg.OutputPath(h.runner.Dir)
	records, err := export.History(folder, browseLimit)
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return errors.New(h.Sayf("No export yet in %s", "Aucun export pour l'instant dans %s", folder))
	}
	items := make([]tui.Item, len(records))
	for i, record := range records {
		items[i] = tui.Item{
			Label: record.Topic, Detail: h.Facts(record.Mode, record.Modified.Format(browseTime), record.Agents),
			Preview: func() string { return readExport(record.Path) },
		}
	}
	at, err := h.Pick(ctx, h.Say("History", "Historique"), items, 0)
	if err == nil {
		h.Show(items[at].Preview())
		h.Print("", h.Dim.Render(theme.Inline(records[at].Path)))
	}
	return err
}

// readExport returns the text of an export, or why it cannot be read.
func readExport(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	content, err := text.Decode(data)
	if err != nil {
		return err.Error()
	}
	return content
}

func (h *home) browseRuns(ctx context.Context) error {
	entries, err := h.runner.Sessions().List(browseLimit)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return errors.New(h.Say("No run is stored in this folder yet.", "Aucune session n'est encore enregistrée dans ce dossier."))
	}
	items := make([]tui.Item, len(entries))
	for i, entry := range entries {
		items[i] = tui.Item{
			Label: entry.Topic, Detail: h.Facts(h.statusLabel(entry), entry.Mode, entry.UpdatedAt.Local().Format(browseTime)),
			Preview: func() string {
				stored, err := h.runner.Read(ctx, entry.ID)
				if err != nil {
					return err.Error()
				}
				return stored.Markdown
			},
		}
		if entry.Topic == "" {
			items[i].Label = entry.ID
		}
	}
	at, err := h.Pick(ctx, h.Say("Stored runs: enter resumes or shows one", "Sessions : entrée reprend ou affiche"), items, 0)
	if err != nil {
		return err
	}
	if !entries[at].Resumable() {
		h.Show(items[at].Preview())
		return nil
	}
	return h.resume(ctx, entries[at].ID)
}

func (h *home) resume(ctx context.Context, id string) error {
	run, err := h.runner.Reopen(ctx, id, runner.Changes{})
	if err != nil {
		return err
	}
	defer run.Close()
	if run.Before.Uncertain {
		title := h.Sayf("The program of phase %s was stopped midway", "Le programme de la phase %s a été interrompu", run.Before.Outcome)
		// A slip on Enter must decide nothing.
		at, err := h.Pick(ctx, title, []tui.Item{
			{Label: h.Say("Decide later", "Décider plus tard")},
			{Label: h.Say("Run it again", "Le relancer")},
			{Label: h.Say("Take it as failed", "Le tenir pour échoué")},
		}, 0)
		if err != nil || at == 0 {
			return err
		}
		run.Uncertain = []engine.Decision{1: engine.DecisionRetry, 2: engine.DecisionFail}[at]
	}
	run.Preamble = append(run.Preamble, run.Standing())
	return h.follow(ctx, run, "")
}

func (h *home) statusLabel(entry sessions.Entry) string {
	switch {
	case entry.Warning != "":
		return h.Say("damaged", "endommagée")
	case entry.Live:
		return h.Say("running", "en cours")
	case entry.Status == journal.Suspended:
		return h.Say("waiting", "en attente")
	case entry.Resumable():
		return h.Say("to resume", "à reprendre")
	case entry.Final:
		return h.Say("failed", "échouée")
	}
	return h.Say("complete", "terminée")
}
