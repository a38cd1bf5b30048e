package spec

import (
	"fmt"
	"slices"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
)

// A privateMode is an entry of the file's `modes`. It is read when it is first called, which is how a cycle of calls shows.
type privateMode struct {
	Ref
	node *source.Node
	read bool
	mode *Mode
}

func (p *parser) declarePrivateModes(owner *Mode, root *source.Node) {
	p.owner = owner
	for _, entry := range p.section(owner, root, "modes") {
		p.private = append(p.private, &privateMode{Ref: Ref{p.word(entry.Key, "a mode's name"), entry.Key.Pos}, node: entry.Value})
	}
}

// readPrivateModes reads those that no call has, and lists them all in the order of the file.
func (p *parser) readPrivateModes() (all []*Mode) {
	for _, declared := range p.private {
		if m := p.privateMode(declared); m != nil {
			all = append(all, m)
		}
	}
	return all
}

func (p *parser) privateID(declared *privateMode) string { return p.file.Path + "#" + declared.Name }

// privateMode returns nil when there is nothing left to check.
func (p *parser) privateMode(declared *privateMode) *Mode {
	if declared.read {
		return declared.mode
	}
	declared.read = true
	defer p.loader.enter(p.privateID(declared))()
	n, what := declared.node, fmt.Sprintf("mode %q", declared.Name)
	n.Pairs = slices.DeleteFunc(n.Pairs, func(pair source.Pair) bool {
		misplaced := slices.Contains(modeKeys, pair.Key.Text) && !slices.Contains(privateModeKeys, pair.Key.Text)
		if misplaced {
			p.Errorf(pair.Key.Pos, source.RuleMisplacedKey, "%s belongs to the whole file, not to %s; move it to the top, or remove it", pair.Key.Text, what)
		}
		return misplaced
	})
	if !p.Fields(n, what, privateModeKeys...) {
		return nil
	}
	m := &Mode{File: declared.Pos.File, Name: declared.Name, Pos: declared.Pos, Owner: p.owner, Roles: p.owner.Roles, Prelude: p.owner.Prelude}
	// The owner's defs are about its own phases and inputs, so they are not passed on.
	m.Library = p.library(n, &eval.Library{Defs: m.Prelude.Defs, Parts: p.owner.Library.Parts, Messages: p.owner.Library.Messages})
	p.body(m, n, what, nil)
	declared.mode = m
	return m
}
