package engine_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
)

// A vendor answers for all agents on a clock of its own, which only a pause or a reply moves.
type vendor struct {
	sync.Mutex
	now time.Time
	// out holds each agent's failure, and back when it ends; one without an entry there never does.
	out    map[string]*driver.Error
	back   map[string]time.Time
	calls  []string
	pauses []time.Duration
	said   []string
}

func newVendor() *vendor {
	return &vendor{now: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC), out: map[string]*driver.Error{}, back: map[string]time.Time{}}
}

func (v *vendor) limit(agent string, after driver.RetryAfter, lasts time.Duration) *vendor {
	v.out[agent] = &driver.Error{Kind: driver.KindUsageLimit, Message: agent + " hit a scripted limit", Details: driver.Details{RetryAfter: after}}
	v.back[agent] = v.now.Add(lasts)
	return v
}

func (v *vendor) host() engine.Host {
	return engine.Host{
		Serial: true,
		Now:    func() time.Time { v.Lock(); defer v.Unlock(); return v.now },
		Pause: func(_ context.Context, d time.Duration) {
			v.Lock()
			defer v.Unlock()
			v.now, v.pauses = v.now.Add(d), append(v.pauses, d)
		},
		Event: func(e engine.Event) {
			if e.Type == "warning" || e.Type == "notice" {
				v.said = append(v.said, e.Message)
			}
		},
		Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
			v.Lock()
			defer v.Unlock()
			name := strings.TrimSuffix(call.Agent.Name+":"+call.Request.Model, ":")
			v.calls = append(v.calls, name)
			if back, ends := v.back[name]; v.out[name] != nil && (!ends || v.now.Before(back)) {
				return driver.Reply{}, v.out[name]
			}
			v.now = v.now.Add(time.Minute)
			return driver.Reply{Text: "Scripted.\n\n{\"agree\": true}"}, nil
		},
	}
}

func (v *vendor) run(t *testing.T, plan *engine.Plan, j *journal.Journal, wait time.Duration) *engine.Report {
	t.Helper()
	host := v.host()
	host.WaitForLimit = wait
	report, err := plan.Run(t.Context(), j, host)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func (v *vendor) called() string { return strings.Join(v.calls, " ") }

// picksOf reads "a=ann b=bob,cy:small".
func picksOf(written string) map[string][]engine.Pick {
	picks := map[string][]engine.Pick{}
	for entry := range strings.FieldsSeq(written) {
		name, agents, _ := strings.Cut(entry, "=")
		for agent := range strings.SplitSeq(agents, ",") {
			agent, model, _ := strings.Cut(agent, ":")
			picks[name] = append(picks[name], engine.Pick{Agent: agent, Model: model})
		}
	}
	return picks
}

var fourAgents = append(slices.Clone(testAgents), engine.Agent{Name: "dee", Role: "summarizer", Type: "script"})

func withFallbacks(t *testing.T, mode *engine.Mode, seats, fallbacks string, inputs map[string]any) *engine.Plan {
	t.Helper()
	plan, err := mode.Plan(engine.Options{Agents: fourAgents, Seats: picksOf(seats), Fallbacks: picksOf(fallbacks), Inputs: inputs})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

const threeTurns = `
seats: {a: {}}
start: turn
phases:
  turn:
    ask: seats.a
    prompt: "You are {{ self.name }}."
    limit: 3
    next: [{when: visits.turn < 3, to: turn}, {to: done}]
  done: {end: success}
export: The mode's own export.
`

func TestOnlyAnAgentThatIsOutIsReplaced(t *testing.T) {
	for name, c := range map[string]struct {
		failure driver.Error
		want    string
	}{
		"out of quota":     {driver.Error{Kind: driver.KindUsageLimit}, "ann bob bob bob"},
		"signed out":       {driver.Error{Kind: driver.KindAuthFailed}, "ann bob bob bob"},
		"not installed":    {driver.Error{Kind: driver.KindCommandNotFound}, "ann bob bob bob"},
		"no server":        {driver.Error{Kind: driver.KindHTTPError}, "ann bob bob bob"},
		"a server's error": {driver.Error{Kind: driver.KindHTTPError, Details: driver.Details{Status: 503}}, "ann bob bob bob"},
		"a bad request":    {driver.Error{Kind: driver.KindHTTPError, Details: driver.Details{Status: 400}}, "ann"},
		"a timeout":        {driver.Error{Kind: driver.KindTimeout}, "ann"},
		"a crash":          {driver.Error{Kind: driver.KindNonZeroExit}, "ann"},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVendor()
			v.out["ann"] = &c.failure
			report := v.run(t, withFallbacks(t, modeFrom(t, "m.yaml", threeTurns), "a=ann", "ann=bob", nil), nil, 0)
			expect(t, "calls", v.called(), c.want)
			replaced := c.want != "ann"
			expect(t, "success", report.Success, replaced)
			expect(t, "named in the export", strings.Contains(report.Markdown, "bob took over from ann in phase turn ("+string(c.failure.Kind)), replaced)
			expect(t, "one warning", len(v.said) == 1, replaced)
		})
	}
}

