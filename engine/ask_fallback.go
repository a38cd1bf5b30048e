package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"palabre/engine/driver"
)

// This file gives a call to a stand-in while its own agent is out.

// failover is what a run knows of the agents that are out, for all its branches.
type failover struct {
	outages map[agentModel]*outage
	// outagesInARow counts those of an agent since its last reply.
	outagesInARow map[agentModel]int
	// voices is nil for a run without fallbacks.
	voices    voices
	takeovers []takeoverRecord
	// tickedAt is when the clock of the waiting calls was last set, or zero while none waits.
	tickedAt time.Time
}

// A takeoverRecord says that By was asked in place of Agent, from the call with that key on.
type takeoverRecord struct {
	Key
	Agent Agent `json:"agent"`
	By    Agent `json:"by"`
	// Kind is why. Since is when the agent failed, and Until when its limit resets, if that is known.
	Kind  driver.Kind `json:"kind"`
	Since time.Time   `json:"since"`
	Until time.Time   `json:"until,omitzero"`
	// Summary is set when By has only summed up, which gives it no voice.
	Summary bool `json:"summary,omitempty"`
}

// answered reports whether the stand-in has given a reply since.
func (t takeoverRecord) answered(effects []*Effect) bool {
	return slices.ContainsFunc(effects, func(e *Effect) bool { return e.Agent == t.By.Name && e.Failure == nil && !e.EndedAt.Before(t.Since) })
}

// newFailover keeps the usage limits of earlier processes. Anything else, such as a login, may have been fixed since.
func newFailover(p *Plan, past *history) failover {
	f := failover{outages: map[agentModel]*outage{}, outagesInARow: map[agentModel]int{}, takeovers: slices.Clone(past.takeovers)}
	if len(p.fallbacks) == 0 && past.takeovers == nil {
		return f
	}
	f.voices = p.voices()
	for _, t := range past.takeovers {
		if !t.Summary {
			f.voices[voice{t.By.Name, t.Agent.agentModel()}] = true
		}
		if t.Kind == driver.KindUsageLimit {
			o := newOutage(&Failure{Kind: t.Kind}, t.Since, 0)
			o.resets, o.retryAt = t.Until, cmp.Or(t.Until, o.retryAt)
			f.outages[t.Agent.agentModel()] = o
		}
	}
	return f
}

// unavailable reports whether the failure is the agent's, or its server's, so that another agent could take the same call.
func (f *Failure) unavailable() bool {
	serverDown := f.Details.Status >= 500 || f.Kind == driver.KindHTTPError && f.Details.Status == 0
	return f.agentUnusable() || serverDown || f.neverStarted() && !f.badArguments()
}

// failOver follows a failure that ends the slot's repairs and retries. It reports whether the slot gets another call, now or after a wait.
func (a *fanOut) failOver(ctx context.Context, s *slot, failure *Failure) bool {
	if failure == nil || !failure.unavailable() || s.once && failure.mayHaveActed() {
		return false
	}
	if len(a.plan.standIns(s.seated)) == 0 && a.host.WaitForLimit <= 0 {
		return false
	}
	a.noteOutage(s.agentModel(), failure)
	s.failedBy = append(s.failedBy, s.agentModel())
	if s.agent != s.seated {
		a.send(s.key, warnOnce(fmt.Sprintf("%s, who stood in for %s, is out too (%s)", s.agent.Label(), s.seated.Label(), failure.Kind)))
	}
	if !a.reassign(ctx, s) {
		return false
	}
	s.restart()
	return true
}

// noteOutage keeps the outage that is known when the failure tells nothing new, as that of a call beside the first does.
func (r *run) noteOutage(agent agentModel, failure *Failure) {
	now, known := r.wallClock(), r.outages[agent]
	next := newOutage(failure, now, r.outagesInARow[agent])
	if !known.lasts(now) || known.cause.Kind != failure.Kind || next.resets.After(known.resets.Add(time.Minute)) {
		r.outages[agent] = next
		r.outagesInARow[agent]++
	}
}

// endOutage follows a reply. One to a call that began before the outage proves nothing.
func (r *run) endOutage(agent agentModel, callStarted time.Time) {
	if o := r.outages[agent]; o != nil && !callStarted.Before(o.began) {
		o.over = true
		delete(r.outagesInARow, agent)
	}
}

