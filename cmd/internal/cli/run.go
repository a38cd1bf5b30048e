package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/cmdline"
	"palabre/cmd/internal/config"
	"palabre/cmd/internal/home"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/terminal"
	"palabre/engine"
)

// runCmd holds the flags that every mode takes. The mode adds its own: see cmdline.ModeFlags.
type runCmd struct {
	Words []string `arg:"" optional:"" name:"subject" help:"A preset's name, if any, then the subject."`

	Subject    string       `short:"s" aliases:"topic" placeholder:"TEXT" help:"The subject; - reads it from stdin."`
	Mode       string       `placeholder:"NAME|FILE" help:"The mode to run."`
	Preset     string       `placeholder:"NAME|FILE" help:"A preset that fills the mode in."`
	Seat       []string     `sep:"none" placeholder:"SEAT=AGENT" help:"Put an agent, agent:model, or a comma list of them, in a seat."`
	Input      []string     `sep:"none" placeholder:"NAME=VALUE" help:"Give an input."`
	Files      cmdline.List `placeholder:"FILE ..." help:"Files to give the agents, or - for stdin; a fault in one is an error."`
	Context    cmdline.List `placeholder:"PATH ..." help:"Files and folders to give the agents; what does not fit is skipped."`
	From       string       `later:"" placeholder:"ID" help:"Follow up on a stored run: the agents get what was said in it, and its files."`
	ShowPrompt bool         `help:"Print the first prompt and call nothing."`
	DryRun     bool         `help:"Print the plan, with the most calls it can make, and call nothing."`
	Checkpoint *bool        `negatable:"" help:"Store the run so that it can be resumed. Most modes do."`

	Live   liveFlags   `embed:""`
	Budget budgetFlags `embed:"" group:"Budget"`
}

// callFlags apply to each agent call.
type callFlags struct {
	Timeout      duration `later:"" aliases:"agent-timeout" placeholder:"TIME" help:"Most time for each agent call: seconds, or a time such as 10m."`
	WaitForLimit duration `later:"" placeholder:"TIME" help:"After a usage limit, wait at most this long for its reset, such as 6h, and go on."`
	PullModels   bool     `help:"Let Ollama download a missing model."`
}

// liveFlags are for a run that calls agents, new or resumed.
type liveFlags struct {
	Calls  callFlags `embed:""`
	Stream bool      `help:"Send text as it arrives: delta events in NDJSON."`
	Trace  bool      `help:"Print each phase, and each guard with its value, on stderr."`

	Print formatFlags `embed:""`
}

func (f callFlags) calls() runner.CallOptions {
	return runner.CallOptions{Timeout: time.Duration(f.Timeout), PullModels: f.PullModels, WaitForLimit: time.Duration(f.WaitForLimit)}
}

// watch shows a run, prints the format that is asked for, and ends with the run's exit code.
func (a *app) watch(ctx context.Context, run *runner.Run, f liveFlags) error {
	format, err := f.Print.forRun(a, run.Plan.Mode())
	if err != nil {
		return err
	}
	run.Stream, a.Trace, a.ToStderr = f.Stream, f.Trace, format != ""
	report, err := a.Watch(ctx, a.Runner, run, "")
	if err != nil {
		return err
	}
	if format == "" {
		return exitCode(report.ExitCode)
	}
	// The replies were not shown, and may now be nowhere else.
	if failure := report.Failure; failure != nil && failure.Kind == engine.KindStorageError && report.ExportPath == "" {
		fmt.Fprint(a.Err, "\n", report.Markdown)
	}
	// What a cancelled run has done is printed too.
	err = a.printFormat(context.WithoutCancel(ctx), report, format, "")
	if err != nil && !errors.Is(err, engine.ErrUnfinished) {
		return fmt.Errorf("%w%s", err, runner.WhereKept(report))
	}
	return exitCode(report.ExitCode)
}

