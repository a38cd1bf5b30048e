package spec

import (
	"fmt"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
)

// A Format is something that a run can print once it has reached an end: a template, or JSON.
type Format struct {
	Ref
	Template *eval.Template
	// JSON is nil for a template. Schema may be nil.
	JSON   *eval.Expr
	Schema *Schema
}

// Format returns the format that the mode declares under that name, or nil.
func (m *Mode) Format(name string) *Format { return find(m.Formats, name) }

func (p *parser) formats(n *source.Node) (all []*Format) {
	for _, entry := range p.Entries(n, "formats") {
		format := &Format{Ref: Ref{p.word(entry.Key, "a format's name"), entry.Key.Pos}}
		value, what := entry.Value, fmt.Sprintf("format %q", format.Name)
		switch {
		case value.Kind != source.Map || value.Get("file") != nil:
			format.Template = p.template(value, what)
		case p.Fields(value, what, jsonFormatKeys...):
			format.JSON, format.Schema = p.expr(p.Required(value, what, "json")), p.schema(value.Get("schema"))
		}
		all = append(all, format)
	}
	return all
}
