// Package home is the interactive screens that prepare runs: the home screen, the form of `new`, and the config wizard.
package home

import (
	"context"
	"slices"

	"palabre/cmd/internal/cmdline"
	"palabre/cmd/internal/config"
	"palabre/cmd/internal/display"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/tui"
	"palabre/engine"
)

// screens is what they share: the terminal, the config, and who can run.
type screens struct {
	*tui.Screen
	runner  runner.Runner
	display display.Display
	cfg     *config.Config
	// agents has those that can run first.
	agents []tui.Agent
	// inputFiles holds the paths that forms have read inputs from.
	inputFiles map[inputOf]string
}

// openScreens goes on when no agent is installed, since there is still much to look at.
func openScreens(ctx context.Context, r runner.Runner, out display.Display) (*screens, error) {
	sc := &screens{inputFiles: map[inputOf]string{}, runner: r, display: out}
	noAgent, err := sc.reload(ctx)
	if err == nil && noAgent != nil {
		sc.PrintError(noAgent)
	}
	return sc, err
}

// reload reads the config and looks for the agents again. noAgent says that there is no file and no agent.
func (sc *screens) reload(ctx context.Context) (noAgent, err error) {
	machine := sc.runner.Machine()
	cfg, err := sc.runner.ConfigOrDetected(ctx, machine)
	if err != nil {
		return nil, err
	}
	if cfg.Detected() {
		var runnable *config.Config
		if runnable, noAgent = machine.ForRun(ctx); noAgent == nil {
			cfg = runnable
		}
	}
	language, err := config.ResolveLanguage(sc.runner.Language, cfg)
	if err != nil {
		return nil, err
	}
	sc.cfg, sc.Screen = cfg, tui.NewScreen(sc.display.In, sc.display.Out, language.Interface())
	var ready, missing []tui.Agent
	for _, agent := range runner.Agents(cfg.Agents) {
		if obstacle := machine.Obstacle(ctx, cfg, agent.Name); obstacle != nil {
			missing = append(missing, tui.Agent{Name: agent.Name, Role: agent.Role, Obstacle: obstacle.Reason})
		} else {
			ready = append(ready, tui.Agent{Name: agent.Name, Role: agent.Role})
		}
	}
	sc.agents = slices.Concat(ready, missing)
	return noAgent, nil
}

// previewSetup says how req would be filled in, whatever its subject.
func (sc *screens) previewSetup(req runner.Request) (engine.Setup, error) {
	req = req.Clone()
	if cmdline.TakesSubject(req.Mode) && req.Inputs[engine.Subject] == nil {
		req.Inputs[engine.Subject] = "a subject to come"
	}
	plan, err := req.Mode.Plan(engine.Options{
		Roles:  sc.cfg.Roles,
		Inputs: req.Inputs, Seats: req.Seats, Preset: req.Preset, Defaults: sc.cfg.Default, Agents: runner.Agents(sc.cfg.Agents),
	})
	if err != nil {
		return engine.Setup{}, err
	}
	return plan.Setup(), nil
}

// seated names who would sit in a seat.
func (sc *screens) seated(req runner.Request, seat string) (names []string) {
	setup, err := sc.previewSetup(req)
	for _, agent := range setup.Seats[seat] {
		names = append(names, agent.Name)
	}
	if err != nil {
		names = runner.AgentNames(req.Seats[seat])
		if names == nil {
			names = runner.AgentNames(req.Preset.Seats()[seat])
		}
	}
	return names
}

// seatAgents changes who sits in a seat. An agent that stays keeps its model, and the seat its role.
func seatAgents(r runner.Request, seat string, names []string) {
	before := slices.Concat(r.Seats[seat], r.Preset.Seats()[seat])
	picks := slices.DeleteFunc(slices.Clone(r.Seats[seat]), func(p engine.Pick) bool { return p.Agent != "" })
	for _, name := range names {
		pick := engine.Pick{Agent: name}
		if at := slices.IndexFunc(before, func(p engine.Pick) bool { return p.Agent == name }); at >= 0 {
			pick = before[at]
		}
		picks = append(picks, pick)
	}
	r.Seats[seat] = picks
}

// seatRole gives a role to whoever sits in a seat, or with "" leaves them their own.
func seatRole(r runner.Request, seat, role string) {
	r.Seats[seat] = slices.DeleteFunc(slices.Clone(r.Seats[seat]), func(p engine.Pick) bool { return p.Agent == "" })
	if role != "" {
		r.Seats[seat] = append(r.Seats[seat], engine.Pick{Role: role})
	}
}

// seatsOf lists either the required seats of a mode or the optional ones.
func seatsOf(mode *engine.Mode, required bool) []engine.Seat {
	return slices.DeleteFunc(mode.Seats(), func(seat engine.Seat) bool { return seat.MemberOf != "" || seat.Required != required })
}

// watch runs and shows a run. opening, unless it is empty, is the first message of a conversation.
func (sc *screens) watch(ctx context.Context, run *runner.Run, opening string) (*engine.Report, error) {
	return sc.display.Watch(ctx, sc.runner, run, opening)
}
