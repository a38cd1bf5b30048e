package engine_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
)

// A repo is a scratch repository, with a host whose agents and programs are Go functions.
type repo struct {
	t           *testing.T
	dir, copies string
	journal     *journal.Journal
	// said holds the run's warnings and notices.
	said []string
}

func newRepo(t *testing.T) *repo {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("a workspace needs git")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", "/dev/null")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := &repo{t: t, dir: t.TempDir(), copies: t.TempDir(), journal: new(journal.Journal)}
	r.write(r.dir, "log.txt", "start\n")
	r.write(r.dir, ".gitignore", "*.tmp\n")
	r.git("init", "-q")
	r.git("add", ".")
	r.git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "start")
	return r
}

func (r *repo) git(args ...string) string {
	r.t.Helper()
	output, err := exec.Command("git", append([]string{"-C", r.dir}, args...)...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (r *repo) read(dir, name string) string {
	content, _ := os.ReadFile(filepath.Join(dir, name))
	return string(content)
}

// write adds to the end of a file, so that an edit which is made twice shows.
func (r *repo) write(dir, name, more string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(r.read(dir, name)+more), 0o600); err != nil {
		r.t.Error(err)
	}
}

func (r *repo) plan(mode string) *engine.Plan {
	r.t.Helper()
	return planned(r.t, modeFrom(r.t, "work.yaml", "\nworkspace: true"+mode), engine.Options{Session: engine.Session{ID: "run", Dir: r.dir}})
}

func confined(context.Context, engine.Agent, driver.Grants) (bool, error) { return false, nil }

func (r *repo) play(ctx context.Context, plan *engine.Plan, host engine.Host) *engine.Report {
	r.t.Helper()
	host.Workspaces, host.Grant, host.Concurrent = engine.GitWorkspaces(r.copies), confined, true
	host.Event = func(e engine.Event) {
		if e.Type == "warning" || e.Type == "notice" {
			r.said = append(r.said, e.Message)
		}
	}
	report, _ := played(ctx, r.t, plan, r.journal, host)
	return report
}

// delivered returns the words of a file on the run's branch.
func (r *repo) delivered(name string) string {
	r.t.Helper()
	return strings.Join(strings.Fields(r.git("show", "palabre/run:"+name)), " ")
}

// editor is an agent that adds its prompt's last word to log.txt.
func (r *repo) editor(_ context.Context, call engine.Call) (driver.Reply, error) {
	words := strings.Fields(call.Request.Prompt)
	r.write(call.Request.Dir, "log.txt", words[len(words)-1]+"\n")
	return driver.Reply{Text: "Scripted."}, nil
}

func TestARetryStartsFromTheLastCommitAndARepairKeepsTheEdits(t *testing.T) {
	r := newRepo(t)
	plan := r.plan(`
seats: {coder: {}}
start: code
phases:
  code:
    ask: seats.coder
    allow: edit
    prompt: go
    retry: 2
    require: {that: '"notes.txt" in workspace.added', else: Write notes.}
    next: done
  done: {end: success, result: workspace.files}
`)
	var seen []string
	report := r.play(t.Context(), plan, engine.Host{Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
		dir := call.Request.Dir
		seen = append(seen, strings.Join(strings.Fields(r.read(dir, "log.txt")+r.read(dir, "half.tmp")), "+"))
		r.write(dir, "log.txt", fmt.Sprint("try", call.Attempt, "\n"))
		switch call.Attempt {
		case 0, 2:
			r.write(dir, "half.tmp", "ignored")
			return failing(driver.KindNonZeroExit)
		case 3:
			expect(t, "told of the edits", strings.Contains(call.Request.Prompt, "as you left them"), true)
			r.write(dir, "notes.txt", "notes")
		}
		return driver.Reply{Text: "Scripted."}, nil
	}})
	expect(t, "what each attempt found", fmt.Sprint(seen), "[start start start+try1 start+try1]")
	expect(t, "delivered", r.delivered("log.txt"), "start try1 try3")
	expect(t, "result", fmt.Sprint(report.Result), "[log.txt notes.txt]")
	expect(t, "first undone edit", r.git("show", report.Work.Others[0].Ref+":log.txt"), "start\ntry0")
	expect(t, "undone edits", len(inspected(t, r.journal).Work.Others), 2)
	expect(t, "checkout", r.git("status", "--porcelain"), "")
	left, _ := os.ReadDir(r.copies)
	expect(t, "folders left", len(left), 0)
}

