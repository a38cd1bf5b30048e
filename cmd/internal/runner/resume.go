package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/sessions"
	"palabre/engine"
	"palabre/engine/journal"
)

// Changes are what a resume may alter.
type Changes struct {
	// Seats are written as for ParseSeats.
	Seats  []string
	Budget engine.Budget
	Calls  CallOptions
}

// Reopen locks a stored run and checks that it can go on. The caller must Execute it or Close it.
func (r Runner) Reopen(ctx context.Context, id string, changes Changes) (*Run, error) {
	file, err := r.Sessions().Open(id)
	if err != nil {
		return nil, err
	}
	run, err := r.reopen(ctx, id, file, changes)
	if err != nil && file.Journal != nil {
		return nil, errors.Join(err, file.Journal.Close())
	}
	return run, err
}

func (r Runner) reopen(ctx context.Context, id string, file sessions.Run, changes Changes) (*Run, error) {
	stored, err := r.replay(ctx, id, file)
	if err != nil {
		return nil, err
	}
	if stored.Status == journal.Completed {
		return nil, fmt.Errorf("run %s is complete; print it with: palabre show %[1]s, or do part of it again with: palabre rerun %[1]s --from <phase>", id)
	}
	cfg, err := r.configOfStored(ctx, stored, stored.Plan.Mode())
	if err != nil {
		return nil, err
	}
	seats := map[string][]engine.Pick{}
	if err := ParseSeats(changes.Seats, cfg, seats); err != nil {
		return nil, err
	}
	changes.Calls.PullModels = changes.Calls.PullModels || stored.Plan.Setup().Session.PullModels
	run := r.newRun(ctx, cfg, changes.Calls)
	run.Stored, run.journal, run.Before, run.Preamble = true, stored.Journal, stored.Report, stored.warnings
	run.Plan, err = stored.Plan.With(engine.Changes{
		Seats: seats, Agents: Agents(cfg.Agents), Roles: cfg.Roles, Fallbacks: fallbacksOf(cfg), Budget: changes.Budget, Dir: r.Dir,
	})
	if err != nil {
		return nil, err
	}
	run.AgentWarnings = run.agentWarnings(r.Dir)
	if path := r.changedSource(stored.Plan.Mode()); path != "" {
		run.Outdated = fmt.Sprintf("%s has changed since this run began, and a resume keeps to the mode as it was; to use it as it is now: palabre rerun %s --from %s",
			r.Catalog().Shorten(path), id, stored.Outcome)
	}
	err = r.preflight(ctx, run)
	if failure, ok := errors.AsType[*engine.Failure](err); ok && failure.Agent != "" {
		failure.Message += "; to go on with another agent, add --seat <seat>=<agent>"
	}
	return run, err
}

// changedSource returns the first of a stored mode's own files that now reads otherwise, or "". One that is gone is no sign of an edit.
func (r Runner) changedSource(mode *engine.Mode) string {
	sources := mode.Sources()
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		if strings.HasPrefix(path, engine.BuiltinPrefix) {
			continue
		}
		if current, err := engine.ReadSource(path); err == nil && current != sources[path] {
			return path
		}
	}
	return ""
}

// Standing is a notice that says where a reopened run goes on.
func (run *Run) Standing() engine.Event {
	separator, format := ": ", "Run %s (%s) has %d message(s) and goes on at %s"
	if run.French() {
		separator, format = " : ", "La session %s (%s) compte %d message(s) et reprend à %s"
	}
	before := run.Before
	message := fmt.Sprintf(format, run.Plan.Setup().Session.ID, run.Plan.Mode().Name(), len(before.Transcript), before.Outcome)
	if before.Topic != "" {
		message += fmt.Sprintf("%s%.200s", separator, before.Topic)
	}
	return engine.Notice(message)
}

// configOfStored returns --config, else the file that the run was started with, else the usual one.
func (r Runner) configOfStored(ctx context.Context, stored Stored, mode *engine.Mode) (*config.Config, error) {
	own := r.Trust().IsOwnRun(stored.Journal.Path(), stored.Plan)
	if !own {
		if err := r.Trust().RequireRun(ctx, stored.Journal.Path(), stored.Plan); err != nil {
			return nil, err
		}
	}
	recorded := stored.Plan.Setup().Session.Config
	_, err := os.Stat(recorded)
	projectMoved := err != nil && filepath.Base(recorded) == config.FileName
	switch {
	case recorded == "" || r.ConfigPath != "" || projectMoved:
		return r.ConfigFor(ctx, mode)
	case err != nil:
		return nil, fmt.Errorf("the run's config, %s, is gone; name another with --config", recorded)
	}
	file, err := config.Find(recorded, r.Dir, r.Home)
	namedByAnother := !own && recorded != config.GlobalPath(r.Home)
	if err == nil && (file.InProject || namedByAnother) {
		err = r.Trust().Require(ctx, file.Path, file.Data)
	}
	if err != nil {
		return nil, err
	}
	return file.Parse()
}
