package spec

import (
	"fmt"

	"palabre/engine/internal/source"
	"palabre/engine/internal/types"
)

// Subject is the input that takes the positional words.
const Subject = "subject"

// A Field is a named value with a schema: an input, a variable, or a field of a command.
type Field struct {
	Ref
	Schema      *Schema
	Description string
	Default     any
	HasDefault  bool
}

// An Input is a Field that the command line and the config can fill.
type Input struct {
	Field
	// Flags is empty for the subject, whose flags belong to the command line.
	Flags  []string
	Config []string
	// FromFile makes the flag take a path, and the input hold that file's text or, for another type, its data.
	FromFile bool
	// Verbatim keeps the CRs and NULs of that text, and guesses no encoding for it.
	Verbatim bool
}

func (p *parser) field(entry source.Pair, what string, extraKeys ...string) Field {
	f := Field{Ref: p.identifier(entry.Key, what), Schema: p.schema(entry.Value, extraKeys...)}
	if description := f.Schema.Node.Get("description"); description != nil {
		f.Description = description.Text
	}
	if n := f.Schema.Node.Get("default"); n != nil {
		f.Default, f.HasDefault = n.JSON(), true
		f.Schema.Report(n, p.Report, source.RuleBadDefault, fmt.Sprintf("the default of %s %q does not fit its schema", what, f.Name))
	}
	return f
}

func (p *parser) variable(entry source.Pair) *Field {
	before := p.Errors()
	f := p.field(entry, "variable")
	if !f.HasDefault && p.Errors() == before && !entry.Value.Broken {
		p.Errorf(f.Pos, source.RuleMissingKey, "variable %q needs a default, which is its first value", f.Name)
	}
	return &f
}

func (p *parser) input(entry source.Pair, flags flagOwners) *Input {
	n := entry.Value
	in := &Input{
		Field:    p.field(entry, "input", inputKeys...),
		Config:   p.Strings(n.Get("config"), "config"),
		FromFile: p.Bool(n.Get("fromFile"), "fromFile", false),
		Verbatim: p.Bool(n.Get("verbatim"), "verbatim", false),
	}
	if in.Verbatim && (!in.FromFile || !in.Schema.Type.Is(types.String)) {
		p.Errorf(n.Get("verbatim").Pos, source.RuleMisplacedKey, "verbatim says how a file's text is read, so input %q needs `fromFile: true` and the type string", in.Name)
	}
	if in.Name == Subject && !in.Schema.Type.Is(types.String) {
		p.Errorf(in.Pos, source.RuleBadSchema, "input %q takes text, so its type must be string", in.Name)
	}
	owner := fmt.Sprintf("input %q", in.Name)
	claim := func(flag string, pos source.Pos) {
		in.Flags = append(in.Flags, flag)
		p.claim(flags, flag, owner, pos)
	}
	for _, flag := range p.List(n.Get("flags")) {
		claim(p.word(flag, "a flag"), flag.Pos)
	}
	if in.Flags == nil && in.Name != Subject {
		claim(kebab(in.Name), in.Pos)
	}
	if in.Flags != nil && in.Schema.Type.Kind == types.Bool {
		p.claim(flags, "no-"+in.Flags[0], owner, in.Pos)
	}
	return in
}