func TestAFallbackDoesNotSeeTheEditsOfARefusedReply(t *testing.T) {
	r := newRepo(t)
	report := r.play(t.Context(), r.plan(`
seats: {coder: {}}
start: code
phases:
  code: {ask: seats.coder, allow: edit, prompt: first, require: {that: "false", else: never}, repair: 0, onError: other, next: done}
  other: {ask: seats.coder, allow: edit, prompt: second, next: done}
  done: {end: success}
`), engine.Host{Ask: r.editor})
	expect(t, "delivered", r.delivered("log.txt"), "start second")
	expect(t, "kept", r.git("show", report.Work.Others[0].Ref+":log.txt"), "start\nfirst")
}

func TestOnlyEditAndProgramsChangeTheWorkspace(t *testing.T) {
	r := newRepo(t)
	report := r.play(t.Context(), r.plan(`
seats: {coder: {}}
start: look
phases:
  look: {ask: seats.coder, prompt: reading, next: try}
  try: {ask: seats.coder, allow: shell, prompt: shell, next: format}
  format: {run: [format], next: test}
  test: {run: [test], fresh: true, next: done}
  done: {end: success, result: [phases.format.stdout, phases.test.stdout]}
`), engine.Host{Ask: r.editor, Run: func(_ context.Context, p engine.Program) (engine.ProgramResult, error) {
		found := strings.Join(strings.Fields(r.read(p.Dir, "log.txt")+r.read(p.Dir, "built.tmp")), "+")
		r.write(p.Dir, "log.txt", p.Args[0]+"\n")
		r.write(p.Dir, "built.tmp", "ignored")
		return engine.ProgramResult{Stdout: found, ExitCode: 1}, nil
	}})
	expect(t, "what the programs found", fmt.Sprint(report.Result), "[start start+format]")
	expect(t, "delivered", r.delivered("log.txt"), "start format")
	expect(t, "warnings", fmt.Sprint(r.said), `[phase "look" does not allow edit, so the changes to log.txt were dropped]`)
}

const rivals = `
seats: {coders: {min: 1}}
start: code
phases:
  code: {each: seats.coders, ask: item, allow: edit, prompt: "{{ self.name }}", next: all}
  all: {merge: "map(phases.code.replies, .workspace)", onError: one, next: done}
  one:
    merge: phases.code.replies[1].workspace
    next: done
  done: {end: success, result: "[session.error?.kind, workspace.files, workspace.commit == phases.code.replies[1].workspace.commit]"}
`

func TestEachItemEditsACopyOfItsOwn(t *testing.T) {
	r := newRepo(t)
	report := r.play(t.Context(), r.plan(rivals), engine.Host{Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
		r.write(call.Request.Dir, call.Agent.Name, "mine")
		return driver.Reply{Text: "Scripted."}, nil
	}})
	expect(t, "result", fmt.Sprint(report.Result), "[<nil> [ann bob cy] false]")
	expect(t, "one item's work", r.git("diff", "--name-only", "HEAD", "palabre/run/code-2"), "cy")
}

func TestAMergeThatClashesChangesNothing(t *testing.T) {
	r := newRepo(t)
	report := r.play(t.Context(), r.plan(rivals), engine.Host{Ask: r.editor})
	expect(t, "result", fmt.Sprint(report.Result), "[conflict [log.txt] true]")
	expect(t, "delivered", r.delivered("log.txt"), "start bob")
	expect(t, "warning", r.said[0], `phase "all" merged nothing, since the changes clash in log.txt`)
}

func TestMergeTakesOnlyTheRunsOwnCommits(t *testing.T) {
	r := newRepo(t)
	r.git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "other", "--allow-empty")
	report := r.play(t.Context(), r.plan(`
start: take
phases:
  take: {merge: {commit: '"`+r.git("rev-parse", "HEAD~")+`"'}, next: done}
  done: {end: success}
`), engine.Host{})
	expect(t, "failure", report.Failure.Kind, engine.KindModeError)
}

const sideBySide = `
start: both
phases:
  both:
    branches:
      quick: {run: [quick], idempotent: true}
      slow: {run: [slow], idempotent: true}
    next: done
  done: {end: success, result: workspace.files}
`