func TestTheAgentComesBackWhenItsLimitResets(t *testing.T) {
	v := newVendor().limit("ann", driver.RetryAfter{Seconds: 90}, 90*time.Second)
	report := v.run(t, withFallbacks(t, modeFrom(t, "m.yaml", threeTurns), "a=ann", "ann=bob", nil), nil, 0)
	expect(t, "calls", v.called(), "ann bob bob ann")
	expect(t, "the warning", v.said[0], "bob takes over from ann (usage-limit) until 2030-01-01 12:01 UTC")
	expect(t, "who is credited", report.Transcript[0].Agent+" as "+report.Transcript[0].Role, "bob as implementer")
}

func TestNoAgentGetsTwoVoices(t *testing.T) {
	for name, c := range map[string]struct{ mode, seats, fallbacks, out, want string }{
		"the opponent":                {"debate", "a=ann b=bob", "bob=ann", "bob", "ann bob: failed"},
		"the opponent's other model":  {"debate", "a=ann b=bob", "bob=ann:small", "bob", "ann bob: failed"},
		"the next that has no seat":   {"debate", "a=ann b=bob", "bob=ann,cy", "bob", "ann bob cy ann: agreed"},
		"its own other model":         {"debate", "a=ann b=bob", "bob=bob:small", "bob", "ann bob bob:small bob:small: agreed"},
		"one stand-in for both":       {"debate", "a=ann b=bob", "ann=cy bob=cy", "ann bob", "ann cy bob: failed"},
		"one who only sums up":        {"debate", "a=ann b=bob summary=cy", "bob=cy", "bob", "ann bob cy cy: agreed"},
		"a debater for the summary":   {"debate", "a=ann b=bob summary=cy", "cy=ann", "cy", "ann bob cy ann: agreed"},
		"a summarizer who is seated":  {"debate", "a=ann b=dee", "dee=ann", "dee", "ann dee: failed"},
		"a member of a unique list":   {"ask", "panel=ann,bob", "ann=bob", "ann", "ann bob: failed"},
		"two members, one stand-in":   {"ask", "panel=ann,bob", "ann=cy bob=cy,dee", "ann bob", "ann cy bob dee cy: answered"},
		"one agent under two models":  {"ask", "panel=ann:big,ann:small", "ann=ann:small", "ann:big", "ann:big ann:small: failed"},
		"a stand-in that is out, too": {"debate", "a=ann b=bob summary=ann", "bob=cy,dee", "bob cy", "ann bob cy dee ann: agreed"},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVendor()
			for agent := range strings.FieldsSeq(c.out) {
				v.limit(agent, driver.RetryAfter{}, 24*time.Hour)
			}
			plan := withFallbacks(t, modeAt(t, "builtin:"+c.mode+".yaml"), c.seats, c.fallbacks, map[string]any{"subject": "x", "turns": 2})
			report := v.run(t, plan, nil, 0)
			ending := report.Outcome
			if report.Failure != nil {
				ending = "failed"
				expect(t, "says why", strings.Contains(strings.Join(v.said, "\n"), "two voices"), true)
			}
			expect(t, "calls", v.called()+": "+ending, c.want)
			expect(t, "within the stated bound", report.Usage.Calls <= plan.Limits().Calls, true)
		})
	}
}

// Whichever record a crash leaves last, the resume asks nobody for a stored reply, and gives no agent a second voice.
func TestATakeoverSurvivesACrashAtAnyRecord(t *testing.T) {
	const fallbacks = "ann=cy bob=cy,dee"
	out := func() *vendor {
		return newVendor().limit("ann", driver.RetryAfter{Seconds: 7200}, 2*time.Hour).limit("bob", driver.RetryAfter{Seconds: 7200}, 2*time.Hour)
	}
	whole := new(journal.Journal)
	out().run(t, withFallbacks(t, modeAt(t, "builtin:debate.yaml"), "a=ann b=bob", fallbacks, map[string]any{"subject": "x", "earlyStop": false}), whole, 0)
	for end := 1; end < len(whole.Records()); end++ {
		j, v := journalOf(t, whole.Records()[:end]), out()
		annIsKnownOut := slices.ContainsFunc(j.Records(), func(r journal.Record) bool { return r.Type == "takeover" })
		plan, err := restored(t, j).With(engine.Changes{Agents: fourAgents, Fallbacks: picksOf(fallbacks)})
		if err != nil {
			t.Fatal(err)
		}
		report := v.run(t, plan, j, 0)
		var speakers []string
		for _, m := range report.Transcript {
			speakers = append(speakers, m.Agent)
		}
		what := fmt.Sprintf("after %d records", end)
		expect(t, what, strings.Join(speakers, " "), "cy dee cy dee")
		expect(t, what+", ann is asked again", slices.Contains(v.calls, "ann"), !annIsKnownOut)
		expect(t, what+", the replay", inspected(t, j).Markdown, report.Markdown)
	}
}

