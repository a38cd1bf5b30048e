package engine

import (
	"fmt"
	"strings"

	"palabre/engine/internal/bound"
	"palabre/engine/internal/eval"
	"palabre/engine/internal/proc"
	"palabre/engine/internal/spec"
)

// A PlannedProgram is a program that a run can start. What only the run will tell stands in it as the mode writes it.
type PlannedProgram struct {
	// Phase is named as in Key.
	Phase string   `json:"phase"`
	Args  []string `json:"args"`
	// Cwd is empty for the run's own folder. Env holds the names of the variables that the phase sets.
	Cwd        string   `json:"cwd,omitempty"`
	Env        []string `json:"env,omitempty"`
	Idempotent bool     `json:"idempotent"`
	// Fresh says that it runs in a rebuilt workspace.
	Fresh bool `json:"fresh,omitempty"`
	// Each is the list for whose every item the program runs, or empty.
	Each string `json:"each,omitempty"`
}

// Programs lists the run phases that the plan's inputs and seats do not rule out, those of called modes too.
func (p *Plan) Programs() (programs []PlannedProgram) {
	for _, at := range p.places() {
		if at.Run == nil {
			continue
		}
		program := PlannedProgram{Phase: at.Path, Idempotent: at.Run.Idempotent, Fresh: at.Run.Fresh, Cwd: plannedText(at, at.Run.Cwd), Each: oneLine(at.Each)}
		for _, arg := range at.Run.Args {
			switch {
			case arg.Spread == nil:
				program.Args = append(program.Args, plannedText(at, arg.Template))
			case at.Settled(arg.Spread):
				words, _ := argumentWords(arg, at.Env) // checkProgram has passed it
				program.Args = append(program.Args, words...)
			default:
				program.Args = append(program.Args, "{spread: "+oneLine(arg.Spread)+"}")
			}
		}
		for _, variable := range at.Run.Env {
			program.Env = append(program.Env, variable.Name)
		}
		programs = append(programs, program)
	}
	return programs
}

func plannedText(at bound.Place, template *eval.Template) string {
	if template == nil {
		return ""
	}
	if at.SettledTags(template.Body) {
		if rendered, err := at.Env.Render(template); err == nil {
			return rendered
		}
	}
	return template.Source
}

// checkProgram evaluates the spread lists that the inputs already decide.
func checkProgram(at bound.Place) error {
	count := 0
	for _, arg := range at.Run.Args {
		if !at.Settled(arg.Spread) {
			count++
			continue
		}
		words, err := argumentWords(arg, at.Env)
		if err != nil {
			return err
		}
		count += len(words)
	}
	if count == 0 {
		return fmt.Errorf("phase %q has no program to run, since %s is empty", at.Path, oneLine(at.Run.Args[0].Spread))
	}
	return nil
}

// findProgram fails when the program's name is known before the run, and it is not on PATH or cannot take its known arguments.
func (p *Plan) findProgram(at bound.Place) error {
	var known []string
	for _, arg := range at.Run.Args {
		if word, isConstant := constantWord(arg); isConstant {
			known = append(known, word)
		} else if arg.Spread != nil && at.Settled(arg.Spread) {
			words, _ := argumentWords(arg, at.Env) // checkProgram has passed it
			known = append(known, words...)
		}
		if len(known) == 0 {
			return nil
		}
	}
	return p.findCommand(known, at.Path)
}

func constantWord(arg spec.Argument) (word string, ok bool) {
	if arg.Spread != nil {
		return "", false
	}
	return arg.Template.Constant()
}

func (p *Plan) findCommand(args []string, phase string) error {
	name := args[0]
	// A path may name a file that an earlier phase makes.
	if name == "" || strings.ContainsAny(name, `/\`) {
		return nil
	}
	if err := (proc.Command{Name: name, Args: args[1:], Dir: p.header.Session.Dir}).Check(); err != nil {
		failure := programFailure(name, err)
		failure.Phase = phase
		return failure
	}
	return nil
}
