package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
)

// world answers every effect, and notes its place.
type world struct{ did []string }

func (w *world) host() engine.Host {
	cost := 1.0
	return engine.Host{
		Serial: true,
		Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
			w.did = append(w.did, call.Place())
			return driver.Reply{Text: `{"n": 1}`, Usage: &driver.Usage{InputTokens: 10, CostUSD: &cost}}, nil
		},
		Run: func(_ context.Context, program engine.Program) (engine.ProgramResult, error) {
			w.did = append(w.did, program.Place())
			return engine.ProgramResult{Stdout: "7"}, nil
		},
		Wait: func(_ context.Context, gate *engine.Gate) (engine.Command, error) {
			w.did = append(w.did, gate.Phase)
			return engine.Command{Name: "go"}, nil
		},
	}
}

const pipeline = `
seats: {a: {}}
start: draft
phases:
  draft: {ask: seats.a, prompt: Draft., output: {type: object, properties: {n: {type: integer}}}, next: gate}
  gate: {wait: {go: {to: items}}}
  items: {each: 1..2, call: handle, next: ship}
  ship: {run: [ship, it], next: close}
  close: {ask: seats.a, prompt: Close., next: done}
  done: {end: success}
modes:
  handle:
    seats: {a: {}}
    start: look
    phases:
      look: {ask: seats.a, prompt: Look., next: judge}
      judge: {ask: seats.a, prompt: Judge., next: done}
      done: {end: success}
`

func storedPipeline(t *testing.T) *journal.Journal {
	t.Helper()
	j := new(journal.Journal)
	played(t.Context(), t, planned(t, modeFrom(t, "m.yaml", pipeline), engine.Options{Session: engine.Session{ID: "earlier"}}), j, new(world).host())
	return j
}

func TestRerun(t *testing.T) {
	earlier := storedPipeline(t)
	for name, c := range map[string]struct {
		from   string
		repeat bool
		// edit is pairs of old and new text.
		edit []string
		// want is what is done again and the phases that have changed, or else a part of the error.
		want string
	}{
		"the last call":                 {from: "close", edit: []string{"Close.", "Close well."}, want: "close []"},
		"only the end":                  {from: "done", want: " []"},
		"an earlier prompt":             {from: "close", edit: []string{"Draft.", "Draft well.", "Look.", "Look well."}, want: "close [draft items/look]"},
		"an earlier command":            {from: "close", edit: []string{"ship, it", "ship, all"}, want: "close [ship]"},
		"a program again":               {from: "ship", want: "phase ship has done what must not happen twice"},
		"a program, on request":         {from: "ship", repeat: true, want: "ship close []"},
		"a program now idempotent":      {from: "ship", edit: []string{"it],", "it], idempotent: true,"}, want: "ship close []"},
		"a program renamed":             {from: "items", edit: []string{"next: ship", "next: send", "ship: {", "send: {"}, want: "phase ship has"},
		"a program moved into a branch": {from: "ship", edit: []string{"run: [ship, it]", "branches: {send: {run: [ship, it]}}"}, want: "phase ship has"},
		"other items":                   {from: "close", edit: []string{"1..2", "2..3"}, want: `it is about the item "1", and that place in the list now holds "2"; rerun from items`},
		"a program removed":             {from: "judge", edit: []string{"next: ship", "next: close", "  ship: {run: [ship, it], next: close}\n", ""}, want: "items[0]/judge items[1]/judge close []"},
		"inside each branch":            {from: "items/judge", repeat: true, want: "items[0]/judge items[1]/judge ship close []"},
		"from the start":                {repeat: true, want: "draft gate items[0]/look items[0]/judge items[1]/look items[1]/judge ship close []"},
		"a new last phase":              {from: "more", edit: []string{"Close., next: done}", "Close., next: more}\n  more: {ask: seats.a, prompt: More., next: done}"}, want: "more []"},
		"a new earlier phase":           {from: "close", edit: []string{"next: gate}", "next: more}\n  more: {ask: seats.a, prompt: More., next: gate}"}, want: "rerun from more"},
		"more items":                    {from: "close", edit: []string{"1..2", "1..3"}, want: "rerun from items/look"},
		"a schema that is broken":       {from: "close", edit: []string{"integer", "string"}, want: `phase "draft" cannot be reused: the reply of ann does not fit`},
		"a requirement, too":            {from: "close", edit: []string{"prompt: Look.,", `prompt: Look., require: {that: "false", else: Scripted.},`}, want: "rerun from items/look"},
		"a program's new schema":        {from: "close", edit: []string{"it],", "it], output: {type: object},"}, want: `phase "ship" cannot be reused`},
		"a command that is gone":        {from: "close", edit: []string{"{go:", "{proceed:"}, want: `phase "gate" cannot be reused`},
		"another action":                {from: "close", edit: []string{"run: [ship, it]", "ask: seats.a, prompt: Ship."}, want: "it is that of the action run"},
		"a route around the phase":      {from: "close", edit: []string{"it], next: close", "it], next: [{when: phases.ship.exitCode == 0, to: done}, {to: close}]"}, want: `never enters phase "close"`},
		"no such phase":                 {from: "clsoe", want: `did you mean "close"`},
	} {
		t.Run(name, func(t *testing.T) {
			mode := modeFrom(t, "m.yaml", strings.NewReplacer(c.edit...).Replace(pipeline))
			plan, err := mode.PlanRerun(engine.Rerun{Earlier: earlier, From: c.from, AllowRepeat: c.repeat}, engine.Options{Agents: testAgents})
			if err != nil {
				if !strings.Contains(err.Error(), c.want) || errors.Is(err, engine.ErrRepeat) != strings.HasPrefix(c.want, "phase ship has") {
					t.Fatal(err)
				}
				return
			}
			w, j := new(world), new(journal.Journal)
			report, _ := played(t.Context(), t, plan, j, w.host())
			expect(t, "done again", fmt.Sprint(strings.Join(w.did, " "), " ", plan.Rerun().Changed), c.want)
			asked := len(w.did) - strings.Count(strings.Join(w.did, " "), "ship") - strings.Count(strings.Join(w.did, " "), "gate")
			expect(t, "spent", fmt.Sprint(report.Usage.Calls, report.Usage.CostUSD, report.Success), fmt.Sprint(asked, asked, true))
			expect(t, "the replay", inspected(t, j).Markdown, report.Markdown)

			// The header alone is enough to go on from.
			again, cut := new(world), journalOf(t, j.Records()[:1])
			played(t.Context(), t, restored(t, cut), cut, again.host())
			expect(t, "after a crash", fmt.Sprint(again.did), fmt.Sprint(w.did))
		})
	}
}

