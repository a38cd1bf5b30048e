package cli

import (
	"cmp"
	"context"

	"palabre/cmd/internal/config"
	"palabre/engine"
	"palabre/engine/relay"
)

// relayForRun sends the message of a relay phase. The run's own export records it.
func (a *app) relayForRun(ctx context.Context, configPath string, req engine.RelayRequest) relay.Result {
	return relay.Send(ctx, relayRequestOf(req), a.runLoader(configPath))
}

// checkRelayForRun returns why relayForRun would refuse req, and sends nothing. The message may be left out.
func (a *app) checkRelayForRun(configPath string, req engine.RelayRequest) error {
	req.Message = cmp.Or(req.Message, "not written yet")
	return relay.Check(relayRequestOf(req), a.runLoader(configPath))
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
