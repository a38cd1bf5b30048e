// Package proc runs a child program to its end, and leaves nothing of it behind.
//
// A program and all that it starts form a tree. A timeout, a cancelled context or too much
// output ends the whole tree, and so does the death of this process, however sudden.
package proc

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"palabre/engine/internal/awake"
)

// A Command is a program to run. A zero limit is no limit.
type Command struct {
	// Name is looked up on PATH, unless it is a path. A relative path starts from Dir.
	Name string
	Args []string
	Dir  string
	// Env holds NAME=value pairs to set on top of this process's environment.
	Env []string
	// Unset, when not nil, picks inherited variables to leave out.
	Unset func(name string) bool

	// Stdin is copied to the program, which need not read it. Nil is an empty input.
	Stdin io.Reader
	// Stdout and Stderr get the output as it arrives, on the goroutine that called Run.
	// Nil discards it. A write that fails ends the tree, and Run returns that error.
	Stdout, Stderr io.Writer
	// Terminal, when not nil, runs the program on a pseudo-terminal, and all of its output goes
	// to Stdout. Windows has none here, and uses pipes.
	Terminal *Size

	// MaxOutput is the most bytes of stdout and stderr together.
	MaxOutput   int64
	Timeout     time.Duration
	IdleTimeout time.Duration
}

// A Size is that of a terminal.
type Size struct{ Cols, Rows int }

// An Exit is how a program ended.
type Exit struct {
	// Code is 128 plus the signal's number when a signal killed the program, as in a shell.
	Code int
	// Signal is a name such as "SIGKILL", or empty.
	Signal string
}

// Run runs c. The error is nil when the program ended by itself, whatever its Exit. Otherwise it is
// a *StartError (nothing ran), ErrTimeout, ErrIdle, a *TooLargeError, a writer's error or ctx's cause.
func Run(ctx context.Context, c Command) (Exit, error) {
	if ctx.Err() != nil {
		return Exit{}, context.Cause(ctx)
	}
	cmd, err := c.prepare()
	if err != nil {
		return Exit{}, err
	}
	streams, err := connect(cmd, c)
	if err != nil {
		return Exit{}, startError(c.Name, err)
	}
	defer streams.close()
	tree, err := startTree(cmd, c.Terminal != nil)
	if err != nil {
		return Exit{}, startError(c.Name, err)
	}
	defer tree.release()
	streams.begin(c.Stdin)

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer awake.AfterFunc(c.Timeout, func() { stop(ErrTimeout) }).Stop()

	var waitErr error
	exited, stopped := make(chan struct{}), make(chan error, 1)
	go func() {
		waitErr = cmd.Wait()
		close(exited)
	}()
	go func() {
		select {
		case <-exited:
			stopped <- nil
		case <-ctx.Done():
			tree.end()
			stopped <- context.Cause(ctx)
		}
	}()

	held, refused := streams.pump(ctx, c, exited, stop)
	err = <-stopped
	<-exited
	if err == nil && (held || refused != nil) {
		tree.end()
		err = refused
	}
	if _, exitedBadly := errors.AsType[*exec.ExitError](waitErr); waitErr != nil && !exitedBadly {
		return Exit{}, waitErr
	}
	return exitOf(cmd.ProcessState), err
}

// Check returns the *StartError of Run, as far as that can be told without starting the program.
func (c Command) Check() error {
	_, err := c.program()
	return err
}

func (c Command) program() (Program, error) {
	program, err := Find(c.Name, c.Dir)
	if err == nil && program.Wrapper {
		err = checkScriptArgs(c.Name, program.File, c.Args)
	}
	return program, err
}

func (c Command) prepare() (*exec.Cmd, error) {
	if err := checkDir(c.Name, c.Dir); err != nil {
		return nil, err
	}
	program, err := c.program()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program.Path, slices.Concat(program.args, c.Args)...)
	cmd.Dir = c.Dir
	cmd.Env = cmd.Environ()
	if c.Unset != nil {
		cmd.Env = slices.DeleteFunc(cmd.Env, func(pair string) bool {
			name, _, _ := strings.Cut(pair, "=")
			return c.Unset(name)
		})
	}
	cmd.Env = append(cmd.Env, c.Env...)
	if program.nodePath != "" {
		cmd.Env = append(cmd.Env, "NODE_PATH="+joinPathLists(program.nodePath, c.Getenv("NODE_PATH")))
	}
	return cmd, nil
}
