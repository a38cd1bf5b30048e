package cli

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/render"
	"palabre/cmd/internal/tui"
	"palabre/engine"
)

// A desk is what the home screen, `new` and the config wizard share: the terminal, the config, and who can run.
type desk struct {
	*app
	*tui.Screen
	cfg *config.Config
	// agents has those that can run first.
	agents []tui.Agent
}

// hasKeyboard reports whether a screen can be drawn and answered.
func (a *app) hasKeyboard() bool {
	return a.canDraw() && tui.NewScreen(a.stdin, a.stdout, "").In != nil
}

// openDesk goes on when no agent is installed, since there is still much to look at.
func (a *app) openDesk(ctx context.Context) (*desk, error) {
	d := &desk{app: a}
	lack, err := d.reload(ctx)
	if err == nil && lack != nil {
		d.Complain(lack)
	}
	return d, err
}

// reload reads the config and looks for the agents again. lack says that there is no file and no agent.
func (d *desk) reload(ctx context.Context) (lack, err error) {
	machine := d.machine()
	cfg, err := d.configOrDetected(ctx, machine)
	if err != nil {
		return nil, err
	}
	if cfg.Detected() {
		var runnable *config.Config
		if runnable, lack = machine.ForRun(ctx); lack == nil {
			cfg = runnable
		}
	}
	language, err := config.ResolveLanguage(d.flags.Language, cfg)
	if err != nil {
		return nil, err
	}
	d.cfg, d.Screen = cfg, tui.NewScreen(d.stdin, d.stdout, language.Interface())
	var ready, missing []tui.Agent
	for _, agent := range agentsOf(cfg.Agents) {
		if obstacle := machine.Obstacle(ctx, cfg, agent.Name); obstacle != nil {
			missing = append(missing, tui.Agent{Name: agent.Name, Role: agent.Role, Obstacle: obstacle.Reason})
		} else {
			ready = append(ready, tui.Agent{Name: agent.Name, Role: agent.Role})
		}
	}
	d.agents = slices.Concat(ready, missing)
	return lack, nil
}

func newRequest(mode *engine.Mode) request {
	return request{mode: mode, inputs: map[string]any{}, seats: map[string][]engine.Pick{}}
}

func (r request) clone() request {
	r.inputs, r.seats = maps.Clone(r.inputs), maps.Clone(r.seats)
	return r
}

// foresee says how req would be filled in, whatever its subject.
func (d *desk) foresee(req request) (engine.Setup, error) {
	req = req.clone()
	if hasSubject(req.mode) && req.inputs[engine.Subject] == nil {
		req.inputs[engine.Subject] = "a subject to come"
	}
	plan, err := req.mode.Plan(engine.Options{
		Inputs: req.inputs, Seats: req.seats, Preset: req.preset, Defaults: d.cfg.Default, Agents: agentsOf(d.cfg.Agents),
	})
	if err != nil {
		return engine.Setup{}, err
	}
	return plan.Setup(), nil
}

// seated names who would sit in a seat.
func (d *desk) seated(req request, seat string) (names []string) {
	setup, err := d.foresee(req)
	for _, agent := range setup.Seats[seat] {
		names = append(names, agent.Name)
	}
	if err != nil {
		names = agentNames(req.seats[seat])
		if names == nil {
			names = agentNames(req.preset.Seats()[seat])
		}
	}
	return names
}

func agentNames(picks []engine.Pick) (names []string) {
	for _, pick := range picks {
		if pick.Agent != "" {
			names = append(names, pick.Agent)
		}
	}
	return names
}

// seatAgents changes who sits in a seat. An agent that stays keeps its model, and the seat its role.
func (r request) seatAgents(seat string, names []string) {
	before := slices.Concat(r.seats[seat], r.preset.Seats()[seat])
	picks := slices.DeleteFunc(slices.Clone(r.seats[seat]), func(p engine.Pick) bool { return p.Agent != "" })
	for _, name := range names {
		pick := engine.Pick{Agent: name}
		if at := slices.IndexFunc(before, func(p engine.Pick) bool { return p.Agent == name }); at >= 0 {
			pick = before[at]
		}
		picks = append(picks, pick)
	}
	r.seats[seat] = picks
}

// seatRole gives a role to whoever sits in a seat, or with "" leaves them their own.
func (r request) seatRole(seat, role string) {
	r.seats[seat] = slices.DeleteFunc(slices.Clone(r.seats[seat]), func(p engine.Pick) bool { return p.Agent == "" })
	if role != "" {
		r.seats[seat] = append(r.seats[seat], engine.Pick{Role: role})
	}
}

func hasSubject(mode *engine.Mode) bool {
	return slices.ContainsFunc(mode.Inputs(), func(in engine.Input) bool { return in.Name == engine.Subject })
}

// seatsOf lists the seats that a mode cannot do without, or else the others.
func seatsOf(mode *engine.Mode, required bool) []engine.Seat {
	return slices.DeleteFunc(mode.Seats(), func(seat engine.Seat) bool { return seat.MemberOf != "" || seat.Required != required })
}

// play runs a job. Ctrl+C ends the run alone. opening, unless it is empty, is the first message of a conversation.
func (d *desk) play(ctx context.Context, j *job, opening string) (*engine.Report, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return d.execute(ctx, j, &opener{d.console(j, cancel), opening})
}

// An opener answers the first gate with a text that was typed before the run began.
type opener struct {
	render.Console
	text string
}

func (o *opener) Wait(ctx context.Context, gate *engine.Gate) (engine.Command, error) {
	text := o.text
	o.text = ""
	if at := slices.IndexFunc(gate.Choices, func(c engine.Choice) bool { return c.Text != "" }); at >= 0 && text != "" {
		return engine.Command{Name: gate.Choices[at].Name, Fields: map[string]any{gate.Choices[at].Text: text}}, nil
	}
	return o.Console.Wait(ctx, gate)
}

// leaving turns the ways out of a screen into exit codes.
func leaving(err error) error {
	switch {
	case errors.Is(err, tui.ErrBack), errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, context.Canceled):
		return exitCode(130)
	}
	return err
}
