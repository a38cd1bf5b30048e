package spec

import (
	"maps"
	"sync"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
)

// preludes holds, by its text, a function that parses a prelude once: the bundled one, and those of older journals.
var preludes sync.Map

// Prelude returns the prelude of the files, or nil when it has errors. It is safe for concurrent use.
func Prelude(files Files) *eval.Library {
	parse, _ := preludes.LoadOrStore(files.Prelude().Text, sync.OnceValue(func() *eval.Library {
		l := &Loader{Files: files, Report: &source.Report{}}
		if library := l.parsePrelude(); l.Report.Errors() == 0 {
			return library
		}
		return nil
	}))
	return parse.(func() *eval.Library)()
}

func (l *Loader) prelude() *eval.Library {
	if library := Prelude(l.Files); library != nil {
		return library
	}
	return l.parsePrelude() // again, to report its errors
}

func (l *Loader) parsePrelude() *eval.Library {
	file := l.Files.Prelude()
	p := &parser{Report: l.Report, loader: l, file: file}
	library := p.library(source.Parse(file, l.Report), &eval.Library{})
	addBuiltinNames(library.Defs)
	addBuiltinNames(library.Parts)
	addBuiltinNames(library.Messages)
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