// reassign gives the slot the first agent that can answer now, or else has it wait for one. It reports whether it has done either.
func (a *fanOut) reassign(ctx context.Context, s *slot) bool {
	var soonest *outage
	var awaited Agent
	var refusals []string
	for i, agent := range append([]Agent{s.seated}, a.plan.standIns(s.seated)...) {
		if i > 0 {
			if refusal := a.refuseStandIn(ctx, s, agent); refusal != "" {
				refusals = append(refusals, refusal)
				continue
			}
		}
		o := a.outages[agent.agentModel()]
		if !o.lasts(a.wallClock()) && !slices.Contains(s.failedBy, agent.agentModel()) {
			a.assign(s, agent)
			return true
		}
		if o.cause.Kind == driver.KindUsageLimit && (soonest == nil || o.retryAt.Before(soonest.retryAt)) {
			soonest, awaited = o, agent
		}
	}
	for _, refusal := range refusals {
		a.send(s.key, warnOnce(refusal))
	}
	return soonest != nil && a.awaitReset(ctx, s, awaited, soonest)
}

// refuseStandIn says why an agent cannot take the slot over, or returns "".
func (a *fanOut) refuseStandIn(ctx context.Context, s *slot, standIn Agent) string {
	lead := fmt.Sprintf("%s does not take over from %s", standIn.Label(), s.seated.Label())
	if !a.seats.onlySumsUp(a.mode, s.seated) && a.voices.speaksForAnother(standIn.Name, s.seated) {
		return lead + ", since it has another voice in this run, and one agent's two voices would pass for two opinions"
	}
	if a.allow.Names() != nil {
		if _, err := a.host.Grant(ctx, standIn, a.allow); err != nil {
			return lead + ": " + err.Error()
		}
	}
	return ""
}

// assign stores and announces a stand-in once for each outage.
func (a *fanOut) assign(s *slot, agent Agent) {
	s.agent = agent
	if agent == s.seated {
		return
	}
	o := a.outages[s.seated.agentModel()]
	t := takeoverRecord{Key: s.key, Agent: s.seated, By: agent, Kind: o.cause.Kind, Since: o.began, Until: o.resets, Summary: a.seats.onlySumsUp(a.mode, s.seated)}
	own := voice{agent.Name, s.seated.agentModel()}
	if o.standIns[agent.agentModel()] && (t.Summary || a.voices[own]) {
		return
	}
	o.standIns[agent.agentModel()] = true
	if !t.Summary {
		a.voices[own] = true
	}
	a.takeovers = append(a.takeovers, t)
	a.stop(a.append(typeTakeover, t))
	warning := fmt.Sprintf("%s takes over from %s (%s)", agent.Label(), s.seated.Label(), t.Kind)
	switch {
	case !t.Until.IsZero():
		warning += " until " + clockTime(t.Until)
	case t.Kind != driver.KindUsageLimit:
		warning += ": " + o.cause.Message
	}
	a.send(s.key, Warning(warning))
}

// noteVoice goes before a call. An agent that the run itself chooses may have stood in for another already.
func (a *fanOut) noteVoice(s *slot) {
	if a.voices == nil || s.agent != s.seated || a.seats.onlySumsUp(a.mode, s.seated) {
		return
	}
	a.voices[voice{s.agent.Name, s.agentModel()}] = true
	for _, t := range a.takeovers {
		if note := a.twoVoices(t); note != "" && t.By.Name == s.agent.Name {
			s.events.queue(warnOnce(note))
		}
	}
}

// noteSpeaker follows a reply, stored or new. After a resume has changed a seat, its earlier holder has spoken for the new one.
func (a *fanOut) noteSpeaker(s *slot) {
	if a.voices != nil && !a.seats.onlySumsUp(a.mode, s.seated) {
		a.voices[voice{s.reply.Agent, s.seated.agentModel()}] = true
	}
}

// twoVoices is a warning when a stand-in has since been asked in its own right, beside the agent that it stood in for. Otherwise it is empty.
func (f *failover) twoVoices(t takeoverRecord) string {
	stillSeated := f.voices[voice{t.Agent.Name, t.Agent.agentModel()}]
	if t.Summary || !stillSeated || !f.voices.speaksForAnother(t.By.Name, t.Agent) {
		return ""
	}
	return fmt.Sprintf("%s has also answered in place of %s, so its own reply is no second opinion", t.By.Name, t.Agent.Label())
}
