package engine

import (
	"fmt"
	"strings"

	"palabre/engine/text"
)

// This file shows programs: in events, and to expressions as the global `programs`.

func programStartEvent(program Program, quiet bool) Event {
	event := mustEvent("program-start", map[string]any{
		"phase": program.Phase, "command": shownCommand(program.Args), "args": program.Args, "cwd": program.Dir,
	})
	event.Quiet = quiet
	return event
}

func programEndEvent(effect *Effect) Event {
	stdout, stderr := shownOutput(effect)
	fields := map[string]any{
		"phase": effect.Phase, "command": shownCommand(effect.Args), "exitCode": exitCodeOf(effect), "stdout": stdout, "stderr": stderr,
	}
	if effect.Failure != nil {
		fields["kind"] = effect.Failure.Kind
	}
	event := mustEvent("program-end", fields)
	event.Quiet = effect.Quiet
	return event
}

func shownOutput(effect *Effect) (stdout, stderr string) {
	if effect.Program == nil || effect.Quiet {
		return "", ""
	}
	return outputEnd(effect.Program.Stdout), outputEnd(effect.Program.Stderr)
}

// addProgram adds an attempt to the branch, and to `programs` in this frame and in its callers there.
func (f *frame) addProgram(effect *Effect) {
	effect.Quiet = f.phase.Quiet
	f.addEffect(effect)
	stdout, stderr := shownOutput(effect)
	value := map[string]any{
		"phase": effect.Phase, "command": shownCommand(effect.Args), "exitCode": exitCodeOf(effect),
		"output": strings.Trim(stdout+"\n"+stderr, "\n"), "error": "",
	}
	if effect.Failure != nil {
		value["error"] = effect.Failure.Message
	}
	value = f.withBranch(value, effect.Branch)
	for in := f; in != nil && in.branch == f.branch; in = in.caller {
		in.programs = append(in.programs, value)
	}
}

// exitCodeOf is nil for a program that did not end by itself.
func exitCodeOf(effect *Effect) any {
	if effect.Program == nil || effect.Failure != nil && effect.Failure.Kind != KindInvalidOutput {
		return nil
	}
	return effect.Program.ExitCode
}

func shownCommand(args []string) string {
	const longest = 1000
	line := text.CommandLine(args)
	if short := fmt.Sprintf("%.*s", longest, line); short != line {
		return short + "..."
	}
	return line
}

// outputEnd returns the last lines of a program's output, made safe for a terminal.
func outputEnd(output string) string {
	const mostLines, mostBytes = 20, 4000
	output = strings.TrimRight(output, "\r\n")
	output = strings.ToValidUTF8(output[max(len(output)-mostBytes, 0):], "")
	lines := strings.Split(text.Clean(output), "\n")
	return strings.Join(lines[max(len(lines)-mostLines, 0):], "\n")
}
