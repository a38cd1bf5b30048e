package check

import (
	"strings"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/types"
)

func (c *checker) checkRun(run *spec.Run, s scope) {
	c.checkArguments(run.Args, s)
	for _, variable := range run.Env {
		c.template(variable.Value, s)
	}
	c.template(run.Stdin, s)
	c.template(run.Cwd, s)
}

func (c *checker) checkArguments(args []spec.Argument, s scope) {
	for _, arg := range args {
		if arg.Spread != nil {
			c.checkSpread(arg.Spread, s)
		} else {
			c.template(arg.Template, s)
			c.checkArgument(arg.Template)
		}
	}
}

func (c *checker) checkSpread(list *eval.Expr, s scope) {
	item := c.expect(list, s, types.ListOf(types.Unknown).OrNil(), "spread").Item()
	switch {
	case !item.Is(types.String | types.Int | types.Float | types.Bool):
		c.Errorf(list.Pos(), source.RuleTypeMismatch, "spread makes an argument of each item, so it takes a list of text or numbers, and an item here is %s; "+
			"pick one field, as in map(%s, .name)", item, list.Source)
	case item.Nullable:
		c.Warnf(list.Pos(), source.RuleMaybeNil, "an item of this list may be nil, which is no argument; write filter(%s, # != nil)", list.Source)
	}
}

// checkArgument finds an argument that was meant as an expression, or for a shell.
func (c *checker) checkArgument(arg *eval.Template) {
	written, constant := arg.Constant()
	global, path, _ := strings.Cut(written, ".")
	member, _, _ := strings.Cut(path, ".")
	switch declared := c.globals[global]; {
	case !constant:
	case declared != nil && declared.Fields[member] != nil:
		c.Warnf(arg.Pos, source.RuleTemplateSyntax, `an argument is text, so the program gets these very words; write "{{ %s }}"`, written)
	case written == "|" || written == "&&" || written == "2>&1":
		c.Warnf(arg.Pos, source.RuleBadValue, "no shell reads the arguments, so the program gets %s as one of them; use two phases, or [sh, -c, ...]", written)
	}
}
