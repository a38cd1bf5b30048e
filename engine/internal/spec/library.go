package spec

import (
	"maps"
	"sync"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
)

// preludes holds each parsed prelude by its text: the bundled one, and those of older journals.
var preludes sync.Map

func (l *Loader) prelude() *eval.Library {
	file := l.Files.Prelude()
	if library, ok := preludes.Load(file.Text); ok {
		return library.(*eval.Library)
	}
	p := &parser{Report: l.Report, loader: l, file: file}
	before := l.Report.Errors()
	library := p.library(source.Parse(file, l.Report), &eval.Library{})
	addBuiltinNames(library.Defs)
	addBuiltinNames(library.Parts)
	addBuiltinNames(library.Messages)
	if l.Report.Errors() == before {
		preludes.Store(file.Text, library)
	}
	return library
}

// BuiltinPrefix before a name means palabre's own, whatever a user has given that name to.
const BuiltinPrefix = "builtin:"

// addBuiltinNames gives each entry a second name, which no mode can declare. The prelude uses it for
// the entries that were added after the first release, since a mode may have its own under the plain name.
func addBuiltinNames[T any](entries map[string]T) {
	for name, entry := range maps.Clone(entries) {
		entries[BuiltinPrefix+name] = entry
	}
}

// library reads defs, parts and messages, which replace those of base.
func (p *parser) library(root *source.Node, base *eval.Library) *eval.Library {
	library := &eval.Library{
		Defs: map[string]*eval.Expr{}, Parts: map[string]*eval.Template{}, Messages: map[string]map[string]*eval.Template{},
	}
	maps.Copy(library.Defs, base.Defs)
	maps.Copy(library.Parts, base.Parts)
	maps.Copy(library.Messages, base.Messages)
	for _, entry := range p.Entries(root.Get("defs"), "defs") {
		library.Defs[p.identifier(entry.Key, "def").Name] = p.expr(entry.Value)
	}
	for _, entry := range p.Entries(root.Get("parts"), "parts") {
		library.Parts[p.identifier(entry.Key, "part").Name] = p.template(entry.Value, "a part")
	}
	for _, entry := range p.Entries(root.Get("messages"), "messages") {
		library.Messages[p.identifier(entry.Key, "message").Name] = p.message(entry.Value)
	}
	return library
}

// message reads text by language; plain text is English.
func (p *parser) message(n *source.Node) map[string]*eval.Template {
	const what = "a message"
	if n.Kind != source.Map {
		return map[string]*eval.Template{"en": p.template(n, what)}
	}
	p.Required(n, what, "en")
	translations := map[string]*eval.Template{}
	for _, entry := range p.Entries(n, what) {
		translations[entry.Key.Text] = p.template(entry.Value, what)
	}
	return translations
}