func TestWaitingForALimit(t *testing.T) {
	for name, c := range map[string]struct {
		after       driver.RetryAfter
		lasts, wait time.Duration
		want        string
	}{
		"a delay":                  {driver.RetryAfter{Seconds: 3600}, time.Hour, 6 * time.Hour, "[1h0m0s] true"},
		"a time":                   {driver.RetryAfter{At: "2030-01-01T17:00:00.000Z"}, 5 * time.Hour, 6 * time.Hour, "[5h0m0s] true"},
		"a time of day":            {driver.RetryAfter{At: "15:16"}, 196 * time.Minute, 6 * time.Hour, "[3h17m0s] true"},
		"a time of day, tomorrow":  {driver.RetryAfter{At: "07:00"}, 19 * time.Hour, 24 * time.Hour, "[19h1m0s] true"},
		"a limit that lifts late":  {driver.RetryAfter{At: "13:00"}, 62 * time.Minute, 6 * time.Hour, "[1h1m0s 2m0s] true"},
		"no time":                  {driver.RetryAfter{}, 5 * time.Minute, time.Hour, "[1m0s 2m0s 4m0s] true"},
		"no time, and no end":      {driver.RetryAfter{}, time.Hour, 5 * time.Minute, "[1m0s 2m0s 2m0s] false"},
		"a promise that is broken": {driver.RetryAfter{Seconds: 1}, time.Hour, 10 * time.Second, "[1s 2s 4s 3s] false"},
		"a reset that is too late": {driver.RetryAfter{Seconds: 7200}, 2 * time.Hour, time.Hour, "[] false"},
		"not asked for":            {driver.RetryAfter{Seconds: 1}, time.Second, 0, "[] false"},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVendor().limit("ann", c.after, c.lasts)
			// The budget allows the three replies, and none of the wait.
			mode := modeFrom(t, "m.yaml", threeTurns+"budget: {duration: 150s}\n")
			report := v.run(t, withFallbacks(t, mode, "a=ann", "", nil), new(journal.Journal), c.wait)
			expect(t, "pauses and success", fmt.Sprint(v.pauses, report.Success), c.want)
			expect(t, "resumable", report.Resumable, !report.Success)
		})
	}
}

func TestABatchSendsNothingToAnAgentThatIsOut(t *testing.T) {
	mode := modeFrom(t, "m.yaml", `
seats: {a: {}}
start: all
phases:
  all: {each: 1..200, ask: seats.a, prompt: go, next: done}
  done: {end: success}
`)
	for name, c := range map[string]struct {
		fallbacks string
		wait      time.Duration
		calls     int
	}{"a fallback": {"ann=bob", 0, 201}, "a wait": {"", time.Hour, 201}, "a fallback that is out": {"ann=cy", 0, 2}} {
		v := newVendor().limit("ann", driver.RetryAfter{Seconds: 20 * 3600}, 20*time.Hour).limit("cy", driver.RetryAfter{}, 20*time.Hour)
		if c.wait > 0 {
			v.limit("ann", driver.RetryAfter{Seconds: 60}, time.Minute)
		}
		v.run(t, withFallbacks(t, mode, "a=ann", c.fallbacks, nil), nil, c.wait)
		expect(t, name, len(v.calls), c.calls)
	}
}

func TestACallThatMayHaveActedIsNeitherReplacedNorAwaited(t *testing.T) {
	mode := modeFrom(t, "m.yaml", `
seats: {a: {}}
start: file
phases:
  file: {ask: seats.a, prompt: go, allow: "mcp:tracker", next: done}
  done: {end: success}
`)
	v := newVendor().limit("ann", driver.RetryAfter{Seconds: 1}, time.Second)
	host := v.host()
	host.WaitForLimit, host.Grant = time.Hour, func(context.Context, engine.Agent, driver.Grants) (bool, error) { return false, nil }
	report, _ := played(t.Context(), t, withFallbacks(t, mode, "a=ann", "ann=bob", nil), new(journal.Journal), host)
	expect(t, "calls", v.called(), "ann")
	expect(t, "needs a decision", report.Uncertain, true)
}

