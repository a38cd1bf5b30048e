package evalrun

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"palabre/cmd/internal/scores"
	"palabre/cmd/internal/terminal"
	"palabre/engine"
)

// A DryRun says what an evaluation has yet to pay for.
type DryRun struct {
	V        int              `json:"v"`
	Type     string           `json:"type"`
	File     string           `json:"file"`
	Cases    int              `json:"cases"`
	Repeat   int              `json:"repeat"`
	Variants []PlannedVariant `json:"variants"`
	Checks   []PlannedCheck   `json:"checks"`
	// MaxCalls is for all that is left, within the budget. Here and below it is nil when nothing bounds the calls.
	MaxCalls *int `json:"maxCalls"`

	byBudget bool
}

// SchemaName implements schemas.Document.
func (DryRun) SchemaName() string { return "eval-plan" }

// A PlannedVariant counts all its runs, and those that have ended already.
type PlannedVariant struct {
	Name     string   `json:"name"`
	Mode     string   `json:"mode"`
	Agents   []string `json:"agents"`
	Runs     int      `json:"runs"`
	Stored   int      `json:"stored"`
	MaxCalls *int     `json:"maxCalls"`
}

// A PlannedCheck counts the runs that it has yet to decide. By is its judge, or its program for the first case.
type PlannedCheck struct {
	Name     string           `json:"name"`
	Kind     engine.CheckKind `json:"kind"`
	By       string           `json:"by,omitempty"`
	Left     int              `json:"left"`
	MaxCalls *int             `json:"maxCalls"`
}

// DryRun counts the calls that are left, repairs and retries included.
func (e *Evaluation) DryRun() DryRun {
	d := DryRun{V: 1, Type: "eval-plan", File: e.file.Path, Cases: len(e.file.Cases), Repeat: e.file.Repeat, MaxCalls: new(0)}
	for _, variant := range e.file.Variants {
		d.Variants = append(d.Variants, PlannedVariant{Name: variant.Name, Mode: variant.Mode.Name(), Agents: []string{}, MaxCalls: new(0)})
	}
	for _, check := range e.checks {
		d.Checks = append(d.Checks, PlannedCheck{Name: check.Name, Kind: check.Kind, By: check.by, MaxCalls: new(0)})
	}
	add := func(sum **int, calls int) {
		*sum, d.MaxCalls = plus(*sum, calls), plus(d.MaxCalls, calls)
	}
	spent := 0
	for _, c := range e.cells {
		v := &d.Variants[c.variant]
		v.Runs, spent = v.Runs+1, spent+c.Usage.Calls+c.JudgeUsage.Calls
		if v.Runs == 1 {
			v.Agents = labelsOf(c.sample.Setup().Agents)
		}
		if c.Status == scores.Unfinished {
			add(&v.MaxCalls, c.mostCallsLeft())
		} else {
			v.Stored++
		}
		for i, check := range e.checks {
			if c.Checks[check.Name].Status == scores.Undecided {
				d.Checks[i].Left++
				add(&d.Checks[i].MaxCalls, check.mostCalls)
			}
		}
	}
	if budget := e.bounds().Calls; budget > 0 && (d.MaxCalls == nil || *d.MaxCalls > budget-spent) {
		d.MaxCalls, d.byBudget = new(max(budget-spent, 0)), true
	}
	return d
}

// mostCallsLeft takes off only the replies, since a failed call may be made again. It is negative when nothing bounds them.
func (c *cell) mostCallsLeft() int {
	if c.mostCalls < 0 {
		return c.mostCalls
	}
	return max(c.mostCalls-c.replies, 0)
}

func plus(sum *int, calls int) *int {
	if sum == nil || calls < 0 {
		return nil
	}
	return new(*sum + calls)
}

func labelsOf(agents []engine.Agent) []string {
	labels := []string{}
	for _, agent := range agents {
		label := agent.Label()
		if !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// Summary is one line on what is left to do.
func (d DryRun) Summary() string {
	runs, stored := 0, 0
	for _, v := range d.Variants {
		runs, stored = runs+v.Runs, stored+v.Stored
	}
	summary := fmt.Sprintf("%d run(s)", runs)
	if stored > 0 {
		summary += fmt.Sprintf(", of which %d are stored", stored)
	}
	switch {
	case d.MaxCalls == nil:
		return summary + ". Nothing bounds the agent calls; --max-calls would."
	case d.byBudget:
		return fmt.Sprintf("%s. At most %d agent call(s): that is what the budget has left, and it may not be enough.", summary, *d.MaxCalls)
	case *d.MaxCalls == 0:
		return summary + ". No agent call."
	}
	return fmt.Sprintf("%s. At most %d agent call(s), counting repairs and retries.", summary, *d.MaxCalls)
}

// Print writes the plan for a person.
func (d DryRun) Print(out terminal.Terminal) error {
	most := func(calls *int) string {
		if calls == nil {
			return "no bound"
		}
		return strconv.Itoa(*calls)
	}
	variants, checks := [][]string{{"VARIANT", "MODE", "AGENTS", "RUNS", "STORED", "MOST CALLS"}}, [][]string{{"CHECK", "KIND", "BY", "LEFT", "MOST CALLS"}}
	for _, v := range d.Variants {
		variants = append(variants, []string{v.Name, v.Mode, strings.Join(v.Agents, ", "), strconv.Itoa(v.Runs), strconv.Itoa(v.Stored), most(v.MaxCalls)})
	}
	for _, c := range d.Checks {
		checks = append(checks, []string{c.Name, string(c.Kind), c.By, strconv.Itoa(c.Left), most(c.MaxCalls)})
	}
	out.Printf("%s: %d case(s)\n", d.File, d.Cases)
	err := out.PrintColumns(variants)
	out.Printf("")
	err = cmp.Or(err, out.PrintColumns(checks))
	out.Printf("\n%s", d.Summary())
	return err
}
