// Package check finds the mistakes in a mode that can be known without running it.
// It passes over whatever package spec has already reported, so one mistake is one finding.
package check

import (
	"maps"
	"slices"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/types"
)

// Mode reports what is wrong with m and with the modes that it calls.
func Mode(m *spec.Mode, report *source.Report) {
	checkMode(m, report, map[*spec.Mode]*types.Type{})
}

type checker struct {
	*source.Report
	mode *spec.Mode
	// endings holds, for each mode checked so far, the type of a finished call to it.
	endings map[*spec.Mode]*types.Type
	globals types.Fields
	graph   *graph
	// expanding is the defs, parts and messages being checked; used is all that ever were.
	expanding []string
	used      map[string]bool
	work      int
}

// checkMode returns the type of a finished call to m.
func checkMode(m *spec.Mode, report *source.Report, endings map[*spec.Mode]*types.Type) *types.Type {
	if ending, done := endings[m]; done {
		return ending
	}
	const maxPhases = 1000
	if len(m.Phases) > maxPhases {
		report.Errorf(m.Phases[maxPhases].Pos, source.RuleTooLarge, "a mode can have %d phases; move some to a mode that this one calls", maxPhases)
		return types.Unknown
	}
	c := &checker{Report: report, mode: m, endings: endings, graph: newGraph(m), used: map[string]bool{}}
	c.globals = c.globalTypes()
	c.checkGraph()
	c.checkSeats()

	known := c.flow()
	result, outcomes := types.Nothing, []string{}
	for _, ph := range m.Phases {
		entered, reached := known[ph]
		s := scope{phase: ph, facts: entered, assumeRun: !reached}
		c.checkAction(s)
		s = c.checkAftermath(s)
		if ph.End != nil {
			result, outcomes = types.Join(result, c.checkEnd(s)), append(outcomes, ph.Name)
		}
	}
	c.checkAnywhere()
	c.checkUnused()
	endings[m] = types.ObjectOf(types.Fields{"outcome": types.EnumOf(outcomes...), "success": types.Boolean, "result": result})
	return endings[m]
}

// checkSeats checks what is evaluated before the run, when only earlier seats are filled.
func (c *checker) checkSeats() {
	earlier := types.Fields{}
	for _, seat := range c.mode.Seats {
		s := scope{globals: types.Fields{"inputs": c.globals["inputs"], "agents": c.globals["agents"], "seats": types.ObjectOf(earlier)}}
		c.guard(seat.When, s)
		own := c.globals["seats"].Fields[seat.Name]
		c.expect(seat.Default, s, own.OrNil(), "the default of this seat")
		earlier[seat.Name] = own
	}
}

func (c *checker) checkAction(s scope) {
	ph := s.phase
	c.expect(ph.Limit, s, types.Integer, "limit")
	c.atLeast(ph.Limit, 1, "limit")
	c.expect(ph.TimeoutSeconds, s, types.Real, "timeout (seconds, or a time such as 90s)")
	switch {
	case ph.Ask != nil:
		c.checkAsk(s)
		return
	case ph.Run != nil:
		for _, arg := range ph.Run.Args {
			c.template(arg, s)
		}
		c.template(ph.Run.Stdin, s)
	case ph.Call != nil:
		c.checkCall(s)
	}
	c.template(ph.Prompt, s)
	for _, field := range ph.Relay {
		if want := spec.RelayFields[field.Name]; want != nil {
			c.expect(field.Value, s, want, field.Name)
		}
	}
	c.checkEvent(ph.Events.Before, s, "phase", "prompt", "commands")
	for _, command := range ph.Wait {
		c.checkRequirements(command.Require, s.bind("command", commandType(command)))
	}
}

func (c *checker) checkAsk(s scope) {
	ph, ask := s.phase, s.phase.Ask
	if ask.Each != nil {
		list := c.expect(ask.Each, s, types.ListOf(types.Unknown), "each")
		c.expect(ask.Quorum, s, types.Integer.OrNil(), "quorum")
		c.expect(ask.Parallel, s, types.Integer.OrNil(), "parallel")
		c.atLeast(ask.Quorum, 1, "quorum")
		c.atLeast(ask.Parallel, 1, "parallel")
		s = s.bind("item", list.Item()).bind("index", types.Integer)
	}
	c.expect(ask.Agent, s, agentType, "ask (a seat, such as seats.writer)")
	s = s.bind("self", agentType)
	c.template(ph.Prompt, s)
	c.checkEvent(ph.Events.Before, s, "agent", "role", "turn", "totalTurns", "createdAt")
	c.checkEvent(ph.Events.Error, s, "kind", "message")
	s = s.bind("reply", replyType(ph))
	c.checkRequirements(ask.Require, s)
	c.checkEvent(ph.Events.Reply, s, "agent", "role", "turn", "totalTurns", "createdAt", "content")
}

func (c *checker) checkRequirements(all []spec.Requirement, s scope) {
	for _, requirement := range all {
		met, unmet := c.guard(requirement.That, s)
		c.template(requirement.Else, unmet)
		s = met
	}
}

// checkAftermath checks record, set, emit and next, and returns the scope in which next is evaluated.
func (c *checker) checkAftermath(s scope) scope {
	s = c.afterAction(s)
	for _, field := range s.phase.Record {
		c.expect(field.Value, s, types.Text, field.Name)
	}
	s = c.assign(s)
	for _, event := range s.phase.Emit {
		holds, _ := c.guard(event.When, s)
		c.checkEvent(event, holds, "phase", "createdAt")
	}
	untaken := s
	for _, route := range s.phase.Next {
		_, untaken = c.guard(route.When, untaken)
	}
	return s
}

func (c *checker) checkEnd(s scope) *types.Type {
	result := types.Null
	if s.phase.End.Result != nil {
		result = c.expression(s.phase.End.Result, s)
	}
	if s.phase.End.Export {
		s.exporting = true
		c.template(c.mode.Export, s)
	}
	return result
}

// checkAnywhere checks what can be evaluated wherever the run stands.
func (c *checker) checkAnywhere() {
	c.expect(c.mode.Topic, scope{}, types.Text, "topic")
	c.checkEvent(c.mode.StartEvent, scope{}, "mode", "topic", "agents", "filesCount", "session")
	for _, field := range c.mode.View {
		c.expression(field.Value, scope{})
	}
	c.template(c.mode.Export, scope{assumeRun: true})
}

// checkUnused checks the defs, parts and messages that nothing reads, as far as one can without a place.
func (c *checker) checkUnused() {
	s := scope{assumeRun: true}
	for name := range localNames {
		s = s.bind(name, types.Unknown)
	}
	for _, group := range []string{eval.Defs, eval.Parts, eval.Messages} {
		for _, name := range c.groupNames(group) {
			if !c.used[group+"."+name] && !c.fromPrelude(group, name) {
				c.expand(group, name, c.mode.File.Start, s)
			}
		}
	}
}

func (c *checker) groupNames(group string) []string {
	switch library := c.mode.Library; group {
	case eval.Defs:
		return slices.Sorted(maps.Keys(library.Defs))
	case eval.Parts:
		return slices.Sorted(maps.Keys(library.Parts))
	default:
		return slices.Sorted(maps.Keys(library.Messages))
	}
}