func TestProgramsSideBySideAreOneTransaction(t *testing.T) {
	r := newRepo(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	started, written := make(chan struct{}), make(chan struct{})
	report := r.play(ctx, r.plan(sideBySide), engine.Host{Run: func(ctx context.Context, p engine.Program) (engine.ProgramResult, error) {
		r.write(p.Dir, p.Args[0], "once\n")
		if p.Args[0] == "quick" {
			<-started
			close(written)
			return engine.ProgramResult{}, nil
		}
		close(started)
		<-written
		cancel()
		return engine.ProgramResult{}, ctx.Err()
	}})
	expect(t, "files after the cancellation", len(report.Work.Files), 0)

	report = r.play(t.Context(), restored(t, r.journal), engine.Host{Run: func(_ context.Context, p engine.Program) (engine.ProgramResult, error) {
		r.write(p.Dir, p.Args[0], "once\n")
		return engine.ProgramResult{}, nil
	}})
	expect(t, "result", fmt.Sprint(report.Result), "[quick slow]")
	expect(t, "delivered", r.delivered("quick")+" "+r.delivered("slow"), "once once")
}

// Every length of the journal stands for a crash at that moment, after which the folder is gone too.
func TestAResumeFromAnyRecordDeliversTheSameTree(t *testing.T) {
	r := newRepo(t)
	plan := r.plan(`
seats: {coder: {}}
start: code
phases:
  code: {ask: seats.coder, allow: edit, prompt: first, next: format}
  format: {each: 1..2, run: [format, "{{ item }}"], idempotent: true, parallel: 1, next: split}
  split:
    branches:
      docs: {call: docs}
      lint: {run: [format, lint], idempotent: true}
    next: join
  join: {merge: phases.split.docs.workspace, next: look}
  look: {run: [look], cwd: "{{ phases.split.docs.workspace.dir }}", idempotent: true, next: done}
  done: {end: success, result: [workspace.files, phases.look.stdout]}
modes:
  docs:
    seats: {coder: {}}
    start: write
    phases:
      write: {ask: seats.coder, allow: edit, prompt: second, next: done}
      done: {end: success}
`)
	host := engine.Host{Ask: r.editor, Run: func(_ context.Context, p engine.Program) (engine.ProgramResult, error) {
		if p.Args[0] == "format" {
			r.write(p.Dir, p.Args[1]+".txt", "once\n")
		}
		return engine.ProgramResult{Stdout: strings.Join(strings.Fields(r.read(p.Dir, "log.txt")), "+")}, nil
	}}
	const want = "[[1.txt 2.txt lint.txt log.txt] start+first+second]"
	expect(t, "result", fmt.Sprint(r.play(t.Context(), plan, host).Result), want)
	tree, records := r.git("rev-parse", "palabre/run^{tree}"), r.journal.Records()
	for cut := 1; cut < len(records); cut++ {
		if records[cut-1].Type == "edge" || records[cut-1].Type == journal.TypeStatus {
			continue
		}
		r.git("branch", "-D", "palabre/run")
		r.journal = journalOf(t, records[:cut])
		report := r.play(t.Context(), restored(t, r.journal), host)
		expect(t, fmt.Sprint("result after record ", cut), fmt.Sprint(report.Result), want)
		expect(t, fmt.Sprint("tree after record ", cut), r.git("rev-parse", "palabre/run^{tree}"), tree)
	}
}

func TestHostsAndDriversThatDoNotKnowACapabilityRefuseIt(t *testing.T) {
	plan := planned(t, modeFrom(t, "work.yaml", `
workspace: true
seats: {talker: {}, coders: {min: 1}}
start: talk
phases:
  talk: {ask: seats.talker, prompt: go, next: all}
  all: {each: "seats.coders[1:]", call: one, with: {coder: item}, next: done}
  done: {end: success}
modes:
  one:
    seats: {coder: {}}
    start: code
    phases:
      code: {ask: seats.coder, allow: {edit: true, web: false}, prompt: go, next: done}
      done: {end: success}
`), engine.Options{Session: engine.Session{Dir: newRepo(t).dir}})
	_, err := plan.Run(t.Context(), new(journal.Journal), engine.Host{Ask: echo})
	expect(t, "without Grant", strings.Contains(fmt.Sprint(err), "Host.Grant"), true)
	_, err = plan.Run(t.Context(), new(journal.Journal), engine.Host{Ask: echo, Grant: confined})
	expect(t, "without Workspaces", strings.Contains(fmt.Sprint(err), "Host.Workspaces"), true)

	drivers := engine.Drivers(func(string) (driver.Driver, error) { return readingDriver{}, nil })
	expect(t, "before the run", strings.HasPrefix(fmt.Sprint(plan.Check(t.Context(), drivers)), "bob cannot be given edit,"), true)
	_, err = drivers.Ask(t.Context(), engine.Call{Agent: testAgents[0], Request: driver.Request{Allow: driver.Grants{Web: true}}})
	expect(t, "at the call", strings.HasPrefix(fmt.Sprint(err), "ann cannot be given web,"), true)
}

type readingDriver struct{}

func (readingDriver) Ask(context.Context, driver.Request) (driver.Reply, error) {
	return driver.Reply{Text: "Scripted."}, nil
}

// In the stored example, the first turn of the thread has edited a file and the second has failed.
func TestAStoredRunWithAWorkspaceStillOpens(t *testing.T) {
	const path = "testdata/journal-v2-workspace.jsonl"
	stored, err := journal.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	report := inspected(t, stored)
	expect(t, "status", report.Status, journal.Failed)
	expect(t, "files", fmt.Sprint(report.Work.Files, len(report.Work.Others)), "[log.txt] 1")
	expect(t, "diff", strings.Contains(report.Markdown, "+first"), true)
	expect(t, "versions", slices.ContainsFunc(stored.Records(), func(r journal.Record) bool { return r.V != journal.Version2 }), false)
}

func TestABatchThatIsHalfStoredIsDoneAgainWhole(t *testing.T) {
	r := newRepo(t)
	var both sync.WaitGroup
	both.Add(2)
	write := func(_ context.Context, p engine.Program) (engine.ProgramResult, error) {
		r.write(p.Dir, p.Args[0], "once\n")
		if p.Attempt == 0 {
			both.Done()
			both.Wait()
		}
		return engine.ProgramResult{}, nil
	}
	r.play(t.Context(), r.plan(sideBySide), engine.Host{Run: write})
	records := r.journal.Records()
	r.journal = journalOf(t, records[:1+slices.IndexFunc(records, func(record journal.Record) bool { return record.Type == "result" })])
	r.play(t.Context(), restored(t, r.journal), engine.Host{Run: write})
	expect(t, "delivered", r.delivered("quick")+" "+r.delivered("slow"), "once once")
}

func TestWorkThatBreaksTheSetupFailsItsFreshProgramAndCanBeMended(t *testing.T) {
	r := newRepo(t)
	plan := planned(t, modeFrom(t, "work.yaml", `
workspace: {setup: [install]}
seats: {coder: {}}
start: code
phases:
  code: {ask: seats.coder, allow: edit, prompt: break, next: test}
  test: {run: [test], fresh: true, onError: mend, next: done}
  mend: {ask: seats.coder, allow: edit, prompt: mend, limit: 1, next: test}
  done: {end: success, result: "session.error?.kind"}
`), engine.Options{Session: engine.Session{ID: "run", Dir: r.dir}})
	host := engine.Host{Run: func(_ context.Context, p engine.Program) (result engine.ProgramResult, _ error) {
		if p.Args[0] == "install" && strings.HasSuffix(r.read(p.Dir, "log.txt"), "break\n") {
			result.ExitCode = 1
		} else if p.Args[0] == "install" && os.MkdirAll(filepath.Join(p.Dir, "made"), 0o700) == nil {
			r.write(p.Dir, "made/installed", "yes")
		}
		return result, nil
	}}
	host.Ask = func(ctx context.Context, call engine.Call) (driver.Reply, error) {
		expect(t, "set up for "+call.Phase, r.read(call.Request.Dir, "made/installed"), "yes")
		if call.Phase == "mend" && call.Attempt == 0 {
			return failing(driver.KindUsageLimit)
		}
		r.write(call.Request.Dir, "made/"+call.Phase, "by the agent")
		return r.editor(ctx, call)
	}
	r.play(t.Context(), plan, host)
	r.git("gc", "--quiet", "--prune=now")
	report := r.play(t.Context(), restored(t, r.journal), host)
	expect(t, "result", fmt.Sprint(report.Result, report.Work.Files), "spawn-failed[log.txt made/code made/mend]")
}

func TestAReplayThatGoesAstrayLeavesTheBranchAlone(t *testing.T) {
	r := newRepo(t)
	r.play(t.Context(), r.plan(`
seats: {coder: {}}
start: one
phases:
  one: {ask: seats.coder, allow: edit, prompt: one, next: [{when: seats.coder.name == "ann", to: two}, {to: done}]}
  two: {ask: seats.coder, allow: edit, prompt: two, next: gate}
  gate: {wait: {go: {to: done}}}
  done: {end: success}
`), engine.Host{Ask: r.editor})
	plan, err := restored(t, r.journal).With(engine.Changes{Seats: map[string][]engine.Pick{"coder": {{Agent: "bob"}}}, Agents: testAgents})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "failure", r.play(t.Context(), plan, engine.Host{}).Failure.Kind, engine.KindModeError)
	expect(t, "delivered", r.delivered("log.txt"), "start one two")
}

func TestWhatAPersonChangesAtAGateIsKept(t *testing.T) {
	r := newRepo(t)
	report := r.play(t.Context(), r.plan(`
seats: {coder: {}}
start: try
phases:
  try:
    branches:
      only: {ask: seats.coder, allow: shell, prompt: dropped}
    next: gate
  gate: {prompt: "{{ phases.try.only.workspace.dir }}", wait: {go: {to: done}}}
  done: {end: success}
`), engine.Host{Ask: r.editor, Wait: func(_ context.Context, gate *engine.Gate) (engine.Command, error) {
		r.write(gate.Prompt, "log.txt", "by-hand\n")
		return engine.Command{Name: "go"}, nil
	}})
	expect(t, "kept", r.git("show", report.Work.Others[0].Ref+":log.txt"), "start\nby-hand")
	expect(t, "delivered", r.delivered("log.txt"), "start")
}
