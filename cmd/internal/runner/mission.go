package runner

import (
	"context"
	"path/filepath"
	"slices"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/mission"
	"palabre/engine"
	"palabre/engine/relay"
)

// StartMission stores a new mission, and sends nothing.
func (r Runner) StartMission(ctx context.Context, mode *engine.Mode, inputs map[string]any) (mission.Mission, error) {
	opts, err := r.missionOptions()
	if err != nil {
		return mission.Mission{}, mission.AsError(err, mission.InvalidArguments)
	}
	opts.Inputs = inputs
	m, plan, err := r.Missions().Start(ctx, mode, opts)
	if err == nil && hasAction(mode.Graph(), "run") {
		err = r.Trust().RecordRun(m.JournalPath(), plan)
	}
	return m, err
}

// Missions holds the project's missions.
func (r Runner) Missions() mission.Store { return mission.Store{Dir: r.Dir, Now: r.Now} }

// missionOptions notes which config the steps will use. Only its language and agent names are read here, so only the steps need it approved.
func (r Runner) missionOptions() (opts engine.Options, err error) {
	path := config.GlobalPath(r.Home)
	var cfg *config.Config
	if file, findErr := config.Find(r.ConfigPath, r.Dir, r.Home); findErr == nil {
		path = file.Path
		cfg, _ = file.Parse() // a step reports a broken one
	} else if r.ConfigPath != "" {
		if path, err = filepath.Abs(r.ConfigPath); err != nil {
			return opts, err
		}
	}
	if cfg != nil {
		opts.Agents, opts.Roles, opts.Defaults = Agents(cfg.Agents), cfg.Roles, cfg.Default
	}
	opts.Session, err = r.NewSession(r.Now(), cfg)
	opts.Session.Config = path
	return opts, err
}

// StepMission gives a mission one step with those fields.
func (r Runner) StepMission(ctx context.Context, m *mission.Mission, fields map[string]any) (mission.Outcome, error) {
	return m.Step(ctx, fields, func(plan *engine.Plan) (engine.Host, error) { return r.missionHost(ctx, *m, plan) })
}

// missionHost gives a mission its effects. Only a user's variation of the mode asks agents or runs programs.
func (r Runner) missionHost(ctx context.Context, m mission.Mission, plan *engine.Plan) (engine.Host, error) {
	configPath := plan.Setup().Session.Config
	host := engine.Host{Relay: func(ctx context.Context, req engine.RelayRequest) relay.Result {
		if req.Open {
			refusal := relay.Refused(relay.Invalid("invalid-arguments", "a mission speaks only to a closed conversation"))
			refusal.Mode = "open"
			return refusal
		}
		return r.relayEffect(configPath)(ctx, req)
	}}
	graph := plan.Mode().Graph()
	if hasAction(graph, "run") {
		if !r.Trust().IsOwnRun(m.JournalPath(), plan) {
			return host, &mission.Error{Kind: mission.InvalidState, Message: "this mission runs programs, and you did not start it; start another"}
		}
		host.Run = engine.Exec
	}
	if hasAction(graph, "ask") {
		cfg, err := r.StrictConfig(configPath)
		if err == nil {
			run := r.newRun(ctx, cfg, CallOptions{})
			run.Plan, host.Ask = plan, run.drivers.Ask
			err = r.preflight(ctx, run)
		}
		if err != nil {
			return host, mission.AsError(err, mission.InvalidState)
		}
	}
	return host, nil
}

func hasAction(graph *engine.Graph, action string) bool {
	return graph != nil && slices.ContainsFunc(graph.Phases, func(ph engine.Phase) bool {
		return ph.Action == action || hasAction(ph.Callee, action) || hasAction(&engine.Graph{Phases: ph.Branches}, action)
	})
}
