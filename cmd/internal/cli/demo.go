package cli

import (
	"context"
	"slices"
	"time"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/demo"
	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/driver/script"
)

type demoCmd struct {
	Stream bool `help:"Send text as it arrives: delta events in NDJSON."`
}

func (c *demoCmd) Run(ctx context.Context, a *app) error {
	mode, _, err := a.catalog().Mode(engine.BuiltinPrefix + defaultMode + ".yaml")
	if err != nil {
		return err
	}
	session, err := a.newSession(a.now(), a.flags.Language, nil)
	if err != nil {
		return err
	}
	agents := demo.Agents()
	plan, err := mode.Plan(engine.Options{
		Inputs:  map[string]any{engine.Subject: demo.Subject},
		Seats:   map[string][]engine.Pick{"a": {{Agent: agents[0].Name}}, "b": {{Agent: agents[1].Name}}},
		Agents:  agentsOf(agents),
		Session: session,
	})
	if err != nil {
		return err
	}
	var pause time.Duration
	if isTerminal(a.stdout) {
		pause = 35 * time.Millisecond
	}
	drivers := openOnce(driver.Registry{"script": script.Paced(pause)}, func(name string) (driver.Config, error) {
		return agents[slices.IndexFunc(agents, func(agent driver.Config) bool { return agent.Name == name })], nil
	})
	return a.watch(ctx, &job{
		plan: plan, cfg: &config.Config{}, drivers: drivers, live: liveFlags{Stream: c.Stream}, preamble: []engine.Event{engine.Notice(demo.Notice)},
	})
}
