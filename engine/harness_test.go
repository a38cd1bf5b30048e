package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
)

var testAgents = []engine.Agent{
	{Name: "ann", Role: "implementer", Type: "script"}, {Name: "bob", Role: "reviewer", Type: "script"}, {Name: "cy", Role: "critic", Type: "script"},
}

// modeFrom loads the first of some files, given as name, text, name, text. A mode's version and name are added.
func modeFrom(t *testing.T, files ...string) *engine.Mode {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		content := files[i+1]
		if name, isMode := strings.CutSuffix(files[i], ".yaml"); isMode {
			content = "version: 1\nname: " + name + content
		}
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return modeAt(t, filepath.Join(dir, files[0]))
}

func modeAt(t *testing.T, path string) *engine.Mode {
	t.Helper()
	mode, diagnostics := engine.Loader{}.Mode(path)
	if mode == nil {
		t.Fatalf("\n%s", diagnostics)
	}
	return mode
}

// planned fills the seats in order with ann, bob and cy; a list gets all three.
func planned(t *testing.T, mode *engine.Mode, opts engine.Options) *engine.Plan {
	t.Helper()
	opts.Agents, opts.Seats = testAgents, map[string][]engine.Pick{}
	for i, seat := range mode.Seats() {
		if seat.List {
			opts.Seats[seat.Name] = []engine.Pick{{Agent: "ann"}, {Agent: "bob"}, {Agent: "cy"}}
		} else if seat.Required {
			opts.Seats[seat.Name] = []engine.Pick{{Agent: testAgents[i].Name}}
		}
	}
	plan, err := mode.Plan(opts)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// played runs a plan, and returns its events as words: the type, and the agent when there is one.
func played(ctx context.Context, t *testing.T, plan *engine.Plan, j *journal.Journal, host engine.Host) (*engine.Report, string) {
	t.Helper()
	var events []string
	watch := host.Event
	host.Pause = func(context.Context, time.Duration) {}
	host.Event = func(e engine.Event) {
		if !strings.HasPrefix(e.Type, "thinking") {
			events = append(events, strings.TrimSuffix(e.Type+":"+e.Agent, ":"))
		}
		if watch != nil {
			watch(e)
		}
	}
	report, err := plan.Run(ctx, j, host)
	if err != nil {
		t.Fatal(err)
	}
	return report, strings.Join(events, " ")
}

func restored(t *testing.T, j *journal.Journal) *engine.Plan {
	t.Helper()
	plan, err := engine.Restore(j)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func echo(_ context.Context, call engine.Call) (driver.Reply, error) {
	return driver.Reply{Text: call.Agent.Name + " on " + call.Request.Prompt}, nil
}

func failing(kind driver.Kind) (driver.Reply, error) {
	return driver.Reply{}, &driver.Error{Kind: kind, Message: "scripted " + string(kind)}
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func quietProgram(context.Context, engine.Program) (engine.ProgramResult, error) {
	return engine.ProgramResult{}, nil
}

func inspected(t *testing.T, j *journal.Journal) *engine.Report {
	t.Helper()
	report, err := engine.Inspect(j, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func journalOf(t *testing.T, records []journal.Record) *journal.Journal {
	t.Helper()
	j := new(journal.Journal)
	for _, record := range records {
		if err := j.Append(record.Type, record.At, record.Data); err != nil {
			t.Fatal(err)
		}
	}
	return j
}
