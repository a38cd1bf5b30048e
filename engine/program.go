package engine

import (
	"context"
	"errors"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/proc"
)

// A Program is what a run phase starts. Args[0] is its name; no shell reads any of them.
type Program struct {
	Key
	Args  []string
	Stdin string
	Dir   string
}

// A ProgramResult is what a program left when it ended by itself. An exit code other than 0 is a result too.
type ProgramResult struct {
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exitCode"`
}

const maxProgramOutput = 16 << 20

// Exec runs a program for real, and ends all that it started. It serves as Host.Run.
func Exec(ctx context.Context, p Program) (ProgramResult, error) {
	var stdout, stderr strings.Builder
	exit, err := proc.Run(ctx, proc.Command{
		Name: p.Args[0], Args: p.Args[1:], Dir: p.Dir, MaxOutput: maxProgramOutput,
		Stdin: strings.NewReader(p.Stdin), Stdout: &stdout, Stderr: &stderr,
	})
	result := ProgramResult{
		Stdout: strings.ToValidUTF8(stdout.String(), "\uFFFD"), Stderr: strings.ToValidUTF8(stderr.String(), "\uFFFD"), ExitCode: exit.Code,
	}
	if err != nil {
		return result, programFailure(p.Args[0], err)
	}
	return result, nil
}

func programFailure(name string, err error) *Failure {
	failure := failureOf(err)
	if start, ok := errors.AsType[*proc.StartError](err); ok {
		failure.Kind = driver.KindSpawnFailed
		if start.NotFound {
			failure.Kind = driver.KindCommandNotFound
		}
		failure.Details = driver.Details{Code: start.Code, Command: name}
		return failure
	}
	if _, ok := errors.AsType[*proc.TooLargeError](err); ok {
		failure.Kind, failure.Details = driver.KindOutputTooLarge, driver.Details{MaxOutputBytes: maxProgramOutput}
	}
	failure.Message = name + ": " + failure.Message
	return failure
}

func (f *frame) runProgram(ctx context.Context) (map[string]any, error) {
	effect, err := f.once(ctx, func() (func(*Effect), error) { return f.prepareProgram(ctx) })
	switch {
	case err != nil:
		return nil, err
	case effect.Failure != nil && effect.Failure.Kind == driver.KindCancelled && ctx.Err() == nil:
		return nil, failf(KindUncertain, "the program of phase %q was cancelled midway and is never run again: check what it did, then start a new run", f.key.Phase)
	case effect.Failure != nil:
		return nil, effect.Failure
	case effect.Program == nil:
		return nil, f.misfit()
	}
	value := map[string]any{"stdout": effect.Program.Stdout, "stderr": effect.Program.Stderr, "exitCode": effect.Program.ExitCode}
	if f.last.Output != nil {
		value["output"], _ = jsonval.Decode(effect.Output) // it passed its schema when it was stored
	}
	return value, nil
}

func (f *frame) prepareProgram(ctx context.Context) (func(*Effect), error) {
	if f.host.Run == nil {
		return nil, failf(driver.KindSpawnFailed, "this host does not run programs")
	}
	program := Program{Key: f.key, Dir: f.plan.header.Session.Dir}
	for _, template := range f.last.Run.Args {
		arg, err := f.env.Render(template)
		if err != nil {
			return nil, err
		}
		program.Args = append(program.Args, arg)
	}
	timeout, err := timeoutOf(f.last, f.env)
	if err == nil {
		program.Stdin, err = f.env.Render(f.last.Run.Stdin)
	}
	return func(effect *Effect) {
		ctx, cancel := withTimeout(ctx, timeout)
		defer cancel()
		result, err := f.host.Run(ctx, program)
		effect.Program = &result
		if err == nil && f.last.Output != nil {
			if output, problems := jsonval.Find(result.Stdout, f.last.Output.Compiled); problems != nil {
				err = failf(KindInvalidOutput, "%s exited with code %d, and its output does not fit: %v", program.Args[0], result.ExitCode, problems)
			} else {
				effect.Output, err = jsonval.Encode(output)
			}
		}
		if err != nil {
			effect.Failure = failureOf(err)
			effect.Failure.Phase = f.key.Phase
		}
	}, err
}
