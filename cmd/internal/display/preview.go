package display

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"palabre/cmd/internal/legacy"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/terminal"
	"palabre/cmd/internal/tui"
	"palabre/engine"
	"palabre/engine/text"
)

// DryRun prints the plan of a run.
func (d Display) DryRun(r runner.Runner, run *runner.Run) error {
	doc, err := r.DryRun(run)
	if err != nil {
		return err
	}
	if d.WantsNDJSON() {
		return d.PrintJSON(doc)
	}
	d.printWarnings(run)
	return d.printPlan(run, doc)
}

// FirstPrompt prints the first prompt of a run, as text whatever the renderer.
func (d Display) FirstPrompt(ctx context.Context, r runner.Runner, run *runner.Run) error {
	d.printWarnings(run)
	prompt, err := r.FirstPrompt(ctx, run)
	if err == nil {
		d.Printf("%s", prompt)
	}
	return err
}

func (d Display) printWarnings(run *runner.Run) {
	if d.UnreadInput != "" && d.HasUnreadInput() {
		d.Warnf("%s", d.UnreadInput)
	}
	if rerun := run.Plan.Rerun(); rerun != nil && rerun.Warning() != "" {
		d.Warnf("%s", rerun.Warning())
	}
	for _, warning := range slices.Concat(run.Context.TerminalWarnings(), run.AgentWarnings) {
		d.Warnf("%s", terminal.Inline(warning))
	}
}

func (d Display) printPlan(run *runner.Run, doc legacy.DryRun) error {
	mode, setup, limits := run.Plan.Mode(), run.Plan.Setup(), run.Plan.Limits()
	rows := [][]string{{"Mode", mode.Name()}, {"Config", cmp.Or(run.Config.Path, "none; the detected agents are used")}}
	if parents := mode.Parents(); parents != nil {
		rows = append(rows, []string{"Extends", strings.Join(parents, ", ")})
	}
	if doc.Rerun != nil {
		rows = append(rows, []string{"Rerun", fmt.Sprintf("of %s from phase %s, with %d stored result(s)", doc.Rerun.Of, doc.Rerun.From, doc.Rerun.Reused)})
	}
	for _, seat := range mode.Seats() {
		var agents []string
		for _, agent := range setup.Seats[seat.Name] {
			if !slices.Contains(setup.Idle, seat.Name) && seat.MemberOf == "" {
				agents = append(agents, strings.TrimSpace(fmt.Sprintf("%s (%s, %s) %s", agent.Name, agent.Role, agent.Type, agent.Model)))
			}
		}
		if agents != nil {
			rows = append(rows, []string{"Seat " + seat.Name, strings.Join(agents, ", ")})
		}
	}
	for _, fallback := range doc.Fallbacks {
		rows = append(rows, []string{fmt.Sprintf("Fallback of %s (%s)", fallback.Agent.Name, fallback.Agent.Role), describeFallback(fallback)})
	}
	for _, in := range mode.Inputs() {
		if value := setup.Inputs[in.Name]; value != nil && value != "" {
			rows = append(rows, []string{"Input " + in.Name, ansi.Truncate(terminal.Inline(describeInput(value)), 100, "...")})
		}
	}
	if doc.Workspace != nil {
		rows = append(rows, []string{"Workspace", describeWorkspace(doc.Workspace)})
	}
	for _, grant := range doc.Grants {
		rows = append(rows, []string{"Allow " + grant.Phase, strings.Join(grant.Allow, ", ") + " for " + cmp.Or(strings.Join(grant.Agents, ", "), "an agent that the run chooses")})
	}
	for _, program := range doc.Programs {
		rows = append(rows, []string{"Program " + program.Phase, describeProgram(program)})
	}
	calls := fmt.Sprintf("at most %d", limits.Calls)
	switch {
	case limits.Calls < 0:
		calls = "no bound is known, since a list or a limit is decided during the run; add maxItems or maximum to the schema of the reply, variable or called mode's input that holds it, or pass --max-calls"
	case limits.Asks < limits.Calls && doc.Fallbacks != nil:
		calls += fmt.Sprintf(" (%d without repairs, retries and fallbacks)", limits.Asks)
	case limits.Asks < limits.Calls:
		calls += fmt.Sprintf(" (%d without repairs and retries)", limits.Asks)
	}
	if mode.Waits() {
		calls += ", between two waits"
	}
	if doc.Rerun != nil {
		calls += ", less those that are reused"
	}
	if run.WaitForLimit > 0 {
		calls += fmt.Sprintf(", and more while a call waits up to %s for a usage limit", run.WaitForLimit)
	}
	return d.PrintColumns(append(rows,
		[]string{"Files", cmp.Or(strings.Join(doc.Context.Files, ", "), "none")}, []string{"Agent calls", calls}, []string{"Export to", run.ExportDir}))
}

// describeInput counts a batch, whose first bytes would say little.
func describeInput(value any) string {
	const mostListed = 5
	if items, _ := value.([]any); len(items) > mostListed {
		return fmt.Sprintf("%d items", len(items))
	}
	return tui.Spell(value)
}

func describeFallback(fallback engine.PlannedFallback) string {
	names := func(agents []engine.Agent) string {
		var all []string
		for _, agent := range agents {
			all = append(all, agent.Label())
		}
		return strings.Join(all, ", ")
	}
	description := cmp.Or(names(fallback.By), "nobody")
	if len(fallback.Barred) > 0 {
		description += "; not " + names(fallback.Barred) + ", with another voice in this run"
	}
	return description
}

func describeWorkspace(planned *engine.PlannedWorkspace) string {
	description := "a private copy of the repository"
	if planned.Copy != nil {
		description += "; with " + text.CommandLine(planned.Copy)
	}
	if planned.Setup != nil {
		description += "; set up by " + text.CommandLine(planned.Setup)
	}
	return description
}

func describeProgram(program engine.PlannedProgram) string {
	var facts []string
	if program.Each != "" {
		facts = append(facts, "for each of "+program.Each)
	}
	if program.Cwd != "" {
		facts = append(facts, "in "+program.Cwd)
	}
	if program.Env != nil {
		facts = append(facts, "sets "+strings.Join(program.Env, " "))
	}
	if program.Idempotent {
		facts = append(facts, "idempotent")
	}
	if program.Fresh {
		facts = append(facts, "in a fresh copy")
	}
	if facts == nil {
		return text.CommandLine(program.Args)
	}
	return text.CommandLine(program.Args) + "  (" + strings.Join(facts, "; ") + ")"
}
