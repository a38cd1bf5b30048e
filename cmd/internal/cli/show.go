package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/page"
	"palabre/cmd/internal/terminal"
	"palabre/engine"
	"palabre/engine/journal"
	"palabre/engine/text"
)

type showCmd struct {
	ID     string `arg:"" help:"The run's id, from \"palabre sessions\"."`
	Format string `enum:"markdown,json,html,diff" default:"markdown" help:"One of: ${enum}."`
	From   string `placeholder:"REF" help:"With --format diff, print other work that the run has kept."`
}

func (c *showCmd) Run(ctx context.Context, a *app) error {
	stored, err := a.Read(ctx, c.ID)
	report := stored.Report
	switch {
	case err != nil:
		return err
	case c.Format == "diff":
		return c.printDiff(ctx, a, report)
	case c.From != "":
		return errors.New("--from goes with --format diff")
	case c.Format == "html":
		language, err := config.ParseLanguage(cmp.Or(a.Language, report.Plan.Setup().Session.Language))
		return page.Write(a.Out, report, err == nil && language.Interface() == "fr")
	case c.Format == "json" || a.JSON:
		return a.PrintJSON(documentOf(report))
	}
	_, err = io.WriteString(a.Out, text.Clean(report.Markdown))
	return err
}

// printDiff gives a pipe the very bytes, so that the patch applies, and a terminal only text.
func (c *showCmd) printDiff(ctx context.Context, a *app, report *engine.Report) error {
	if !terminal.IsTTY(a.Out) {
		return a.Checkout().WritePatch(ctx, a.Out, report, c.From)
	}
	var patch strings.Builder
	if err := a.Checkout().WritePatch(ctx, &patch, report, c.From); err != nil {
		return err
	}
	_, err := io.WriteString(a.Out, text.Clean(patch.String()))
	return err
}

type runDocument struct {
	V          int                       `json:"v"`
	ID         string                    `json:"id"`
	Mode       string                    `json:"mode"`
	Topic      string                    `json:"topic"`
	Status     journal.Status            `json:"status"`
	Outcome    string                    `json:"outcome"`
	Result     any                       `json:"result"`
	Failure    *engine.Failure           `json:"failure,omitempty"`
	StartedAt  string                    `json:"startedAt"`
	UpdatedAt  string                    `json:"updatedAt"`
	Inputs     map[string]any            `json:"inputs"`
	Seats      map[string][]engine.Agent `json:"seats"`
	Files      []string                  `json:"files"`
	Path       []string                  `json:"path"`
	Transcript []engine.Message          `json:"transcript"`
	Effects    []*engine.Effect          `json:"effects"`
	Usage      engine.Usage              `json:"usage"`
	Work       *engine.Work              `json:"work,omitempty"`
	OutputPath string                    `json:"outputPath,omitempty"`
}

func (runDocument) SchemaName() string { return "run" }

func documentOf(report *engine.Report) runDocument {
	setup := report.Plan.Setup()
	doc := runDocument{
		V: 1, ID: setup.Session.ID, Mode: report.Plan.Mode().Name(), Topic: report.Topic, Status: report.Status,
		Outcome: report.Outcome, Result: report.Result, Failure: report.Failure,
		StartedAt: text.Timestamp(setup.Session.StartedAt), UpdatedAt: text.Timestamp(report.UpdatedAt),
		Inputs: setup.Inputs, Seats: map[string][]engine.Agent{}, Files: []string{}, Path: report.Path,
		Transcript: append([]engine.Message{}, report.Transcript...), Effects: append([]*engine.Effect{}, report.Effects...),
		Usage: report.Usage, Work: report.Work, OutputPath: report.ExportPath,
	}
	for seat, agents := range setup.Seats {
		doc.Seats[seat] = append([]engine.Agent{}, agents...)
	}
	for _, file := range setup.Files {
		doc.Files = append(doc.Files, file.Path)
	}
	return doc
}
