package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/mission"
	"palabre/engine"
	"palabre/engine/relay"
)

func (a *app) startMission(ctx context.Context, store mission.Store, args strictArgs) (m mission.Mission, err error) {
	var opts engine.Options
	mode, err := a.missionMode(ctx, args)
	if err == nil {
		opts, err = a.missionOptions()
	}
	if err == nil {
		opts.Inputs, err = missionInputs(mode, args)
	}
	if err != nil {
		return m, mission.AsError(err, mission.InvalidArguments)
	}
	m, plan, err := store.Start(ctx, mode, opts)
	if err == nil && hasAction(mode.Graph(), "run") {
		// A journal may come with a cloned project, so it is the user's own store that says who started it.
		err = a.trustStore().Trust(m.JournalPath(), claims(plan))
	}
	return m, err
}

func (a *app) missionMode(ctx context.Context, args strictArgs) (*engine.Mode, error) {
	if args.has("trust-config") && !args.has("mode") {
		return nil, errors.New("--trust-config goes only with --mode here; trust a config with `palabre config --trust-config`")
	}
	mode, _, err := a.catalog().Mode(cmp.Or(args.flags["mode"], "mission"))
	if err != nil {
		return nil, err
	}
	return mode, a.trustRequest(ctx, request{mode: mode})
}

// missionInputs translates the flags. Their bounds and defaults are the mode's.
func missionInputs(mode *engine.Mode, args strictArgs) (map[string]any, error) {
	if err := args.require("from", "to", "criteria"); err != nil {
		return nil, err
	}
	if strings.TrimSpace(args.words[0]) == "" || strings.TrimSpace(args.flags["criteria"]) == "" {
		return nil, errors.New("neither the objective nor --criteria can be blank")
	}
	from, fromErr := relay.ParseRef(args.flags["from"])
	to, toErr := relay.ParseRef(args.flags["to"])
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	if from.Session == to.Session {
		return nil, errors.New("--from and --to name the same conversation")
	}
	inputs := map[string]any{engine.Subject: args.words[0], "from": from.String(), "to": to.String()}
	declared := mode.Inputs()
	for _, pair := range [][2]string{
		{"criteria", "criteria"}, {"tasks", "tasks"}, {"max-steps", "maxSteps"}, {"max-duration", "maxDuration"}, {"timeout", "timeout"},
	} {
		flag, name := pair[0], pair[1]
		if !args.has(flag) {
			continue
		}
		at := slices.IndexFunc(declared, func(input engine.Input) bool { return input.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("--%s: mode %q has no input %s", flag, mode.Name(), name)
		}
		var err error
		if inputs[name], err = declared[at].Parse(args.flags[flag]); err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
	}
	return inputs, nil
}

// missionOptions notes which config the steps will use. It lends its language and the agents
// of a variation's seats, and runs nothing here, so only the steps check it.
func (a *app) missionOptions() (opts engine.Options, err error) {
	path := config.GlobalPath(a.home)
	var cfg *config.Config
	if file, findErr := config.Find(a.flags.Config, a.dir, a.home); findErr == nil {
		path = file.Path
		cfg, _ = file.Parse()
		if cfg != nil {
			opts.Agents, opts.Defaults = agentsOf(cfg.Agents), cfg.Default
		}
	} else if a.flags.Config != "" {
		if path, err = filepath.Abs(a.flags.Config); err != nil {
			return opts, err
		}
	}
	opts.Session, err = a.newSession(a.now(), a.flags.Language, cfg)
	opts.Session.Config = path
	return opts, err
}

// missionHost gives a mission its effects. Only a variation asks agents or runs programs.
func (a *app) missionHost(ctx context.Context, m mission.Mission, plan *engine.Plan) (engine.Host, error) {
	configPath := plan.Setup().Session.Config
	host := engine.Host{Relay: func(ctx context.Context, req engine.RelayRequest) relay.Result {
		if req.Open {
			return relay.Refused(relay.Invalid("invalid-arguments", "a mission speaks only to a closed conversation"))
		}
		return a.relayForRun(ctx, configPath, req)
	}}
	graph := plan.Mode().Graph()
	if hasAction(graph, "run") {
		if !a.trustStore().Trusted(m.JournalPath(), claims(plan)) {
			return host, &mission.Error{Kind: mission.InvalidState, Message: "this mission runs programs, and you did not start it; start another"}
		}
		host.Run = engine.Exec
	}
	if hasAction(graph, "ask") {
		cfg, err := a.strictConfig(configPath)
		if err == nil {
			j := a.newJob(ctx, cfg, liveFlags{})
			j.plan, host.Ask = plan, j.drivers.Ask
			err = a.preflight(ctx, j)
		}
		if err != nil {
			return host, mission.AsError(err, mission.InvalidState)
		}
	}
	return host, nil
}

func hasAction(graph *engine.Graph, action string) bool {
	return graph != nil && slices.ContainsFunc(graph.Phases, func(ph engine.Phase) bool {
		return ph.Action == action || hasAction(ph.Callee, action)
	})
}
