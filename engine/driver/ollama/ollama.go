// Package ollama drives a model on an Ollama server.
package ollama

import (
	"context"
	"fmt"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
)

// New makes the driver of type "ollama".
func New(cfg driver.Config) (driver.Driver, error) {
	var err error
	if cfg.BaseURL, err = Address(cfg.BaseURL); err != nil {
		return nil, fmt.Errorf("agent %q: %w", cfg.Name, err)
	}
	if err := call.CheckKeyName(cfg); err != nil {
		return nil, err
	}
	return agent{cfg}, nil
}

type agent struct{ cfg driver.Config }

func enabled(setting *bool) bool { return setting == nil || *setting }

func (a agent) begin(req driver.Request) (session, error) {
	s := session{call.New(a.cfg, req)}
	if s.Model == "" {
		return s, s.Fail(driver.KindModelUnavailable, driver.Details{}, "has no model; set its model to one that `ollama list` shows")
	}
	return s, s.LoadKey()
}

func (a agent) Check(ctx context.Context, model string) error {
	s, err := a.begin(driver.Request{Model: model})
	if err != nil {
		return err
	}
	ctx, cancel := s.withShortTimeout(ctx, checkTimeout)
	defer cancel()
	if !enabled(a.cfg.ValidateModel) {
		return s.reachable(ctx)
	}
	found, installed, err := s.lookUp(ctx)
	if err == nil && found == nil && !a.cfg.AutoPullModel {
		return s.unavailable(installed)
	}
	return err
}

func (a agent) Ask(ctx context.Context, req driver.Request) (driver.Reply, error) {
	s, err := a.begin(req)
	if err != nil {
		return driver.Reply{}, err
	}
	inUse.add(s.Model, 1)
	defer inUse.add(s.Model, -1)
	model := &entry{Name: s.Model}
	if enabled(a.cfg.ValidateModel) {
		model, err = s.install(ctx)
	}
	if err == nil && enabled(a.cfg.UnloadOtherModels) && !model.remote() {
		err = s.unloadOthers(ctx)
	}
	if err != nil {
		return driver.Reply{}, err
	}
	c := &chat{session: s, window: s.fitWindow(ctx), schema: req.Schema != nil, system: a.cfg.SystemPrompt == "", options: true}
	reply, err := s.Resend(ctx, func() (driver.Reply, error) { return c.ask(ctx) },
		call.Extra{On: &c.schema, Words: append([]string{" format", `"format`, ".format"}, call.SchemaWords...), Suspect: true, Silences: true},
		call.Extra{On: &c.options, Words: []string{"truncate", "num_ctx"}, Suspect: true},
		call.Extra{On: &c.system, Words: call.SystemWords},
	)
	return reply, s.failure(err)
}
