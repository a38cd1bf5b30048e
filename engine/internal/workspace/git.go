package workspace

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"palabre/engine/internal/fault"
	"palabre/engine/internal/proc"
)

// A git is the program, aimed at one repository.
type git struct {
	dir          string
	options, env []string
	// private leaves the user's GIT_ variables out.
	private bool
}

// quiet keeps git from starting the user's hooks and daemons, and has it sync the objects that a journal will name.
var quiet = configOptions(
	"core.hooksPath="+os.DevNull, "core.fsmonitor=false", "core.splitIndex=false", "core.safecrlf=false", "core.quotePath=false",
	"core.fsync=loose-object,reference", "core.fsyncMethod=batch",
)

func configOptions(settings ...string) (options []string) {
	for _, setting := range settings {
		options = append(options, "-c", setting)
	}
	return options
}

func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

// A gitError is a call that has ended with a code other than 0.
type gitError struct {
	command, stderr string
	code            int
}

func (e *gitError) Error() string {
	return fmt.Sprintf("git %s failed: %s", e.command, cmp.Or(fault.LastLines(e.stderr), fmt.Sprint("exit code ", e.code)))
}

func (g git) stream(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr strings.Builder
	exit, err := proc.Run(ctx, proc.Command{
		Name: "git", Args: slices.Concat(quiet, g.options, args), Dir: g.dir, Env: g.env, Stdin: stdin, Stdout: stdout, Stderr: &stderr,
		Unset: func(name string) bool { return g.private && strings.HasPrefix(name, "GIT_") && name != "GIT_EXEC_PATH" },
	})
	if err == nil && exit.Code != 0 {
		return &gitError{args[0], stderr.String(), exit.Code}
	}
	return err
}

// feed returns what git prints for an input, without the last line break.
func (g git) feed(ctx context.Context, stdin string, args ...string) (string, error) {
	var stdout bytes.Buffer
	err := g.stream(ctx, strings.NewReader(stdin), &stdout, args...)
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

func (g git) run(ctx context.Context, args ...string) (string, error) {
	return g.feed(ctx, "", args...)
}

// list is run for a command with -z.
func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	output, err := g.run(ctx, args...)
	return splitNUL(output), err
}

func splitNUL(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// feedPaths runs a command that reads paths, unless there are none.
func (g git) feedPaths(ctx context.Context, paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := g.feed(ctx, strings.Join(paths, "\x00")+"\x00", append(args, "-z", "--stdin")...)
	return err
}
