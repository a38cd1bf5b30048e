package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"palabre/cmd/internal/legacy"
	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
	"palabre/engine/relay"
)

// DryRun describes the run without starting it.
func (r Runner) DryRun(run *Run) (legacy.DryRun, error) {
	doc, err := legacy.NewDryRun(run.Plan)
	doc.OutputDir, doc.Warnings = run.ExportDir, run.AgentWarnings
	doc.Context.Warnings = append(doc.Context.Warnings, run.Context.Warnings()...)
	if cfg := run.Config; !cfg.Detected() {
		doc.ConfigPath, doc.ConfigTrusted = &cfg.Path, r.Trust().Trusted(cfg.Path, cfg.Data)
	}
	return doc, err
}

// FirstPrompt returns, under a heading, the first thing that the run would send or start. It calls and writes nothing.
func (r Runner) FirstPrompt(ctx context.Context, run *Run) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var shown string
	setup := run.Plan.Setup()
	keep := func(key engine.Key, heading, body string) {
		shown = fmt.Sprintf("Mode %s, phase %s: %s\n\n%s", run.Plan.Mode().Name(), key.Place(), heading, body)
		cancel()
	}
	report, err := run.Plan.Run(ctx, new(journal.Journal), engine.Host{
		Serial: true, RunSetsEnv: true, Workspaces: engine.PreviewWorkspaces(filepath.Join(r.WorkspacesFolder(), setup.Session.ID, filepath.Base(r.Dir))),
		Grant: func(context.Context, engine.Agent, driver.Grants) (bool, error) { return false, nil },
		Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
			keep(call.Key, fmt.Sprintf("the prompt for %s (%s)", call.Agent.Name, call.Agent.Role), call.Request.Prompt)
			return driver.Reply{}, engine.ErrSuspend
		},
		Run: func(_ context.Context, program engine.Program) (engine.ProgramResult, error) {
			keep(program.Key, "a program comes before any prompt", fmt.Sprintf("%q", program.Args))
			return engine.ProgramResult{}, context.Canceled
		},
		Relay: func(_ context.Context, request engine.RelayRequest) relay.Result {
			keep(request.Key, "the message for "+request.To, request.Message)
			return relay.Result{}
		},
	})
	switch {
	case err != nil || shown != "":
		return shown, err
	case report.Failure != nil:
		return "", report.Failure
	}
	return "", errors.New("with these inputs the run reaches phase " + report.Outcome + " before any prompt")
}
