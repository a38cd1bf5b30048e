package modetest

import (
	"slices"
	"strings"

	"palabre/engine/internal/events"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/journal"
)

// An expectation holds the checked nodes of `expect`, so that a failure can point at them. An absent one is nil.
type expectation struct {
	path, outcome, status, exitCode, failure  *source.Node
	result, resultHas, view, refused, changed *source.Node
	events, noEvents                          []*source.Node
	prompts                                   []promptCheck
	export                                    textCheck
	formats                                   []formatCheck
}

// A textCheck lists what a text must and must not contain.
type textCheck struct{ contains, notContains []*source.Node }

// A formatCheck is about what --format would print.
type formatCheck struct {
	textCheck
	name *source.Node
}

// A promptCheck is about one call of a phase, or each of them.
type promptCheck struct {
	textCheck
	selector
	pos source.Pos
	// call counts from 1; 0 means every call.
	call  int
	agent *source.Node
}

func (p *parser) expectation(n *source.Node) expectation {
	if !p.Fields(n, "expect", strings.Fields("path outcome status exitCode failure result resultHas view changed refused events noEvents prompts export formats")...) {
		return expectation{}
	}
	e := expectation{
		path: n.Get("path"), outcome: n.Get("outcome"), status: n.Get("status"), exitCode: n.Get("exitCode"), failure: n.Get("failure"),
		result: n.Get("result"), resultHas: n.Get("resultHas"), view: n.Get("view"), refused: n.Get("refused"), changed: n.Get("changed"),
		events: p.events(n.Get("events")), noEvents: p.events(n.Get("noEvents")),
	}
	for _, step := range p.List(e.path) {
		p.phase(step)
	}
	if p.phase(e.outcome) != nil && strings.Contains(e.outcome.Text, "/") {
		p.Errorf(e.outcome.Pos, source.RuleBadTest, "the outcome is the last phase of mode %q itself; expect that of a called mode in path", p.spec.Name)
	}
	p.oneOf(e.status, "status", []string{string(journal.Completed), string(journal.Suspended), string(journal.Failed), string(journal.Cancelled)})
	p.Int(e.exitCode, "exitCode", 0, 255, 0)
	p.oneOf(e.failure, "kind of failure", failureKinds())
	p.Strings(e.changed, "a path")
	p.needsWorkspace(e.changed, "changed")
	p.Strings(e.refused, "a kind of refusal")
	if p.mode != nil {
		p.Fields(e.view, "the mode's view", spec.Names(p.spec.View)...)
	}
	for _, entry := range p.Entries(n.Get("prompts"), "prompts") {
		e.prompts = append(e.prompts, p.prompts(entry)...)
	}
	if export := n.Get("export"); p.Fields(export, "export", "contains", "notContains") {
		e.export = p.textCheck(export)
	}
	for _, entry := range p.Entries(n.Get("formats"), "formats") {
		if p.mode != nil {
			p.oneOf(entry.Key, "format", p.mode.Formats())
		}
		if p.Fields(entry.Value, "a format", "contains", "notContains") {
			e.formats = append(e.formats, formatCheck{p.textCheck(entry.Value), entry.Key})
		}
	}
	return e
}

func (e *expectation) expectsBadCommand() bool {
	return slices.Contains(words(e.refused), "invalid-arguments")
}

// words returns the texts of a list that has been checked, or of a lone value.
func words(n *source.Node) []string { return (*source.Report)(nil).Strings(n, "") }

func (p *parser) prompts(entry source.Pair) (checks []promptCheck) {
	selected, _ := p.selector(entry.Key, spec.ActionAsk, spec.ActionRun, spec.ActionRelay, spec.ActionWait)
	for i, n := range p.List(entry.Value) {
		if !p.Fields(n, "a prompt", "contains", "notContains", "agent") {
			continue
		}
		check := promptCheck{textCheck: p.textCheck(n), selector: selected, pos: n.Pos, agent: n.Get("agent")}
		p.String(check.agent, "agent")
		if entry.Value.Kind == source.List {
			check.call = i + 1
		}
		checks = append(checks, check)
	}
	return checks
}

func (p *parser) textCheck(n *source.Node) textCheck {
	check := textCheck{contains: p.List(n.Get("contains")), notContains: p.List(n.Get("notContains"))}
	for _, piece := range slices.Concat(check.contains, check.notContains) {
		p.String(piece, "the text to look for")
		if piece.Value == "" {
			p.Errorf(piece.Pos, source.RuleBadValue, "every text contains the empty text; say what to look for")
		}
	}
	return check
}

// events reads patterns: a type, or a mapping with the type and some of its fields.
func (p *parser) events(n *source.Node) []*source.Node {
	types := append(events.Emittable(), "start", "done", "program-start", "program-end")
	for _, pattern := range p.List(n) {
		if pattern.Kind != source.Map {
			p.oneOf(pattern, "event", types)
		} else if shape := events.Of(p.oneOf(p.Required(pattern, "an event", "type"), "event", types)); shape != nil {
			p.Fields(pattern, "this event", append([]string{"type"}, shape.Order...)...)
		}
	}
	return p.List(n)
}
