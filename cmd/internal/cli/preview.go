package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"palabre/cmd/internal/config"
	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
	"palabre/engine/relay"
)

// preview serves --dry-run and --show-prompt. It calls and writes nothing.
func (a *app) preview(ctx context.Context, cfg *config.Config, req request, showPrompt bool) error {
	j, err := a.plan(ctx, cfg, req)
	if err != nil {
		return err
	}
	start, err := j.plan.Start()
	if err != nil {
		return err
	}
	doc := a.dryRunOf(j, start)
	if a.flags.wantsNDJSON() && !showPrompt {
		return a.printJSON(doc)
	}
	for _, warning := range slices.Concat(j.context.TerminalWarnings(), doc.Warnings) {
		fmt.Fprintln(a.stderr, "Warning:", inline(warning))
	}
	if showPrompt {
		return a.showFirstEffect(ctx, j.plan)
	}
	return a.printPlan(j, doc)
}

func (a *app) showFirstEffect(ctx context.Context, plan *engine.Plan) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var mu sync.Mutex
	var shown string
	index := 0
	// The calls of a fan-out come in any order, and the first of the list is the one to show.
	keep := func(key engine.Key, heading, body string) {
		mu.Lock()
		defer mu.Unlock()
		if shown == "" || key.Index < index {
			shown, index = fmt.Sprintf("Mode %s, phase %s: %s\n\n%s", plan.Mode().Name(), key.Phase, heading, body), key.Index
		}
		cancel()
	}
	report, err := plan.Run(ctx, new(journal.Journal), engine.Host{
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
	case err != nil:
		return err
	case shown != "":
		a.printf("%s", shown)
	case report.Failure != nil:
		return report.Failure
	default:
		return errors.New("with these inputs the run reaches phase " + report.Outcome + " before any prompt")
	}
	return nil
}

type dryRun struct {
	V             int            `json:"v"`
	Type          string         `json:"type"`
	ConfigPath    *string        `json:"configPath"`
	ConfigTrusted bool           `json:"configTrusted"`
	Mode          string         `json:"mode"`
	Agents        []engine.Agent `json:"agents"`
	Summary       struct {
		Enabled bool    `json:"enabled"`
		Agent   *string `json:"agent"`
	} `json:"summary"`
	Context struct {
		Files    []string `json:"files"`
		Warnings []string `json:"warnings"`
	} `json:"context"`
	Limits struct {
		Turns              int  `json:"turns"`
		RequestedResponses *int `json:"requestedResponses"`
		MaxCalls           *int `json:"maxCalls"`
	} `json:"limits"`
	OutputDir string   `json:"outputDir"`
	Warnings  []string `json:"warnings,omitempty"`
}

func (dryRun) SchemaName() string { return "dry-run" }

func (a *app) dryRunOf(j *job, start engine.Event) dryRun {
	doc := dryRun{V: 1, Type: "dry-run", Mode: start.Mode, Agents: start.Agents, OutputDir: j.exportDir, Warnings: j.agentWarnings}
	if !j.cfg.Detected() {
		doc.ConfigPath, doc.ConfigTrusted = &j.cfg.Path, a.trustStore().Trusted(j.cfg.Path, j.cfg.Data)
	}
	// Clients read the summary's agent even when it is switched off.
	setup := j.plan.Setup()
	doc.Summary.Enabled = start.SummaryEnabled
	if len(setup.Seats["summary"]) > 0 {
		doc.Summary.Agent = &setup.Seats["summary"][0].Name
	}
	doc.Context.Files, doc.Context.Warnings = []string{}, append([]string{}, j.context.Warnings()...)
	for _, file := range setup.Files {
		doc.Context.Files = append(doc.Context.Files, file.Path)
	}
	known := func(n int) *int {
		if n < 0 {
			return nil
		}
		return &n
	}
	limits := j.plan.Limits()
	doc.Limits.Turns, doc.Limits.RequestedResponses, doc.Limits.MaxCalls = start.Turns, known(limits.Replies), known(limits.Calls)
	return doc
}

func (a *app) printPlan(j *job, doc dryRun) error {
	mode, setup, limits := j.plan.Mode(), j.plan.Setup(), j.plan.Limits()
	rows := [][]string{{"Mode", mode.Name()}, {"Config", cmp.Or(j.cfg.Path, "none; the detected agents are used")}}
	for _, seat := range mode.Seats() {
		var agents []string
		for _, agent := range setup.Seats[seat.Name] {
			if slices.Contains(setup.Agents, agent) && seat.MemberOf == "" {
				agents = append(agents, strings.TrimSpace(fmt.Sprintf("%s (%s, %s) %s", agent.Name, agent.Role, agent.Type, agent.Model)))
			}
		}
		if agents != nil {
			rows = append(rows, []string{"Seat " + seat.Name, strings.Join(agents, ", ")})
		}
	}
	for _, in := range mode.Inputs() {
		if value := setup.Inputs[in.Name]; value != nil && value != "" {
			rows = append(rows, []string{"Input " + in.Name, fmt.Sprintf("%.100s", fmt.Sprint(value))})
		}
	}
	calls := fmt.Sprintf("at most %d", limits.Calls)
	switch {
	case limits.Calls < 0:
		calls = "no bound is known, since a list or a limit comes from a reply; add maxItems or maximum to its schema, or pass --max-calls"
	case limits.Asks < limits.Calls:
		calls += fmt.Sprintf(" (%d without repairs and retries)", limits.Asks)
	}
	if mode.Waits() {
		calls += ", between two waits"
	}
	return a.printColumns(append(rows,
		[]string{"Files", cmp.Or(strings.Join(doc.Context.Files, ", "), "none")}, []string{"Agent calls", calls}, []string{"Export to", j.exportDir}))
}
