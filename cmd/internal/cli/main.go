package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/cmdline"
	"palabre/cmd/internal/display"
	"palabre/cmd/internal/project"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/terminal"
	"palabre/cmd/internal/trust"
	"palabre/engine"
	"palabre/engine/text"
	"palabre/schemas"
)

// Main runs one command and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	cancelling := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		cancelling = append(cancelling, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), cancelling...)
	defer stop()
	a := &app{Display: display.Display{Terminal: terminal.New(stdin, stdout, stderr)}, Runner: runner.Runner{Now: time.Now}}
	err := a.dispatch(ctx, args)
	code, reported := errors.AsType[exitCode](err)
	if unwritten := a.Flush(ctx); code == 0 && (reported || err == nil) {
		err, reported = unwritten, false
	}
	if err == nil || reported {
		return int(code)
	}
	fmt.Fprintln(a.Err, "Error:", text.Clean(err.Error()))
	_ = a.Flush(ctx) // the exit code says that something failed
	if ctx.Err() != nil {
		return int(exitCancelled)
	}
	return 1
}

func (a *app) dispatch(ctx context.Context, raw []string) error {
	if len(raw) == 0 && !a.Interactive() {
		raw = []string{"--help"}
	}
	args := cmdline.Split(raw)
	if args.Has("v", "version") {
		return versionCmd{}.Run(a)
	}
	engine.Preload() // most commands load a mode
	if err := a.findProject(); err != nil {
		return err
	}
	var g grammar
	parser, err := newParser(&g, args, a.Terminal)
	if err != nil {
		return err
	}
	line := cmdline.Reader{
		Model: parser.Model, Project: a.Project, BeforeMode: prepareEventSchemas,
		ReadFile: func(path string) ([]byte, error) { return a.ReadFile(ctx, path) },
	}.Read(args)
	if line.IsStrict() {
		return a.runStrict(ctx, parser, &g, line)
	}
	if line.Warnings != nil {
		fmt.Fprintln(a.Err, project.WarningSummary(line.Mode, line.Warnings))
	}
	parsed, err := a.decode(parser, &g, line)
	if err == nil {
		err = a.run(ctx, parsed, line)
	}
	if line.Command != nil && line.Command.Tag.Has(tagEvents) {
		a.reportEarlyFailure(line, err)
	}
	return err
}

// prepareEventSchemas has another core compile what most runs send, while the mode loads.
func prepareEventSchemas() {
	schemas.Prepare("event/start", "event/turn-start", "event/thinking-start", "event/thinking-end", "event/message", "event/summary-start", "event/summary-message", "event/done")
}

func (a *app) findProject() (err error) {
	if a.Dir, err = os.Getwd(); err != nil {
		return fmt.Errorf("the current folder cannot be read: %w", err)
	}
	a.Home, _ = os.UserHomeDir() // without a home there is no global config, and nothing is trusted
	if a.Interactive() {
		a.Project.Confirm = a.Terminal.Confirm
	}
	a.Depth, _ = strconv.Atoi(os.Getenv(runner.DepthVariable))
	return os.Setenv(runner.DepthVariable, strconv.Itoa(a.Depth+1))
}

// decode has kong put the line's values in the grammar's fields. For --help, it prints the help and returns exitCode(0).
func (a *app) decode(parser *kong.Kong, g *grammar, line *cmdline.Line) (*kong.Context, error) {
	if line.Err != nil {
		return nil, line.Err
	}
	parsed, err := parser.Parse(line.ForKong())
	if err != nil {
		return nil, err
	}
	for _, flag := range line.Flags {
		if flag.Flag != nil && flag.Target.Kind() == reflect.String && slices.Contains(flag.Values, "") {
			return nil, fmt.Errorf("--%s is empty; give it a value or leave it out", flag.Name)
		}
	}
	return parsed, a.apply(g.Flags)
}

func (a *app) run(ctx context.Context, parsed *kong.Context, line *cmdline.Line) error {
	parsed.BindTo(ctx, (*context.Context)(nil))
	return parsed.Run(a, line)
}

func (a *app) runStrict(ctx context.Context, parser *kong.Kong, g *grammar, line *cmdline.Line) error {
	top := line.Command
	for top.Parent.Type == kong.CommandNode {
		top = top.Parent
	}
	command := top.Target.Interface().(strictCommand)
	if line.Given("help") {
		_, err := io.WriteString(a.Out, command.usage())
		return err
	}
	parsed, err := a.decode(parser, g, line)
	if err != nil {
		a.JSON = line.Given("json")
		return command.refuse(a, line, err)
	}
	return a.run(ctx, parsed, line)
}

// reportEarlyFailure tells a client that reads events why no run started.
func (a *app) reportEarlyFailure(line *cmdline.Line, err error) {
	// The failure may be that the flags could not be decoded.
	asked := display.Display{JSON: line.Has("json"), Renderer: line.Value("renderer")}
	if _, reported := errors.AsType[exitCode](err); err == nil || reported || !asked.WantsNDJSON() {
		return
	}
	failure := &engine.Failure{Kind: "invalid-request", Message: err.Error()}
	if known, ok := errors.AsType[*engine.Failure](err); ok {
		failure = known
	} else if _, ok := errors.AsType[*trust.UntrustedError](err); ok {
		failure.Kind = "config-untrusted"
	}
	fmt.Fprintf(a.Out, "%s\n", failure.Event().JSON)
}
