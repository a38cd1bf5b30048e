package modetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/workspace"
	"palabre/engine/journal"
	"palabre/engine/relay"
)

// A Result is the outcome of one test.
type Result struct {
	Name string
	File string
	Line int
	// Problems is empty when the test passed.
	Problems []Problem
	Elapsed  time.Duration

	mode  *engine.Mode
	turns []turn
}

// A Problem is one way in which a run differed from its test.
type Problem struct {
	// Line is in the test file.
	Line int
	// Message may have several lines, and holds text from the mode and the test as it is.
	Message string
}

// Run runs the tests in the order of the file. Once ctx is done it starts no more.
func (s *Suite) Run(ctx context.Context) []Result {
	var results []Result
	for _, t := range s.tests {
		started := time.Now()
		testRun := t.run(ctx)
		if ctx.Err() != nil {
			break
		}
		results = append(results, Result{
			Name: t.name, File: t.pos.File.Path, Line: t.pos.Line, Problems: testRun.problems, Elapsed: time.Since(started),
			mode: s.mode, turns: testRun.turns,
		})
	}
	return results
}

// A testRun is the host of one test's run, and what it saw.
type testRun struct {
	*test
	now time.Time
	// halt ends the run in a way that no onError can catch.
	halt      context.CancelFunc
	workspace *workspace.Memory

	// sent holds, by phase, what each of its effects was given. used counts the answers taken from each script.
	sent         map[string][]message
	used         map[*script]int
	usedCommands int
	refusals     []refusal
	events       []any
	turns        []turn
	guards       []engine.Step
	entered      int
	// lastEntered is the visit under way.
	lastEntered engine.Key
	lastCall    *engine.Effect

	// ranOut is set when the script had no answer to give.
	ranOut   bool
	report   *engine.Report
	problems []Problem
}

type message struct {
	agent, text string
	at          selector
}

type refusal struct {
	*engine.Refusal
	command source.Pos
}

// A turn is a route that the run took, with the guards that were tested on the way to it.
type turn struct {
	engine.Step
	guards []engine.Step
	// position is the place in the path of the phase that the route led to.
	position  int
	explained bool
}

func (t *test) run(ctx context.Context) *testRun {
	ctx, halt := context.WithCancel(ctx)
	defer halt()
	tr := &testRun{test: t, now: t.plan.Setup().Session.StartedAt, halt: halt, sent: map[string][]message{}, used: map[*script]int{}}
	tr.workspace = workspace.NewMemory("/workspace", "project", t.files)
	tr.workspace.Clashes = tr.clashes
	var err error
	tr.report, err = t.plan.Run(ctx, new(journal.Journal), engine.Host{
		Ask: tr.ask, Serial: true, Run: tr.runProgram, RunSetsEnv: true, Uncertain: t.uncertain,
		Workspaces: tr.workspace, Grant: func(context.Context, engine.Agent, driver.Grants) (bool, error) { return false, nil },
		Relay: tr.relay, Wait: tr.wait, Event: tr.event, Trace: tr.trace,
		Now: func() time.Time { return tr.now }, Pause: func(context.Context, time.Duration) {},
	})
	if err != nil {
		tr.failf(t.pos, "the run did not start: %v", err)
	} else {
		tr.judge()
	}
	return tr
}

func (tr *testRun) failf(pos source.Pos, format string, args ...any) {
	tr.problems = append(tr.problems, Problem{Line: pos.Line, Message: strings.TrimRight(fmt.Sprintf(format, args...), "\n")})
}

