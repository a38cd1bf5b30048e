package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/config"
	"palabre/cmd/internal/mission"
	"palabre/cmd/internal/workspace"
	"palabre/engine"
	"palabre/engine/relay"
)

func (a *app) startMission(ctx context.Context, store mission.Store, args strictArgs) (mission.Mission, error) {
	mode, err := a.missionMode(ctx, args)
	var inputs map[string]any
	if err == nil {
		inputs, err = missionInputs(mode, args)
	}
	var session engine.Session
	if err == nil {
		session, err = a.missionSession()
	}
	if err != nil {
		return mission.Mission{}, mission.AsError(err, mission.InvalidArguments)
	}
	return store.Start(ctx, mode, engine.Options{Inputs: inputs, Session: session})
}

// missionMode loads the mode. A project's file decides what is relayed, so it must be trusted.
func (a *app) missionMode(ctx context.Context, args strictArgs) (*engine.Mode, error) {
	if args.has("trust-config") && !args.has("mode") {
		return nil, errors.New("--trust-config goes only with --mode here; trust a config with `palabre config --trust-config`")
	}
	modes := catalog.Catalog{Dir: a.dir, Home: a.home}
	mode, _, err := modes.Mode(cmp.Or(args.flags["mode"], "mission"))
	if err != nil {
		return nil, err
	}
	for path, source := range mode.Sources() {
		if modes.ScopeOf(path) == catalog.Project {
			if err := a.requireTrust(ctx, path, []byte(source)); err != nil {
				return nil, err
			}
		}
	}
	return mode, nil
}

// missionInputs translates the flags. Their bounds and defaults are the mode's.
func missionInputs(mode *engine.Mode, args strictArgs) (map[string]any, error) {
	if err := args.require("from", "to", "criteria"); err != nil {
		return nil, err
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

// missionSession notes which config the steps will use. Only they check it.
func (a *app) missionSession() (engine.Session, error) {
	path := config.GlobalPath(a.home)
	var cfg *config.Config
	var err error
	if file, findErr := config.Find(a.flags.Config, a.dir, a.home); findErr == nil {
		path = file.Path
		cfg, _ = file.Parse() // for its language alone
	} else if a.flags.Config != "" {
		path, err = filepath.Abs(a.flags.Config)
	}
	language, languageErr := config.ResolveLanguage(a.flags.Language, cfg)
	client := workspace.CurrentClient()
	return engine.Session{
		Config: path, Language: string(language), LanguageName: language.Name(), TimeZone: workspace.NewSession(a.now(), a.dir).TimeZone,
		Version: version(), Client: client.Name, ClientVersion: client.Version,
	}, cmp.Or(err, languageErr)
}

// missionHost gives a mission its one effect.
func (a *app) missionHost(_ context.Context, plan *engine.Plan) (engine.Host, error) {
	return engine.Host{Relay: func(ctx context.Context, req engine.RelayRequest) relay.Result {
		if req.Open {
			return relay.Refused(relay.Invalid("invalid-arguments", "a mission speaks only to a closed conversation"))
		}
		return a.relayForRun(ctx, plan.Setup().Session.Config, req)
	}}, nil
}
