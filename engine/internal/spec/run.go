package spec

import (
	"strconv"
	"strings"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
)

// A Run starts a program, without a shell.
type Run struct {
	Args       []Argument
	Stdin, Cwd *eval.Template
	Env        []Variable
	// Idempotent says that the program is safe to run again.
	Idempotent bool
	// Fresh runs it in a copy that is rebuilt from the last commit, and drops what it changes.
	Fresh bool
}

// An Argument is one word of a command or, when Spread is set, one word for each item of that list.
type Argument struct {
	Template *eval.Template
	Spread   *eval.Expr
}

// A Variable belongs to a program's environment.
type Variable struct {
	Name  string
	Value *eval.Template
}

// Templates lists all that is rendered for the program. Some may be nil.
func (r *Run) Templates() []*eval.Template {
	var all []*eval.Template
	for _, arg := range r.Args {
		all = append(all, arg.Template)
	}
	for _, variable := range r.Env {
		all = append(all, variable.Value)
	}
	return append(all, r.Stdin, r.Cwd)
}

func (p *parser) run(n *source.Node) *Run {
	run := &Run{
		Stdin:      p.template(n.Get("stdin"), "stdin"),
		Cwd:        eval.ParseTemplate(n.Get("cwd"), "cwd", p.Report),
		Env:        p.environment(n.Get("env")),
		Idempotent: p.Bool(n.Get("idempotent"), "idempotent", false),
		Fresh:      p.Bool(n.Get("fresh"), "fresh", false),
	}
	run.Args = p.commandLine(n.Get("run"), "run")
	return run
}

// commandLine reads a program and its arguments.
func (p *parser) commandLine(n *source.Node, key string) (args []Argument) {
	if len(n.Items) == 0 && !n.Broken {
		p.Errorf(n.Pos, source.RuleBadValue, "%s takes a list of arguments and uses no shell; write %s", key, asArguments(n.Text))
	}
	for _, arg := range n.Items {
		if program, _, spaced := strings.Cut(arg.Text, " "); len(n.Items) == 1 && spaced && !strings.ContainsAny(program, `/\{`) {
			p.Errorf(arg.Pos, source.RuleBadValue, "no shell splits this into arguments; write %s", asArguments(arg.Text))
		}
		args = append(args, p.argument(arg, "an argument"))
	}
	return args
}

func (p *parser) argument(n *source.Node, what string) Argument {
	if list := n.Get("spread"); list != nil && p.Fields(n, "a spread argument", "spread") {
		return Argument{Spread: p.expr(list)}
	}
	return Argument{Template: p.programText(n, what)}
}

func (p *parser) environment(n *source.Node) (variables []Variable) {
	for _, entry := range p.Entries(n, "env") {
		name := entry.Key.Text
		if (name == "" || strings.ContainsAny(name, "= \x00")) && !entry.Key.Broken {
			p.Errorf(entry.Key.Pos, source.RuleBadValue, "%q cannot be the name of a variable; write `NAME: value`", name)
		}
		if entry.Value.IsNull() && entry.Value.Text == "" {
			p.Errorf(entry.Key.Pos, source.RuleBadValue, `%s has no value; for an empty one, write ""`, name)
			continue
		}
		variables = append(variables, Variable{name, p.programText(entry.Value, "the value of "+name)})
	}
	return variables
}

// programText reads a template in which ~ and null are words like any other.
func (p *parser) programText(n *source.Node, what string) *eval.Template {
	if n.IsNull() && n.Text != "" {
		n.Value = n.Text
	}
	return eval.ParseTemplate(n, what, p.Report)
}

func asArguments(line string) string {
	words := strings.Fields(line)
	if len(words) == 0 || strings.Contains(line, "{{") {
		return `for instance ["go", "test", "{{ inputs.package }}"]`
	}
	if strings.ContainsAny(line, "|&;<>$*\"'") {
		words = []string{"sh", "-c", line}
	}
	for i, word := range words {
		words[i] = strconv.Quote(word)
	}
	return "[" + strings.Join(words, ", ") + "]"
}
