package engine

import (
	"cmp"
	"fmt"
	"slices"

	"palabre/engine/internal/bound"
	"palabre/engine/internal/spec"
)

// This file decides who may stand in for whom. The engine cannot tell where a mode counts on an agreement
// or a second opinion, so no agent ever speaks for two.

// summarizer is the role of a seat that gives no opinion of its own.
const summarizer = "summarizer"

// A voice is an agent that answers for a seated one: for itself, or as its stand-in.
type voice struct {
	agent  string
	seated agentModel
}

type voices map[voice]bool

func (a Agent) agentModel() agentModel { return agentModel{a.Name, a.Model} }

// addSeats takes the agents that a mode has in its seats, apart from those that only sum up.
func (v voices) addSeats(m *spec.Mode, seats seating) {
	for _, agent := range seats.inUse(m) {
		if !seats.onlySumsUp(m, agent) {
			v[voice{agent.Name, agent.agentModel()}] = true
		}
	}
}

// onlySumsUp goes by the role that the mode gives the seat. An agent's own role says nothing of what it is asked.
func (s seating) onlySumsUp(m *spec.Mode, agent Agent) (only bool) {
	for _, seat := range m.Seats {
		if slices.Contains(s.Seats[seat.Name], agent) && !slices.Contains(s.Idle, seat.Name) {
			if seat.Role != summarizer {
				return false
			}
			only = true
		}
	}
	return only
}

// speaksForAnother reports whether an agent has a voice in the run besides that of seated.
func (v voices) speaksForAnother(agent string, seated Agent) bool {
	for other := range v {
		if other.agent == agent && other.seated != seated.agentModel() {
			return true
		}
	}
	return false
}

// voices holds those that are known before the run: the seats', and any agent that an ask names.
func (p *Plan) voices() voices {
	known, seated := voices{}, p.header.Seating.inUse(p.mode.spec)
	known.addSeats(p.mode.spec, p.header.Seating)
	for _, at := range p.places() {
		if at.Ask == nil {
			continue
		}
		for _, name := range at.Agents() {
			if !slices.ContainsFunc(seated, func(a Agent) bool { return a.Name == name }) {
				known[voice{name, agentModel{agent: name}}] = true
			}
		}
	}
	return known
}

// standIns lists the fallbacks of a seated agent, each in its role.
func (p *Plan) standIns(seated Agent) (agents []Agent) {
	for _, pick := range p.fallbacks[seated.Name] {
		if standIn, err := findAgent(p.header.Agents, pick.Agent); err == nil {
			standIn.Role, standIn.Model = seated.Role, cmp.Or(pick.Model, standIn.Model)
			agents = append(agents, standIn)
		}
	}
	return slices.DeleteFunc(agents, func(a Agent) bool { return a.agentModel() == seated.agentModel() })
}

// allowedStandIns leaves out those of a seated agent that have another voice before the run.
func (p *Plan) allowedStandIns(seated Agent) []Agent {
	agents := p.standIns(seated)
	if len(agents) == 0 || p.header.Seating.onlySumsUp(p.mode.spec, seated) {
		return agents
	}
	known := p.voices()
	return slices.DeleteFunc(agents, func(a Agent) bool { return known.speaksForAnother(a.Name, seated) })
}

// A PlannedFallback says who may take over from a seated agent, in order. Barred are those that have another voice in the run.
type PlannedFallback struct {
	Agent  Agent   `json:"agent"`
	By     []Agent `json:"by,omitempty"`
	Barred []Agent `json:"barred,omitempty"`
}

// Fallbacks has an entry for each seated agent that has any.
func (p *Plan) Fallbacks() (planned []PlannedFallback) {
	for _, seated := range p.header.Seating.inUse(p.mode.spec) {
		if all := p.standIns(seated); len(all) > 0 {
			allowed := p.allowedStandIns(seated)
			planned = append(planned, PlannedFallback{seated, allowed, slices.DeleteFunc(all, func(a Agent) bool { return slices.Contains(allowed, a) })})
		}
	}
	return planned
}

// checkReseating refuses to give an agent that has stood in for another any seat but that one's.
func checkReseating(m *spec.Mode, was, is seating, past *history) error {
	var replies []*Effect
	for _, result := range past.results {
		replies = append(replies, result.Effect)
	}
	for _, t := range past.takeovers {
		if t.Summary || !t.answered(replies) {
			continue
		}
		for _, seat := range m.Seats {
			for i, agent := range is.Seats[seat.Name] {
				before := was.Seats[seat.Name]
				ownSeat := i < len(before) && (before[i].Name == t.By.Name || before[i].agentModel() == t.Agent.agentModel())
				if agent.Name == t.By.Name && !ownSeat && seat.Role != summarizer && !slices.Contains(is.Idle, seat.Name) {
					return fmt.Errorf("%s has answered in place of %s, so in seat %q its two voices would pass for two opinions; seat another agent", agent.Name, t.Agent.Label(), seat.Name)
				}
			}
		}
	}
	return nil
}

// checkFallbacks finds an unknown name now, and not at the hour when it is needed.
func (p *Plan) checkFallbacks() error {
	for _, seated := range p.header.Seating.inUse(p.mode.spec) {
		for _, pick := range p.fallbacks[seated.Name] {
			if _, err := findAgent(p.header.Agents, pick.Agent); err != nil {
				return fmt.Errorf("the fallback of %s: %w", seated.Name, err)
			}
		}
	}
	return nil
}

// mostStandIns is the most agents that can take one call over.
func (p *Plan) mostStandIns() (most int) {
	if len(p.fallbacks) == 0 {
		return 0
	}
	for _, planned := range p.Fallbacks() {
		most = max(most, len(planned.By))
	}
	// An ask may also name an agent that has no seat.
	unseated := func(at bound.Place) bool {
		return at.Ask != nil && at.Mode.Library.Search("agent", "agents").InExpr(at.Ask.Agent)
	}
	if slices.ContainsFunc(p.places(), unseated) {
		for _, picks := range p.fallbacks {
			most = max(most, len(picks))
		}
	}
	return most
}
