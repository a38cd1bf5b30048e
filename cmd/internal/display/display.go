// Package display shows a run to whoever started it, with the renderer that the flags and the terminal call for.
package display

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/render"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/terminal"
	"palabre/cmd/internal/tui"
	"palabre/cmd/internal/tui/pretty"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
)

// Renderers lists the values of --renderer.
var Renderers = []string{"auto", "pretty", "plain", "tui", "ndjson"}

// OwnFormats are the values of --format that are not a mode's.
var OwnFormats = []string{"json", "html", "diff"}

// Formats lists the values of --format for a mode.
func Formats(mode *engine.Mode) []string {
	names := mode.Formats()
	return append(names, slices.DeleteFunc(slices.Clone(OwnFormats), func(own string) bool { return slices.Contains(names, own) })...)
}

// A Display is a terminal with the flags that say how runs are shown on it.
type Display struct {
	terminal.Terminal
	Renderer         string
	JSON, TUI, Plain bool
	// Trace prints each phase and guard on stderr.
	Trace bool
	// ToStderr keeps stdout for what the caller prints once the run has ended.
	ToStderr bool
	// UnreadInput, unless it is empty, is the warning to give once stdin is seen to hold data.
	UnreadInput string
}

// WantsNDJSON follows --renderer over --json, so that even `--renderer auto` cancels it.
func (d Display) WantsNDJSON() bool { return d.Renderer == "ndjson" || d.Renderer == "" && d.JSON }

// HasKeyboard reports whether a screen can be drawn and answered.
func (d Display) HasKeyboard() bool { return d.CanDraw() && tui.NewScreen(d.In, d.Out, "").In != nil }

// WantsScreens reports whether a command line that says nothing about a run asks for an interactive screen.
func (d Display) WantsScreens() bool {
	return d.Renderer == "" && !d.JSON && !d.Plain && d.HasKeyboard()
}

// Watch executes a run and shows it. Ctrl+C ends the run alone. opening, unless it is empty, is the first message of a conversation.
func (d Display) Watch(ctx context.Context, r runner.Runner, run *runner.Run, opening string) (*engine.Report, error) {
	runCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	flush := func() error { return d.Flush(ctx) }
	console := &watcher{Console: d.console(run, cancel), opening: opening, flush: flush, unreadInput: d.UnreadInput, hasInput: d.HasUnreadInput}
	if d.printsLines(run) {
		redraws := terminal.Terminal{Out: d.Err}.CanDraw()
		console.countdown = &countdown{out: d.Err, redraws: redraws, french: run.French(), logged: map[string]time.Duration{}}
	}
	if d.Trace {
		console.trace = d.Err
	}
	return r.Execute(runCtx, run, console)
}

// renderer names the renderer of a run, and never gives "auto".
func (d Display) renderer(run *runner.Run) string {
	name := "tui"
	switch {
	case d.WantsNDJSON():
		return "ndjson"
	case d.Renderer != "" && d.Renderer != "auto":
		name = d.Renderer
	case d.TUI:
	case d.Plain, run.Config.Defaults.Interface == "terminal", !d.CanDraw():
		return "plain"
	}
	// Lines of --trace would land in the middle of the moving part.
	if name == "tui" && (!d.CanDraw() || d.Trace && terminal.IsTTY(d.Err)) {
		return "pretty"
	}
	return name
}

// printsLines reports whether a run is shown as lines of text for a person, and not as JSON or a screen.
func (d Display) printsLines(run *runner.Run) bool {
	renderer := d.renderer(run)
	return d.ToStderr || renderer == "plain" || renderer == "pretty"
}

// console opens the run's renderer. One that takes the keyboard calls cancel on Ctrl+C.
func (d Display) console(run *runner.Run, cancel context.CancelFunc) render.Console {
	if d.printsLines(run) {
		d.Terminal = d.WithoutWorkflowCommands()
	}
	output, lines := render.Output{W: d.Out}, render.NewLines(d.In)
	language := config.Language(run.Plan.Setup().Session.Language).Interface()
	if d.ToStderr {
		return d.stderrConsole(run, lines)
	}
	switch d.renderer(run) {
	case "ndjson":
		run.EveryWarning = true
		return &render.NDJSON{Output: output, Lines: lines}
	case "pretty":
		return pretty.NewConsole(d.Out, theme.New(d.Out, language), lines)
	case "tui":
		return tui.NewScreen(d.In, d.Out, language).Watch(tui.Run{
			Graph: run.Plan.Mode().Graph(), Agents: run.Config.AgentNames(), Stored: run.Stored, Cancel: cancel, Lines: lines,
		})
	}
	run.Stream = run.Stream || terminal.IsTTY(d.Out)
	return &render.Plain{Output: output, Lines: lines, Stderr: d.Err, French: run.French(), Replies: run.Plan.Limits().Replies}
}

// stderrConsole shows the replies only where a person must answer them.
func (d Display) stderrConsole(run *runner.Run, lines *render.Lines) render.Console {
	plain := render.Plain{Output: render.Output{W: d.Err}, Lines: lines, Stderr: d.Err, French: run.French(), Replies: run.Plan.Limits().Replies}
	if run.Plan.Waits() {
		return &plain
	}
	return render.NewProgress(plain)
}

// A watcher adds to a renderer what all of them need.
type watcher struct {
	render.Console
	// opening answers the first gate. It was typed before the run began.
	opening string
	// trace is nil without --trace.
	trace io.Writer
	flush func() error
	// countdown is nil where the renderer shows a wait itself.
	countdown *countdown
	// unreadInput is empty once it has been given.
	unreadInput string
	hasInput    func() bool
}

// Event looks at stdin again and again, since the command that writes to it may be slower than palabre to start.
func (w *watcher) Event(event engine.Event) {
	w.countdown.clear()
	if w.unreadInput != "" && slices.Contains([]string{"start", "thinking-end", "program-end", "done"}, event.Type) && w.hasInput() {
		w.Console.Event(engine.Warning(w.unreadInput))
		w.unreadInput = ""
	}
	w.Console.Event(event)
}

func (w *watcher) Step(step engine.Step) {
	w.Console.Step(step)
	if step.Kind == engine.LimitAwaited && w.countdown != nil {
		w.countdown.show(step)
	}
	if w.trace == nil {
		return
	}
	if line := render.Trace(step); line != "" {
		fmt.Fprintln(w.trace, line)
	}
}

func (w *watcher) Wait(ctx context.Context, gate *engine.Gate) (engine.Command, error) {
	opening := w.opening
	w.opening = ""
	if at := slices.IndexFunc(gate.Choices, func(c engine.Choice) bool { return c.Text != "" }); at >= 0 && opening != "" {
		return engine.Command{Name: gate.Choices[at].Name, Fields: map[string]any{gate.Choices[at].Text: opening}}, nil
	}
	return w.Console.Wait(ctx, gate)
}

// Close waits for a slow reader, so that output which never arrives is reported with where the replies are.
func (w *watcher) Close() error { return cmp.Or(w.Console.Close(), w.flush()) }