func TestAWaitHoldsNoOtherAgentUpAndCanBeCancelled(t *testing.T) {
	plan := withFallbacks(t, modeFrom(t, "m.yaml", `
seats: {panel: {min: 2}}
start: all
phases:
  all: {each: seats.panel, ask: item, prompt: go, parallel: 1, next: done}
  done: {end: success}
`), "panel=ann,bob", "", nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	host := newVendor().limit("ann", driver.RetryAfter{Seconds: 3600}, time.Hour).host()
	host.Serial, host.Pause, host.WaitForLimit = false, nil, 6*time.Hour
	host.Trace = func(step engine.Step) {
		if step.Kind == engine.CallEnded && step.Agent == "bob" {
			cancel()
		}
	}
	report, err := plan.Run(ctx, new(journal.Journal), host)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "the end", fmt.Sprint(report.Status, len(report.Transcript), report.Resumable), "cancelled1 true")
}

func TestAResumeGivesNoAgentTwoVoices(t *testing.T) {
	for name, c := range map[string]struct{ fallbacks, out, seats, want string }{
		"one who has spoken and left its seat": {"bob=ann", "bob", "a=cy", "bob: failed"},
		"a stand-in in the other seat":         {"ann=cy", "ann bob", "b=cy", "refused"},
		"a stand-in in the seat that it took":  {"ann=cy", "ann bob", "a=cy b=dee", "dee dee: agreed"},
	} {
		t.Run(name, func(t *testing.T) {
			v, j := newVendor(), new(journal.Journal)
			for agent := range strings.FieldsSeq(c.out) {
				v.limit(agent, driver.RetryAfter{}, 24*time.Hour)
			}
			v.run(t, withFallbacks(t, modeAt(t, "builtin:debate.yaml"), "a=ann b=bob", c.fallbacks, map[string]any{"subject": "x", "turns": 2}), j, 0)
			v.calls = nil
			plan, err := restored(t, j).With(engine.Changes{Agents: fourAgents, Fallbacks: picksOf(c.fallbacks), Seats: picksOf(c.seats)})
			if err != nil {
				expect(t, err.Error(), "refused", c.want)
				return
			}
			report := v.run(t, plan, j, 0)
			expect(t, "the end", v.called()+": "+map[bool]string{true: report.Outcome, false: "failed"}[report.Success], c.want)
			expect(t, "a false alarm", strings.Contains(report.Markdown, "no second opinion"), false)
		})
	}
}

func TestAStandInThatTheRunThenAsksIsNoSecondOpinion(t *testing.T) {
	mode := modeFrom(t, "m.yaml", `
seats: {a: {}}
start: first
phases:
  first: {ask: seats.a, prompt: go, next: second}
  second: {ask: agent(phases.first.agent), prompt: go, next: done}
  done: {end: success}
`)
	v, j := newVendor().limit("ann", driver.RetryAfter{}, time.Hour), new(journal.Journal)
	v.run(t, withFallbacks(t, mode, "a=ann", "ann=bob", nil), j, 0)
	const warning = "bob has also answered in place of ann, so its own reply is no second opinion"
	expect(t, "the warning", v.said[len(v.said)-1], warning)
	expect(t, "in the export", strings.Contains(inspected(t, j).Markdown, warning), true)
}

func TestAWaitIsNotBegunOrMissedBecauseOfWhatCameBefore(t *testing.T) {
	t.Run("a budget that is spent", func(t *testing.T) {
		v := newVendor().limit("ann", driver.RetryAfter{Seconds: 3600}, time.Hour)
		report := v.run(t, withFallbacks(t, modeFrom(t, "m.yaml", threeTurns+"budget: {calls: 1}\n"), "a=ann", "", nil), nil, 6*time.Hour)
		expect(t, "the end", fmt.Sprint(v.pauses, " ", report.Failure.Kind), "[] budget-exceeded")
	})
	t.Run("an earlier failure of the server", func(t *testing.T) {
		v := newVendor()
		v.out["ann"] = &driver.Error{Kind: driver.KindHTTPError}
		host := v.host()
		host.WaitForLimit = time.Hour
		host.Trace = func(step engine.Step) {
			if step.Kind == engine.CallEnded && step.Visit == 1 {
				v.limit("ann", driver.RetryAfter{Seconds: 60}, time.Minute)
			}
		}
		mode := modeFrom(t, "m.yaml", strings.Replace(threeTurns, "limit: 3", "limit: 3\n    onError: turn", 1))
		report, err := withFallbacks(t, mode, "a=ann", "", nil).Run(t.Context(), nil, host)
		expect(t, "the end", fmt.Sprint(err, v.pauses, report.Success), "<nil> [1m0s] true")
	})
}
