package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"palabre/cmd/internal/render"
	"palabre/engine"
	"palabre/engine/journal"
	"palabre/engine/text"
)

type showCmd struct {
	ID    string      `arg:"" help:"${id}"`
	Print formatFlags `embed:""`
	From  string      `placeholder:"REF" help:"With --format diff, print other work that the run has kept."`
}

func (c *showCmd) Run(ctx context.Context, a *app) error {
	stored, err := a.Read(ctx, c.ID)
	if err != nil {
		return err
	}
	name, err := c.Print.name(stored.Plan.Mode())
	if err != nil {
		return err
	}
	switch {
	case a.JSON && (name == "" || name == "markdown"):
		name = engine.BuiltinPrefix + "json"
	case name == "" && c.From == "":
		_, err := io.WriteString(a.WithoutWorkflowCommands().Out, stored.Markdown)
		if stored.Gate != nil && stored.Status == journal.Suspended {
			resume := render.ResumeCommand(engine.Event{SessionID: stored.ID, Status: stored.Status, Resumable: true}, engine.Event{}, false)
			a.Warnf("the run waits at %q for one of: %s; answer with `%s`", stored.Gate.Phase, render.Choices(stored.Gate), resume)
		}
		return err
	}
	err = a.printFormat(ctx, stored.Report, name, c.From)
	if errors.Is(err, engine.ErrUnfinished) {
		return fmt.Errorf("run %s has not finished, so the format %q has nothing to print; `palabre show %[1]s` prints what was said", stored.ID, name)
	}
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
	Rerun      *engine.PlannedRerun      `json:"rerun,omitempty"`
	Notes      []string                  `json:"notes,omitempty"`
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
		Usage: report.Usage, Work: report.Work, Rerun: report.Plan.Rerun(), Notes: report.Notes, OutputPath: report.ExportPath,
	}
	for seat, agents := range setup.Seats {
		doc.Seats[seat] = append([]engine.Agent{}, agents...)
	}
	for _, file := range setup.Files {
		doc.Files = append(doc.Files, file.Path)
	}
	return doc
}