func TestARerunGoesOnWhereTheEarlierRunStopped(t *testing.T) {
	whole := storedPipeline(t)
	mode := modeFrom(t, "m.yaml", pipeline)
	for end := 1; end < len(whole.Records()); end++ {
		earlier := journalOf(t, whole.Records()[:end])
		done := map[string]bool{}
		for _, effect := range inspected(t, earlier).Effects {
			done[effect.Place()] = true // a program that was only begun is among them
		}
		plan, err := mode.PlanRerun(engine.Rerun{Earlier: earlier, From: "close"}, engine.Options{Agents: testAgents})
		if err != nil {
			t.Fatalf("after %d records: %v", end, err)
		}
		w := new(world)
		played(t.Context(), t, plan, new(journal.Journal), w.host())
		for _, place := range w.did {
			if done[place] && place != "close" {
				t.Errorf("after %d records, %s was done twice", end, place)
			}
		}
	}
}

func TestARerunOfARerunStillKnowsWhatHasChanged(t *testing.T) {
	mode, j := modeFrom(t, "m.yaml", strings.Replace(pipeline, "Draft.", "Draft well.", 1)), storedPipeline(t)
	for range 2 {
		plan, err := mode.PlanRerun(engine.Rerun{Earlier: j, From: "close"}, engine.Options{Agents: testAgents, Budget: engine.Budget{Calls: 1}})
		if err != nil {
			t.Fatal(err)
		}
		j = new(journal.Journal)
		report, _ := played(t.Context(), t, plan, j, new(world).host())
		expect(t, "within a budget of one call", report.Success, true)
		expect(t, "in the export", strings.Contains(report.Markdown, "The prompt or command of phase draft has changed"), true)
	}
}

func TestARerunTakesTheModesNewRoleAndBudget(t *testing.T) {
	const mode = `
roles: {%s: Scripted stance.}
budget: {calls: %d}
seats: {a: {role: %[1]s}, b: {role: %[1]s}}
start: done
phases: {done: {end: success}}
`
	first, err := modeFrom(t, "m.yaml", fmt.Sprintf(mode, "auditor", 3)).Plan(engine.Options{
		Agents: testAgents, Seats: map[string][]engine.Pick{"a": {{Agent: "ann"}}, "b": {{Agent: "bob", Model: "big", Role: "scout"}}}, Budget: engine.Budget{Cost: 2},
	})
	if err != nil {
		t.Fatal(err)
	}
	j := new(journal.Journal)
	played(t.Context(), t, first, j, engine.Host{})
	plan, err := modeFrom(t, "m.yaml", fmt.Sprintf(mode, "skeptic", 9)).PlanRerun(engine.Rerun{Earlier: j}, engine.Options{Agents: testAgents})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "the seats", fmt.Sprint(plan.Setup().Agents), "[{ann skeptic script } {bob scout script big}]")
	expect(t, "the budget", plan.Setup().Budget, engine.Budget{Calls: 9, Cost: 2})
}

func TestAProgramStaysDoneThroughARerunWithoutIt(t *testing.T) {
	without := modeFrom(t, "m.yaml", strings.NewReplacer("next: ship", "next: close", "  ship: {run: [ship, it], next: close}\n", "").Replace(pipeline))
	plan, err := without.PlanRerun(engine.Rerun{Earlier: storedPipeline(t), From: "items"}, engine.Options{Agents: testAgents})
	if err != nil {
		t.Fatal(err)
	}
	j := new(journal.Journal)
	played(t.Context(), t, plan, j, new(world).host())
	_, err = modeFrom(t, "m.yaml", pipeline).PlanRerun(engine.Rerun{Earlier: j, From: "items"}, engine.Options{Agents: testAgents})
	expect(t, "refused", errors.Is(err, engine.ErrRepeat), true)
}
