package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/render"
	"palabre/cmd/internal/sessions"
	"palabre/cmd/internal/workspace"
	"palabre/engine"
	"palabre/engine/journal"
)

type resumeCmd struct {
	ID      string   `arg:"" help:"The run's id, from \"palabre sessions\"."`
	Yes     bool     `short:"y" help:"Do not ask first."`
	Seat    []string `sep:"none" placeholder:"SEAT=AGENT" help:"Replace the agent in a seat; for a list, name all its agents."`
	Command []string `sep:"none" placeholder:"LINE" help:"Answer the gate that the run waits at, instead of reading stdin."`

	Live   liveFlags   `embed:""`
	Budget budgetFlags `embed:"" group:"Budget"`
}

// changes are what a resume may alter.
type changes struct {
	// seats are written as for --seat.
	seats  []string
	budget engine.Budget
	live   liveFlags
}

func (c *resumeCmd) Run(ctx context.Context, a *app) error {
	budget, err := c.Budget.budget()
	if err != nil {
		return err
	}
	j, err := a.reopen(ctx, c.ID, changes{seats: c.Seat, budget: budget, live: c.Live})
	if err != nil {
		return err
	}
	defer j.journal.Close()
	if c.Command != nil && !j.atGate {
		return fmt.Errorf("run %s is not waiting at a gate, so --command would answer one that nobody has seen; resume it without", c.ID)
	}
	if !c.Yes {
		preview := j.preamble[len(j.preamble)-1]
		if a.flags.wantsNDJSON() {
			(&render.NDJSON{Output: render.Output{W: a.stdout}}).Event(preview)
		} else {
			a.printf("%s", preview.Message)
		}
		if !a.interactive() || a.flags.wantsNDJSON() {
			return fmt.Errorf("resuming calls agents, and nobody can be asked here; confirm with: palabre resume %s --yes", c.ID)
		}
		j.preamble = j.preamble[:len(j.preamble)-1]
		if !a.confirm(ctx, "Resume it?") {
			return nil
		}
	}
	if c.Command != nil {
		a.stdin = strings.NewReader(strings.Join(c.Command, "\n"))
	}
	return a.watch(ctx, j)
}

// reopen locks a stored run and checks that it can go on. The last event of the job's preamble describes it.
func (a *app) reopen(ctx context.Context, id string, wanted changes) (j *job, err error) {
	run, err := a.sessions().Open(id)
	if err != nil {
		return nil, err
	}
	if run.Journal != nil {
		defer func() {
			if err != nil {
				err = errors.Join(err, run.Journal.Close())
			}
		}()
	}
	stored, warnings, err := a.inspect(ctx, run)
	if err != nil {
		return nil, fmt.Errorf("run %s cannot be opened: %w", id, err)
	}
	if stored.Status == journal.Completed {
		return nil, fmt.Errorf("run %s is complete; print it with: palabre show %s", id, id)
	}
	cfg, err := a.configOfStored(ctx, stored)
	if err != nil {
		return nil, err
	}
	seats := map[string][]engine.Pick{}
	if err := parseSeats(wanted.seats, cfg, seats); err != nil {
		return nil, err
	}
	session := stored.Plan.Setup().Session
	wanted.live.PullModels = wanted.live.PullModels || session.PullModels
	j = a.newJob(ctx, cfg, wanted.live)
	j.journal, j.preamble = stored.journal, slices.Concat(warnings, []engine.Event{engine.Notice(describeStored(id, stored.Report))})
	j.atGate = stored.Gate != nil
	j.plan, err = stored.Plan.With(engine.Changes{Seats: seats, Agents: agentsOf(cfg.Agents), Budget: wanted.budget, Dir: a.dir})
	if err == nil {
		j.agentWarnings = a.agentWarnings(j)
		err = a.preflight(ctx, j)
	}
	if failure, ok := errors.AsType[*engine.Failure](err); ok && failure.Agent != "" {
		failure.Message += "; to go on with another agent, add --seat <seat>=<agent>"
	}
	return j, err
}

