// Package spec turns mode and preset files into trees whose every part knows where it was written.
// It reports what is wrong with their structure; package check reports what is wrong with their meaning.
package spec

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/types"
)

// Version is the version of the mode and preset formats.
const Version = 1

// A Mode is a parsed mode file, or a private mode of one.
type Mode struct {
	File              *source.File
	Name, Description string
	// Owner is the file's own mode when this one is private, and Pos the place of its name. Private lists those of an owner.
	Owner   *Mode
	Pos     source.Pos
	Private []*Mode

	// Parents are the files that this one extends, the nearest first. Merged is then what they say together.
	Parents []Parent
	Merged  *source.Node

	// Roles holds the instruction of each role that the file declares.
	Roles  map[string]string
	Inputs []*Input
	Seats  []*Seat
	Vars   []*Field
	// Library holds the mode's own defs, parts and messages over those of the prelude.
	Library, Prelude *eval.Library
	Budget           Budget
	Checkpoint       bool
	// Workspace is nil unless the file declares one.
	Workspace *Workspace
	Topic     *eval.Expr
	// StartEvent is nil when the mode does not describe its start event.
	StartEvent *Event
	Export     *eval.Template
	Formats    []*Format
	View       []Assignment
	Start      Ref
	Phases     []*Phase

	// Unread lists the sections, such as "inputs", that have been reported as unreadable.
	Unread []string

	phases map[string]*Phase
}

// A Ref is a name as written in a file.
type Ref struct {
	Name string
	Pos  source.Pos
}

// An Assignment gives a name the value of an expression.
type Assignment struct {
	Ref
	Value *eval.Expr
}

// Phase returns the phase of that name, or nil.
func (m *Mode) Phase(name string) *Phase { return m.phases[name] }

// Input returns the input of that name, or nil.
func (m *Mode) Input(name string) *Input { return find(m.Inputs, name) }

// Seat returns the seat of that name, or nil.
func (m *Mode) Seat(name string) *Seat { return find(m.Seats, name) }

// Var returns the variable of that name, or nil.
func (m *Mode) Var(name string) *Field { return find(m.Vars, name) }

func (r Ref) name() string { return r.Name }

type named interface{ name() string }

func find[T named](all []T, name string) (found T) {
	if i := slices.IndexFunc(all, func(t T) bool { return t.name() == name }); i >= 0 {
		found = all[i]
	}
	return found
}

// Names lists the names of inputs, seats, phases and the like.
func Names[T named](all []T) []string {
	names := make([]string, len(all))
	for i, t := range all {
		names[i] = t.name()
	}
	return names
}

// A Budget bounds a run. Zero is no bound.
type Budget struct {
	Calls, Tokens int
	Duration      time.Duration
	Cost          float64
}

// Or returns b, with the bounds of other where b has none.
func (b Budget) Or(other Budget) Budget {
	return Budget{
		Calls: cmp.Or(b.Calls, other.Calls), Tokens: cmp.Or(b.Tokens, other.Tokens),
		Duration: cmp.Or(b.Duration, other.Duration), Cost: cmp.Or(b.Cost, other.Cost),
	}
}

func (p *parser) mode(root *source.Node) *Mode {
	const what = "a mode"
	if root.Get("mode") != nil && root.Get("phases") == nil && root.Get("start") == nil {
		p.Errorf(root.Pos, source.RuleFile, "this file names a mode and has no phases, so it is no mode; a preset goes in presets/, and a test file is called <mode>.test.yaml")
		return nil
	}
	if root.Get("variants") != nil && root.Get("phases") == nil {
		p.Errorf(root.Pos, source.RuleFile, "this file has variants, so it is no mode; run it with `palabre eval`")
		return nil
	}
	if !p.topKeys(root) {
		return nil
	}
	name := p.runnableName(p.Required(root, what, "name"))
	root = p.withParents(root)
	if root == nil {
		return nil
	}
	m := &Mode{
		File:       p.file,
		Name:       name,
		Parents:    p.parents,
		Roles:      p.declareRoles(root.Get("roles")),
		Formats:    p.formats(root.Get("formats")),
		Prelude:    p.loader.prelude(),
		Budget:     p.budget(root.Get("budget")),
		Checkpoint: p.Bool(root.Get("checkpoint"), "checkpoint", true),
		Workspace:  p.workspace(root.Get("workspace")),
		Topic:      p.expr(root.Get("topic")),
		Export:     p.template(root.Get("export"), "export"),
		View:       p.assignments(root.Get("view"), "view"),
	}
	if m.Parents != nil {
		m.Merged = root
	}
	m.Library = p.library(root, m.Prelude)
	if events := root.Get("events"); p.Fields(events, "events", "start") && events.Get("start") != nil {
		m.StartEvent = &Event{Ref: Ref{"start", events.Pos}, Fields: p.assignments(events.Get("start"), "start")}
	}
	p.declarePrivateModes(m, root)
	p.body(m, root, what, flagOwners{})
	m.Private = p.readPrivateModes()
	return m
}

