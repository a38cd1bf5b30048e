package cli

import (
	"cmp"
	"context"
	"fmt"

	"palabre/cmd/internal/config"
	"palabre/engine"
	"palabre/engine/relay"
)

// relayForRun sends the message of a relay phase. The run's own export records it.
func (a *app) relayForRun(ctx context.Context, configPath string, req engine.RelayRequest) relay.Result {
	return relay.Send(ctx, relayRequestOf(req), a.runLoader(configPath))
}

// relayEffect is relayForRun as an engine.Host takes it.
func (a *app) relayEffect(configPath string) func(context.Context, engine.RelayRequest) relay.Result {
	return func(ctx context.Context, req engine.RelayRequest) relay.Result {
		return a.relayForRun(ctx, configPath, req)
	}
}

// checkRelays returns why a relay of the job would be refused, as far as that is known before the run. It starts nothing.
func (a *app) checkRelays(j *job) error {
	for _, known := range j.plan.Relays() {
		req := relayRequestOf(known)
		req.From, req.Message = cmp.Or(req.From, req.To), "not written yet"
		if req.Task == "" || req.PR == "" { // the run may yet give the other
			req.Task, req.PR = "", ""
		}
		if err := relay.Check(req, a.runLoader(j.cfg.Path)); err != nil {
			return fmt.Errorf("phase %q could not relay to %s: %w", known.Phase, known.To, err)
		}
	}
	return nil
}

// runLoader ignores --trust-config, which approved the config at the start of the run and not what it has become since.
func (a *app) runLoader(configPath string) relay.Loader {
	strict := *a
	strict.flags = &globalFlags{}
	return strict.relayLoader(configPath, new(*config.Config))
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