// take returns the next answer of a phase. Without one it fails the test and halts the run.
func (tr *testRun) take(key engine.Key, action string, sent message) answer {
	sent.at = selectorOf(key)
	tr.sent[key.Phase] = append(tr.sent[key.Phase], sent)
	s := cmp.Or(tr.scriptAt(sent.at), &script{selector: selector{name: key.Phase}})
	tr.used[s]++
	wanted := tr.used[s]
	if wanted <= len(s.answers) {
		return s.answers[wanted-1]
	}
	pos, why := tr.pos, tr.explain(tr.lastGuarded())
	if len(s.answers) > 0 {
		pos = s.answers[len(s.answers)-1].pos
	}
	if key.Attempt > 0 {
		why = "\nit asked again because " + tr.lastCall.Failure.Message
	}
	if key.Place() != s.name {
		why = ", for " + key.Place() + why
	}
	tr.failf(pos, "%s.%s has %d, and the run needs number %d%s", scriptKeys[action], s.name, len(s.answers), wanted, why)
	tr.ranOut = true
	tr.halt()
	return answer{err: context.Canceled, relay: relay.Refused(&relay.Error{Kind: relay.Cancelled})}
}

func (tr *testRun) ask(_ context.Context, call engine.Call) (driver.Reply, error) {
	a := tr.take(call.Key, spec.ActionAsk, message{agent: call.Agent.Name, text: call.Request.Prompt})
	tr.applyEdits(call.Request.Dir, a)
	if a.err != nil {
		return a.reply, errors.Join(a.err, fault.ErrScripted)
	}
	return a.reply, nil
}

func (tr *testRun) runProgram(_ context.Context, program engine.Program) (engine.ProgramResult, error) {
	// A test reads the command as a shell would write it: cd folder && NAME=value program arguments.
	line := strings.Join(slices.Concat(program.Env, program.Args), " ")
	if folder, err := filepath.Rel(cmp.Or(tr.workspace.RootOf(program.Dir), tr.plan.Setup().Session.Dir), program.Dir); folder != "." {
		if err != nil {
			folder = program.Dir
		}
		line = "cd " + filepath.ToSlash(folder) + " && " + line
	}
	a := tr.take(program.Key, spec.ActionRun, message{text: line + "\n" + program.Stdin})
	tr.applyEdits(program.Dir, a)
	return a.program, a.err
}

func (tr *testRun) relay(_ context.Context, request engine.RelayRequest) relay.Result {
	return tr.take(request.Key, spec.ActionRelay, message{agent: request.To, text: request.Message}).relay
}

func (tr *testRun) wait(_ context.Context, gate *engine.Gate) (engine.Command, error) {
	if gate.Refused == nil {
		tr.sent[gate.Phase] = append(tr.sent[gate.Phase], message{text: gate.Prompt, at: selector{phase: gate.Phase}})
	} else {
		tr.refusals = append(tr.refusals, refusal{gate.Refused, tr.commands[tr.usedCommands-1].pos})
	}
	for tr.usedCommands < len(tr.commands) {
		next := tr.commands[tr.usedCommands]
		tr.usedCommands++
		if next.pause == 0 {
			return gate.Parse(next.line)
		}
		tr.now = tr.now.Add(next.pause)
	}
	return engine.Command{}, io.EOF
}

func (tr *testRun) event(event engine.Event) {
	fields, _ := jsonval.Decode(event.JSON) // it has passed its schema
	tr.events = append(tr.events, fields)
}

func (tr *testRun) trace(step engine.Step) {
	switch step.Kind {
	case engine.PhaseEntered:
		tr.entered++
		tr.lastEntered = step.Key
	case engine.GuardTested:
		tr.guards = append(tr.guards, step)
	case engine.EdgeTaken:
		tr.turns = append(tr.turns, turn{Step: step, guards: tr.guards, position: tr.entered})
		tr.guards = nil
	case engine.CallEnded:
		tr.lastCall = step.Effect
	}
}

// checkScriptUsed fails the test for each answer or command that the run never asked for.
func (tr *testRun) checkScriptUsed() {
	for _, phase := range slices.Sorted(maps.Keys(tr.scripts)) {
		for _, s := range tr.scripts[phase] {
			if used := tr.used[s]; used < len(s.answers) {
				tr.failf(s.answers[used].pos, "phase %q used %d of its %d scripted answers%s", s.name, used, len(s.answers), tr.explain(tr.awayFrom(phase)))
			}
		}
	}
	if tr.usedCommands < len(tr.commands) {
		tr.failf(tr.commands[tr.usedCommands].pos, "the run took %d of the %d commands", tr.usedCommands, len(tr.commands))
	}
}
