package mcp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"palabre/cmd/internal/project"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/terminal"
	"palabre/cmd/internal/trust"
	"palabre/engine"
)

// run makes the run that a call asks for. Its error is for a run that did not start.
// The mode and the config are read again, so that fixing or approving one needs no restart.
func (s Server) run(ctx context.Context, call toolCall, console *console) (result, error) {
	choice, err := s.Runner.Choose(call.Tool, call.Preset)
	if err != nil {
		return result{}, err
	}
	if choice.Warnings != nil {
		fmt.Fprintln(s.Log, project.WarningSummary(choice.Mode, choice.Warnings))
	}
	req := runner.Request{Mode: choice.Mode, Preset: choice.Preset, Inputs: call.Inputs, Seats: call.Seats, Budget: call.Budget}
	if err := s.readFiles(ctx, &req, call); err != nil {
		return result{}, err
	}
	cfg, err := s.Runner.ConfigFor(ctx, req.Mode)
	if err != nil {
		return result{}, err
	}
	run, err := s.Runner.Prepare(ctx, cfg, req)
	if err != nil {
		return result{}, runner.AddHints(err, argumentHint)
	}
	report, err := s.Runner.Execute(ctx, run, console)
	if err != nil {
		return result{}, err
	}
	return resultOf(report, run.Stored, console), nil
}

func argumentHint(missing *engine.MissingError) string {
	if missing.Seat != "" {
		return `fill it under the argument "seats", or with a preset`
	}
	return "give it as an argument"
}

// explainUntrusted tells a model that only the user can approve a file, and how.
func (s Server) explainUntrusted(err error, call toolCall) error {
	untrusted, ok := errors.AsType[*trust.UntrustedError](err)
	if !ok {
		return err
	}
	// This command needs the same files as the call, and calls nobody.
	command := "palabre " + call.Tool
	if call.Preset != "" {
		command += " --preset " + call.Preset
	}
	if call.Inputs[engine.Subject] != nil {
		command += " --subject test"
	}
	if s.Runner.ConfigPath != "" {
		command += fmt.Sprintf(" --config %q", s.Runner.ConfigPath)
	}
	return fmt.Errorf("%s. Trusting it is the user's decision: ask them to read it, then to run in %s: %s --dry-run --trust-config",
		untrusted.Reason(), s.Runner.Dir, command)
}

// readFiles puts the call's files in the request, but none from outside the project.
func (s Server) readFiles(ctx context.Context, req *runner.Request, call toolCall) error {
	var problems []error
	confine := func(paths ...string) (inside []string) {
		for _, path := range paths {
			if absolute, ok := s.inProject(path); ok {
				inside = append(inside, absolute)
			} else {
				problems = append(problems, fmt.Errorf("%s is outside the project, %s, so it is not sent; quote what the agents need of it in the subject", path, s.Runner.Dir))
			}
		}
		return inside
	}
	req.Files, req.Context = confine(call.Files...), confine(call.Context...)
	for _, in := range req.Mode.Inputs() {
		if given, ok := call.InputFiles[in.Name]; ok {
			for _, path := range confine(given) {
				content, err := terminal.Terminal{}.ReadFile(ctx, path)
				if err == nil {
					req.Inputs[in.Name], err = in.ParseFile(given, content)
				}
				if err != nil {
					problems = append(problems, fmt.Errorf("input %s: %w", in.Name, err))
				}
			}
		}
	}
	return errors.Join(problems...)
}

// inProject follows links. A model chooses these paths, and must not use palabre to read files that its own client forbids.
// Use the returned path, which is the one checked: in the given one, link/.. could lead elsewhere.
func (s Server) inProject(path string) (absolute string, ok bool) {
	absolute = filepath.Clean(path)
	if !filepath.IsAbs(path) {
		absolute = filepath.Join(s.Runner.Dir, path)
	}
	target, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		// Reading a missing file will say what is wrong. One that is there lies behind a junction of Windows, which EvalSymlinks does not follow.
		_, missing := os.Stat(absolute)
		return absolute, missing != nil || reachedWithin(s.Runner.Dir, absolute)
	}
	root, _ := filepath.EvalSymlinks(s.Runner.Dir)
	return absolute, reachedWithin(root, target)
}

// reachedWithin reports whether the way from dir to path stays inside dir.
func reachedWithin(dir, path string) bool {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false
	}
	defer root.Close()
	inside, err := filepath.Rel(dir, path)
	if err == nil {
		_, err = root.Stat(inside)
	}
	return err == nil
}
