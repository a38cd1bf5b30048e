package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"strconv"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"palabre/engine/text"
)

type grammar struct {
	Flags       globalFlags         `embed:""`
	Runs        runCommands         `embed:"" group:"Run"`
	Screens     screenCommands      `embed:"" group:"Run"`
	Relay       relayCommands       `embed:"" group:"Existing conversations"`
	Authoring   authoringCommands   `embed:"" group:"Write modes"`
	Modes       modeCommands        `embed:"" group:"Write modes"`
	Setup       setupCommands       `embed:"" group:"Set up and look around"`
	Integration integrationCommands `embed:"" group:"For other programs"`
	Version     versionCmd          `cmd:"" help:"Print the version."`
}

const description = `Run debates, questions, reviews and your own workflows on the AI agents you already have.

  palabre codex-claude "Should we add a cache?"
  palabre ask "Which queue should we use?" --agents codex claude
  palabre <mode> "subject"    "palabre modes" lists them; each has its own --help`

// Main runs one command and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	cancelling := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		cancelling = append(cancelling, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), cancelling...)
	defer stop()
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, now: time.Now, flags: &globalFlags{}}
	err := a.dispatch(ctx, args)
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if err == nil {
		return 0
	}
	fmt.Fprintln(stderr, "Error:", text.Clean(err.Error()))
	if ctx.Err() != nil {
		return 130
	}
	return 1
}

func (a *app) dispatch(ctx context.Context, args []string) (err error) {
	line := commandLine(args).withShortFlags()
	if line.has("-v", "--version") {
		return versionCmd{}.Run(a)
	}
	if a.dir, err = os.Getwd(); err != nil {
		return fmt.Errorf("the current folder cannot be read: %w", err)
	}
	a.home, _ = os.UserHomeDir() // without a home there is no global config, and nothing is trusted
	a.depth, _ = strconv.Atoi(os.Getenv(depthVariable))
	if err := os.Setenv(depthVariable, strconv.Itoa(a.depth+1)); err != nil {
		return err
	}

	var g grammar
	a.flags = &g.Flags
	parser, err := a.newParser(ctx, &g, kong.Description(description))
	if err != nil {
		return err
	}
	word, rest := a.splitCommand(line, parser.Model)
	if word == "help" {
		word, rest = a.splitCommand(rest, parser.Model)
		rest = append(commandLine{"--help"}, rest...)
	}
	if word == "" && rest.has("-h", "--help") && !a.namesRun(rest, parser.Model) || len(args) == 0 && !a.interactive() {
		return a.parseAndRun(parser, commandLine{"--help"})
	}
	command := findCommand(parser.Model, word)
	if command == nil || command.Tag.Has(startsMode) {
		return a.reportEarlyFailure(rest, a.runMode(ctx, word, rest, parser.Model))
	}
	err = a.parseAndRun(parser, append(commandLine{word}, rest...))
	if command.Tag.Has(streamsEvents) {
		err = a.reportEarlyFailure(rest, err)
	}
	return err
}

func (a *app) newParser(ctx context.Context, grammar any, options ...kong.Option) (*kong.Kong, error) {
	return kong.New(grammar, append([]kong.Option{
		kong.Name("palabre"), kong.Writers(a.stdout, a.stderr), kong.Bind(a), kong.BindTo(ctx, (*context.Context)(nil)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}),
		// kong would end the process after printing help.
		kong.Help(func(options kong.HelpOptions, parsed *kong.Context) error {
			return cmp.Or(kong.DefaultHelpPrinter(options, parsed), error(exitCode(0)))
		}),
	}, options...)...)
}

func (a *app) parseAndRun(parser *kong.Kong, line commandLine) error {
	parsed, err := a.parse(parser, line)
	if err != nil {
		return err
	}
	return parsed.Run()
}

func (a *app) parse(parser *kong.Kong, line commandLine) (*kong.Context, error) {
	parsed, err := parser.Parse(line)
	if err != nil {
		return nil, err
	}
	for _, step := range parsed.Path {
		if step.Flag != nil && step.Flag.Target.Kind() == reflect.String && parsed.FlagValue(step.Flag) == "" {
			return nil, fmt.Errorf("--%s is empty; give it a value or leave it out", step.Flag.Name)
		}
	}
	return parsed, a.flags.check()
}