// topKeys reports whether the top of a mode file can be read.
func (p *parser) topKeys(root *source.Node) bool {
	root.DropAnchors()
	return p.versionAndFields(root, "a mode", modeKeys)
}

// versionAndFields reads the version first, since a newer one has keys that this one does not know. A missing one may only be misspelt.
func (p *parser) versionAndFields(root *source.Node, what string, keys []string) bool {
	if root.Get("version") == nil {
		return p.Fields(root, what, keys...) && p.version(root, what)
	}
	return p.version(root, what) && p.Fields(root, what, keys...)
}

// body reads what a private mode has too. That has no command line, so its flags are nil.
func (p *parser) body(m *Mode, root *source.Node, what string, flags flagOwners) {
	m.Description = p.description(root)
	m.Library.FieldOrders = sync.OnceValue(m.fieldOrders)
	m.Start = p.ref(p.Required(root, what, "start"), "start")
	for _, entry := range p.section(m, root, "inputs") {
		m.Inputs = append(m.Inputs, p.input(entry, flags))
	}
	for _, entry := range p.section(m, root, "seats") {
		m.Seats = append(m.Seats, p.seat(entry, m, flags))
	}
	for _, entry := range p.section(m, root, "vars") {
		m.Vars = append(m.Vars, p.variable(entry))
	}
	p.phases(m, root, what)
}

// maxEntries bounds the inputs, seats, variables, phases and private modes of a mode, each.
const maxEntries = 1000

func (p *parser) section(m *Mode, root *source.Node, name string) []source.Pair {
	n := root.Get(name)
	entries := p.Entries(n, name)
	if len(entries) > maxEntries {
		p.Errorf(entries[maxEntries].Key.Pos, source.RuleTooLarge, "a mode can have %d %s; move some to a mode that this one calls", maxEntries, name)
		entries = nil
	}
	if n != nil && entries == nil && !n.IsNull() && (n.Kind != source.Map || n.Broken || n.Pairs != nil) {
		m.Unread = append(m.Unread, name)
	}
	return entries
}

func (p *parser) phases(m *Mode, root *source.Node, what string) {
	m.phases = map[string]*Phase{}
	n := p.Required(root, what, "phases")
	for _, entry := range p.section(m, root, "phases") {
		if key := entry.Key; m.Phases != nil && slices.Contains(phaseKeys, key.Text) && entry.Value.Kind != source.Map && !entry.Value.IsNull() {
			above := m.Phases[len(m.Phases)-1]
			p.Errorf(key.Pos, source.RuleMisplacedKey, "%s stands where a phase's name goes; indent it under phase %q", key.Text, above.Name)
			above.Damaged = true
			continue
		}
		phase := p.phase(entry)
		m.Phases = append(m.Phases, phase)
		m.phases[phase.Name] = phase
	}
	if n != nil && m.Phases == nil && !slices.Contains(m.Unread, "phases") {
		p.Errorf(n.Pos, source.RuleBadValue, "a mode needs at least one phase, such as `done: {end: success}`")
	}
	if m.Phases == nil {
		m.Start = Ref{}
		m.Unread = append(m.Unread, "phases")
	}
}

// version reports whether the rest of the file can be understood.
func (p *parser) version(root *source.Node, what string) bool {
	n := root.Get("version")
	if n == nil {
		p.Required(root, what, "version")
		return true
	}
	switch number, isInt := n.Value.(int); {
	case n.Broken:
	case number > Version:
		p.Errorf(n.Pos, source.RuleVersion, "this file is version %d, and this palabre reads version %d; upgrade palabre", number, Version)
		return false
	case !isInt || number < Version:
		p.Errorf(n.Pos, source.RuleVersion, "version must be the number %d, without quotes", Version)
	}
	return true
}

func (p *parser) budget(n *source.Node) (b Budget) {
	if !p.Fields(n, "budget", budgetKeys...) {
		return b
	}
	b.Calls = p.Int(n.Get("calls"), "calls", 1, math.MaxInt32, 0)
	b.Tokens = p.Int(n.Get("tokens"), "tokens", 1, math.MaxInt32, 0)
	if d := n.Get("duration"); d != nil {
		b.Duration, _ = literalDuration(d)
		if b.Duration <= 0 {
			p.Errorf(d.Pos, source.RuleBadValue, "duration must be a number of seconds or a time such as 90s or 10m")
		}
	}
	if cost := n.Get("cost"); cost != nil {
		b.Cost, _ = types.AsNumber(cost.Value)
		if b.Cost <= 0 {
			p.Errorf(cost.Pos, source.RuleBadValue, "cost must be a number of US dollars above 0, such as 0.5")
		}
	}
	return b
}

func literalDuration(n *source.Node) (time.Duration, bool) {
	if seconds, ok := types.AsNumber(n.Value); ok {
		const longest = 1e9 // seconds; more would overflow
		return time.Duration(min(max(seconds, 0), longest) * float64(time.Second)), true
	}
	d, err := time.ParseDuration(n.Text)
	return d, err == nil
}
