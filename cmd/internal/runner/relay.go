package runner

import (
	"context"
	"errors"
	"fmt"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/trust"
	"palabre/engine"
	"palabre/engine/relay"
)

// relayEffect sends the messages of relay phases. The run's own export records them.
func (r Runner) relayEffect(configPath string) func(context.Context, engine.RelayRequest) relay.Result {
	return func(ctx context.Context, req engine.RelayRequest) relay.Result {
		return relay.Send(ctx, relayRequestOf(req), r.phaseRelayLoader(configPath))
	}
}

// checkRelays returns why a relay of the run would be refused, as far as that is known before the run. It starts nothing.
func (r Runner) checkRelays(run *Run) error {
	for _, known := range run.Plan.Relays() {
		req := relayRequestOf(known)
		req.Message = "not written yet"
		if req.Task == "" || req.PR == "" { // the run may yet give the other
			req.Task, req.PR = "", ""
		}
		if err := relay.Check(req, r.phaseRelayLoader(run.Config.Path)); err != nil {
			return fmt.Errorf("phase %q could not relay to %s: %w", known.Phase, known.To, err)
		}
	}
	return nil
}

// phaseRelayLoader ignores --trust-config, which approved the config at the start of the run and not what it has become since.
func (r Runner) phaseRelayLoader(configPath string) relay.Loader {
	r.TrustAll = false
	return r.RelayLoader(configPath, new(*config.Config))
}

// RelayLoader reads the config at path afresh for each call, and leaves the last good one in loaded.
func (r Runner) RelayLoader(path string, loaded **config.Config) relay.Loader {
	return func() (relay.Config, error) {
		cfg, err := r.StrictConfig(path)
		if _, untrusted := errors.AsType[*trust.UntrustedError](err); untrusted {
			return relay.Config{}, relay.Invalid("config-untrusted", "%v", err)
		} else if err != nil {
			return relay.Config{}, err
		}
		*loaded = cfg
		return relay.Config{
			Agents: cfg.Agents, Revision: string(cfg.Data),
			AllowedTasks: cfg.Relay.AllowedTasks, ReviewRepositories: cfg.Relay.ReviewRepositories,
		}, nil
	}
}

func relayRequestOf(req engine.RelayRequest) relay.Request {
	if req.Task == "consult" {
		req.Task = ""
	}
	return relay.Request{
		From: req.From, To: req.To, Message: req.Message, Subject: req.Subject,
		Task: req.Task, PR: req.PR, Open: req.Open, Timeout: req.Timeout,
	}
}
