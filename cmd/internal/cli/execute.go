package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/render"
	"palabre/cmd/internal/sessions"
	"palabre/cmd/internal/workspace"
	"palabre/engine"
	"palabre/engine/text"
)

func (a *app) sessions() sessions.Store { return sessions.Store{Dir: a.dir} }

// watch runs a job on the console that the flags choose, and ends with the run's exit code.
func (a *app) watch(ctx context.Context, j *job) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	report, err := a.execute(ctx, j, a.console(j, cancel))
	if err != nil {
		return err
	}
	return exitCode(report.ExitCode)
}

// surviveClosedStdout makes a closed stdout a failed write instead of the end of the process.
// It lasts beyond the run, or the process would die before it has said where the replies are.
var surviveClosedStdout = sync.OnceFunc(func() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) })

// execute runs a job to its end, and closes its journal and the console.
// What goes wrong once the run has started is in the report.
func (a *app) execute(ctx context.Context, j *job, console render.Console) (*engine.Report, error) {
	surviveClosedStdout()
	var report *engine.Report
	err := a.startJournal(j)
	if err == nil {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		report, err = j.plan.Run(ctx, j.journal, a.host(j, console, cancel))
	}
	if j.journal != nil {
		err = errors.Join(err, j.journal.Close())
	}
	if closeErr := console.Close(); closeErr != nil && report != nil {
		return report, fmt.Errorf("the run could not be shown: %w%s", closeErr, whereKept(j, report))
	}
	return report, err
}

func whereKept(j *job, report *engine.Report) (kept string) {
	if report.ExportPath != "" {
		kept += "; its replies are in " + report.ExportPath
	}
	if j.journal != nil && report.Failure != nil {
		kept += "; resume it with: palabre resume " + j.plan.Setup().Session.ID + " --yes"
	}
	return kept
}

func (a *app) startJournal(j *job) (err error) {
	id := j.plan.Setup().Session.ID
	switch {
	case j.journal == nil && j.store:
		j.journal, err = a.sessions().Create(id)
	case j.journal != nil && j.journal.Path() == "":
		j.journal, err = a.sessions().Save(id, j.journal)
	}
	if err == nil && j.journal != nil {
		a.vouchFor(j)
	}
	return err
}

func (a *app) host(j *job, console render.Console, cancel context.CancelFunc) engine.Host {
	warnings := j.context.TerminalWarnings()
	if _, forPrograms := console.(*render.NDJSON); forPrograms {
		warnings = j.context.Warnings()
	}
	show := func(event engine.Event) {
		console.Event(event)
		// Nobody is reading any more, so no more calls are paid for.
		if output, ok := console.(interface{ Err() error }); ok && output.Err() != nil {
			cancel()
		}
	}
	host := engine.Host{
		Ask: j.drivers.Ask, Wait: console.Wait, Run: engine.Exec, Now: a.now, Stream: j.live.Stream,
		Relay: a.relayEffect(j.cfg.Path),
		Event: func(event engine.Event) {
			due := []engine.Event{event}
			if event.Type == "start" {
				var opening []engine.Event
				for _, warning := range slices.Concat(warnings, j.agentWarnings) {
					opening = append(opening, engine.Warning(warning))
				}
				// Clients of a conversation expect start first; the others, the warnings.
				opening = append(opening, j.preamble...)
				if isConversation(j.plan.Mode()) {
					due = append(due, opening...)
				} else {
					due = slices.Concat(opening, due)
				}
			}
			for _, event := range due {
				show(event)
			}
		},
		Trace: func(step engine.Step) {
			console.Step(step)
			if j.live.Trace && render.Trace(step) != "" {
				fmt.Fprintln(a.stderr, render.Trace(step))
			}
		},
	}
	if j.exportDir != "" {
		host.Export = func(report *engine.Report) (string, error) {
			return workspace.WriteExport(j.exportDir, exportOf(report), a.now())
		}
	}
	return host
}

func exportOf(report *engine.Report) workspace.Export {
	setup := report.Plan.Setup()
	var agents []string
	for _, agent := range setup.Agents {
		if !slices.Contains(agents, agent.Name) {
			agents = append(agents, agent.Name)
		}
	}
	return workspace.Export{
		Fields: workspace.Fields{
			Mode: report.Plan.Mode().Name(), Topic: text.Clean(report.Topic), Agents: strings.Join(agents, ", "),
			Date: setup.Session.StartedAt.Format(time.DateOnly), Count: strconv.Itoa(len(report.Transcript)),
		},
		Text: report.Markdown, OpensWithTable: opensWithOwnTable(report),
	}
}

// opensWithOwnTable reports whether an export starts with a title and a table that no reply holds.
func opensWithOwnTable(report *engine.Report) bool {
	title, rest, _ := strings.Cut(report.Markdown, "\n\n")
	table, _, _ := strings.Cut(strings.TrimSpace(rest), "\n\n")
	if !strings.HasPrefix(title, "# ") || strings.Contains(title, "\n") || !strings.HasPrefix(table, "|") {
		return false
	}
	return !slices.ContainsFunc(report.Effects, func(effect *engine.Effect) bool {
		return strings.Contains(effect.Text, table) || strings.Contains(effect.Text, "|") && strings.Contains(table, effect.Text)
	})
}

// reportEarlyFailure tells a client that reads events why no run started.
func (a *app) reportEarlyFailure(line commandLine, err error) error {
	flags := globalFlags{JSON: line.has("--json", "--json=true"), Renderer: line.value("--renderer")}
	if _, reported := errors.AsType[exitCode](err); err == nil || reported || !flags.wantsNDJSON() {
		return err
	}
	failure := &engine.Failure{Kind: "invalid-request", Message: err.Error()}
	if known, ok := errors.AsType[*engine.Failure](err); ok {
		failure = known
	} else if _, ok := errors.AsType[*config.UntrustedError](err); ok {
		failure.Kind = "config-untrusted"
	}
	fmt.Fprintf(a.stdout, "%s\n", failure.Event().JSON)
	return err
}
