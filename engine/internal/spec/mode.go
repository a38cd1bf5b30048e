// Package spec turns mode and preset files into trees whose every part knows where it was written.
// It reports what is wrong with their structure; package check reports what is wrong with their meaning.
package spec

import (
	"slices"
	"time"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
)

// Version is the version of the mode and preset formats.
const Version = 1

// A Mode is a parsed mode file.
type Mode struct {
	File              *source.File
	Name, Description string
	Inputs            []*Input
	Seats             []*Seat
	Vars              []*Field
	// Library holds the mode's own defs, parts and messages over those of the prelude.
	Library, Prelude *eval.Library
	Budget           Budget
	Checkpoint       bool
	Topic            *eval.Expr
	// StartEvent is nil when the mode does not describe its start event.
	StartEvent *Event
	Export     *eval.Template
	View       []Assignment
	Start      Ref
	Phases     []*Phase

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

var modeKeys = []string{
	"version", "name", "description", "inputs", "seats", "vars", "defs", "messages", "parts",
	"budget", "checkpoint", "topic", "events", "export", "view", "start", "phases",
}

func (p *parser) mode(root *source.Node) *Mode {
	const what = "a mode"
	if !p.version(root, what) || !p.Fields(root, what, modeKeys...) {
		return nil
	}
	m := &Mode{
		File:        p.file,
		Name:        p.runnableName(p.Required(root, what, "name")),
		Description: p.String(root.Get("description"), "description"),
		Prelude:     p.loader.prelude(),
		Budget:      p.budget(root.Get("budget")),
		Checkpoint:  p.Bool(root.Get("checkpoint"), "checkpoint", true),
		Topic:       p.expr(root.Get("topic")),
		Export:      p.template(root.Get("export"), "export"),
		View:        p.assignments(root.Get("view"), "view"),
		Start:       p.ref(p.Required(root, what, "start"), "start"),
		phases:      map[string]*Phase{},
	}
	m.Library = p.library(root, m.Prelude)
	flags := flagOwners{}
	for _, entry := range p.Entries(root.Get("inputs"), "inputs") {
		m.Inputs = append(m.Inputs, p.input(entry, flags))
	}
	for _, entry := range p.Entries(root.Get("seats"), "seats") {
		m.Seats = append(m.Seats, p.seat(entry, m, flags))
	}
	for _, entry := range p.Entries(root.Get("vars"), "vars") {
		m.Vars = append(m.Vars, p.variable(entry))
	}
	if events := root.Get("events"); p.Fields(events, "events", "start") && events.Get("start") != nil {
		m.StartEvent = &Event{Ref: Ref{"start", events.Pos}, Fields: p.assignments(events.Get("start"), "start")}
	}
	for _, entry := range p.Entries(p.Required(root, what, "phases"), "phases") {
		phase := p.phase(entry)
		m.Phases, m.phases[phase.Name] = append(m.Phases, phase), phase
	}
	return m
}

// version reports whether the rest of the file can be understood.
func (p *parser) version(root *source.Node, what string) bool {
	n := root.Get("version")
	if n == nil {
		p.Required(root, what, "version")
		return true
	}
	switch number, isInt := n.Value.(int); {
	case number > Version:
		p.Errorf(n.Pos, source.RuleVersion, "this file is version %d, and this palabre reads version %d; upgrade palabre", number, Version)
		return false
	case !isInt || number < Version:
		p.Errorf(n.Pos, source.RuleVersion, "version must be the number %d, without quotes", Version)
	}
	return true
}

func (p *parser) budget(n *source.Node) (b Budget) {
	if !p.Fields(n, "budget", "calls", "duration", "tokens", "cost") {
		return b
	}
	const huge = 1<<31 - 1
	b.Calls = p.Int(n.Get("calls"), "calls", 1, huge, 0)
	b.Tokens = p.Int(n.Get("tokens"), "tokens", 1, huge, 0)
	if d := n.Get("duration"); d != nil {
		if b.Duration, _ = literalDuration(d); b.Duration <= 0 {
			p.Errorf(d.Pos, source.RuleBadValue, "duration must be a number of seconds or a time such as 90s or 10m")
		}
	}
	if cost := n.Get("cost"); cost != nil {
		if b.Cost, _ = number(cost); b.Cost <= 0 {
			p.Errorf(cost.Pos, source.RuleBadValue, "cost must be a number of US dollars above 0, such as 0.5")
		}
	}
	return b
}

func number(n *source.Node) (float64, bool) {
	if whole, ok := n.Value.(int); ok {
		return float64(whole), true
	}
	value, ok := n.Value.(float64)
	return value, ok
}

func literalDuration(n *source.Node) (time.Duration, bool) {
	if seconds, ok := number(n); ok {
		return time.Duration(seconds * float64(time.Second)), true
	}
	d, err := time.ParseDuration(n.Text)
	return d, err == nil
}