func describeStored(id string, report *engine.Report) string {
	format := "Run %s (%s) has %d message(s) and goes on at %s: %.200s"
	if config.Language(report.Plan.Setup().Session.Language).Interface() == "fr" {
		format = "La session %s (%s) compte %d message(s) et reprend à %s : %.200s"
	}
	return fmt.Sprintf(format, id, report.Plan.Mode().Name(), len(report.Transcript), report.Outcome, report.Topic)
}

// A storedRun is a run replayed as far as it goes.
type storedRun struct {
	*engine.Report
	// journal lives in memory when the run is one of Palabre's checkpoints.
	journal *journal.Journal
}

func (a *app) inspect(ctx context.Context, run sessions.Run) (stored storedRun, warnings []engine.Event, err error) {
	stored.journal = run.Journal
	if run.Checkpoint != nil {
		if stored.journal, warnings, err = a.importCheckpoint(ctx, run.Checkpoint); err != nil {
			return stored, nil, err
		}
	}
	stored.Report, err = engine.Inspect(stored.journal, a.now())
	return stored, warnings, err
}

// configOfStored returns --config, else the file that the run was started with, else the usual one.
func (a *app) configOfStored(ctx context.Context, stored storedRun) (*config.Config, error) {
	own := a.vouched(stored.journal, stored.Plan)
	// Somebody else's journal chose the inputs and replies too, so trust in its mode's file is not enough.
	if !own && needsApproval(stored.Plan.Mode()) {
		if err := a.requireTrust(ctx, stored.journal.Path(), claims(stored.Plan)); err != nil {
			return nil, err
		}
	}
	recorded := stored.Plan.Setup().Session.Config
	_, err := os.Stat(recorded)
	switch {
	case recorded == "" || a.flags.Config != "", err != nil && filepath.Base(recorded) == config.FileName: // the project has moved
		return a.loadConfig(ctx)
	case err != nil:
		return nil, fmt.Errorf("the run's config, %s, is gone; name another with --config", recorded)
	}
	file, err := config.Find(recorded, a.dir, a.home)
	if err == nil && (file.InProject || !own && recorded != config.GlobalPath(a.home)) {
		err = a.requireTrust(ctx, file.Path, file.Data)
	}
	if err != nil {
		return nil, err
	}
	return file.Parse()
}

// importCheckpoint turns one of Palabre's checkpoints into a journal. It held no file's text, so that is read now.
func (a *app) importCheckpoint(ctx context.Context, c *sessions.Checkpoint) (*journal.Journal, []engine.Event, error) {
	// The config gives only names and limits here. It is trusted before anything runs.
	cfg := &config.Config{}
	if file, err := config.Find(cmp.Or(a.flags.Config, c.Config.Path), a.dir, a.home); err == nil {
		if parsed, err := file.Parse(); err == nil {
			cfg = parsed
		}
	}
	session, err := a.newSession(c.CreatedAt.Local(), c.Language, nil)
	if err != nil {
		return nil, nil, err
	}
	session.ID, session.Config = c.ID, c.Config.Path
	var paths []string
	hashes := map[string]string{}
	for _, file := range c.Context {
		paths, hashes[file.Path] = append(paths, file.Path), file.SHA256
	}
	loaded, err := workspace.LoadContext(ctx, a.dir, nil, paths, workspace.Limits(cfg.Context))
	if err != nil {
		return nil, nil, err
	}
	var warnings []engine.Event
	for _, warning := range loaded.Warnings() {
		warnings = append(warnings, engine.Warning(warning))
	}
	for _, file := range loaded.Files {
		if data, err := os.ReadFile(file.AbsolutePath); err != nil || fmt.Sprintf("%x", sha256.Sum256(data)) != hashes[file.Path] {
			warnings = append(warnings, engine.Warning(file.Path+" has changed since the run began; the agents get it as it is now"))
		}
	}
	j, err := c.Import(ctx, engine.Options{Agents: agentsOf(cfg.Agents), Files: filesOf(loaded), Session: session})
	return j, warnings, err
}