func (c *runCmd) Run(ctx context.Context, a *app, line *cmdline.Line) error {
	if line.OnlyGlobalFlags() && a.WantsScreens() {
		return leaving(home.Open(ctx, a.Runner, a.Display))
	}
	for _, flag := range line.ModeFlags.Ignored {
		a.Warnf("--%s has no effect in mode %q", flag, line.Mode.Name())
	}
	if err := line.CheckSubject(catalog.Names(a.Catalog().Presets())); err != nil {
		return err
	}
	if (c.DryRun || c.ShowPrompt) && runner.IsConversation(line.Mode) {
		return fmt.Errorf("mode %q has no plan or first prompt to preview, since it starts from what you type; leave out --dry-run and --show-prompt", line.Mode.Name())
	}
	if runner.IsConversation(line.Mode) && slices.ContainsFunc(c.Files, terminal.NamesStdin) {
		return fmt.Errorf("mode %q reads what you type from stdin, so --files cannot; give it a file, or --files <(command)", line.Mode.Name())
	}
	if _, err := c.Live.Print.forRun(a, line.Mode); err != nil {
		return err
	}
	if word := line.StrayWord(); word != "" {
		a.Warnf("%q is no mode or preset here, so it is part of the subject; `palabre modes` lists them", word)
	}
	cfg, err := a.ConfigFor(ctx, line.Mode)
	if err != nil {
		return err
	}
	req, err := c.request(ctx, a, line, cfg)
	if err != nil {
		return err
	}
	run, err := a.prepare(ctx, cfg, req, c.DryRun || c.ShowPrompt)
	if err != nil {
		return runner.AddHints(err, func(missing *engine.MissingError) string { return cmdline.Hint(req.Mode, missing) })
	}
	if line.StdinReaders() == nil && !run.Plan.Waits() {
		a.UnreadInput = "stdin holds data that this run does not read; give it with " + line.StdinHint()
	}
	return a.start(ctx, run, c.ShowPrompt, c.DryRun, c.Live)
}

// prepare has no contact with the agents for a preview.
func (a *app) prepare(ctx context.Context, cfg *config.Config, req runner.Request, preview bool) (*runner.Run, error) {
	if preview {
		return a.Plan(ctx, cfg, req)
	}
	return a.Prepare(ctx, cfg, req)
}

// start previews a new run, or executes it.
func (a *app) start(ctx context.Context, run *runner.Run, showPrompt, dryRun bool, live liveFlags) error {
	switch {
	case showPrompt:
		return a.Display.FirstPrompt(ctx, a.Runner, run)
	case dryRun:
		return a.Display.DryRun(a.Runner, run)
	}
	return a.watch(ctx, run, live)
}

func (c *runCmd) request(ctx context.Context, a *app, line *cmdline.Line, cfg *config.Config) (req runner.Request, err error) {
	req = runner.Request{
		Mode: line.Mode, Preset: line.Preset, Inputs: line.ModeFlags.Inputs, Seats: line.ModeFlags.Seats,
		Files: c.Files, Context: c.Context, Stdin: a.In, Checkpoint: c.Checkpoint, Calls: c.Live.Calls.calls(),
	}
	subject := cmp.Or(c.Subject, strings.Join(c.Words, " "))
	if c.Subject == "-" {
		if subject, err = a.ReadText(ctx, "-"); err != nil {
			return req, err
		}
		subject = strings.TrimSpace(subject)
	}
	if c.From != "" {
		earlier, err := a.Read(ctx, c.From)
		if err != nil {
			return req, err
		}
		req.From, a.Language = &earlier, cmp.Or(a.Language, earlier.Plan.Setup().Session.Language)
		if cmdline.TakesSubject(req.Mode) {
			subject = cmp.Or(subject, earlier.Topic)
		}
	}
	if subject != "" {
		if !cmdline.TakesSubject(req.Mode) {
			return req, cmdline.SubjectError(req.Mode, subject)
		}
		req.Inputs[engine.Subject] = subject
	}
	if req.Budget, err = c.Budget.budget(); err != nil {
		return req, err
	}
	if err := runner.ParseSeats(c.Seat, cfg, req.Seats); err != nil {
		return req, err
	}
	return req, parseInputs(c.Input, req)
}

// parseInputs adds the values of --input to the request.
func parseInputs(values []string, req runner.Request) (err error) {
	inputs := req.Mode.Inputs()
	for _, given := range values {
		name, typed, ok := strings.Cut(given, "=")
		if !ok {
			return fmt.Errorf("--input takes NAME=VALUE, not %q", given)
		}
		req.Inputs[name] = typed // the plan reports a name that the mode lacks
		if at := slices.IndexFunc(inputs, func(in engine.Input) bool { return in.Name == name }); at >= 0 {
			req.Inputs[name], err = inputs[at].Parse(typed)
			if err != nil && inputs[at].FromFile && inputs[at].Flags != nil {
				err = fmt.Errorf("%w; --input takes the value itself; to read a file, use --%s", err, inputs[at].Flags[0])
			}
			if err != nil {
				return fmt.Errorf("--input %s: %w", name, err)
			}
		}
	}
	return nil
}
