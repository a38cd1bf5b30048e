package runner

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"palabre/cmd/internal/config"
	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/driver/builtin"
	"palabre/presets"
)

// Agents lists a config's agents as the engine takes them.
func Agents(configs []driver.Config) []engine.Agent {
	agents := make([]engine.Agent, len(configs))
	for i, cfg := range configs {
		agents[i] = engine.Agent{Name: cfg.Name, Type: cfg.Type, Role: cmp.Or(cfg.Role, presets.Roles()[0].Name)}
	}
	return agents
}

// fallbacksOf lists a config's fallbacks as the engine takes them.
func fallbacksOf(cfg *config.Config) map[string][]engine.Pick {
	fallbacks := map[string][]engine.Pick{}
	for agent, all := range cfg.Fallbacks {
		for _, written := range all {
			var pick engine.Pick
			pick.Agent, pick.Model = cfg.SplitModel(written)
			fallbacks[agent] = append(fallbacks[agent], pick)
		}
	}
	return fallbacks
}

func (r Runner) drivers(ctx context.Context, cfg *config.Config, calls CallOptions) engine.Drivers {
	overrides := config.Overrides{OllamaURL: r.OllamaURL, PullModels: calls.PullModels, Timeout: calls.Timeout}
	return openOnce(builtin.Registry(), func(name string) (driver.Config, error) { return cfg.Resolve(ctx, name, overrides) })
}

// openOnce opens each agent's driver when it is first needed.
func openOnce(registry driver.Registry, resolve func(name string) (driver.Config, error)) engine.Drivers {
	var mu sync.Mutex
	opened := map[string]driver.Driver{}
	return func(name string) (driver.Driver, error) {
		mu.Lock()
		defer mu.Unlock()
		if opened[name] != nil {
			return opened[name], nil
		}
		cfg, err := resolve(name)
		if err != nil {
			return nil, err
		}
		d, err := registry.Open(cfg)
		if err == nil {
			opened[name] = d
		}
		return d, err
	}
}

// ask serves as engine.Host.Ask.
func (run *Run) ask(ctx context.Context, call engine.Call) (driver.Reply, error) {
	reply, err := run.drivers.Ask(ctx, call)
	_, phaseHasTimeout := ctx.Deadline()
	if failure, ok := errors.AsType[*driver.Error](err); ok && (failure.Kind != driver.KindTimeout || !phaseHasTimeout) {
		hinted := *failure
		hinted.Message += run.flagHint(call.Agent.Name, failure.Kind, failure.Details)
		err = &hinted
	}
	return reply, err
}

// flagHint ends a driver's message, which names only the config, with the flag that does the same for one run.
func (run *Run) flagHint(agent string, kind driver.Kind, details driver.Details) string {
	configured, _ := run.Config.Agent(agent) // an unknown agent has no setting
	switch {
	case kind == driver.KindTimeout, kind == driver.KindIdleTimeout && configured.IdleTimeoutMs <= 0:
		return ", or pass --timeout"
	case kind == driver.KindModelUnavailable && configured.Type == "ollama" && details.Model != "":
		return ", or pass --pull-models"
	}
	return ""
}

// agentWarnings are those of the seated agents' drivers, and of their fallbacks'.
func (run *Run) agentWarnings(dir string) (warnings []string) {
	seen := map[string]bool{}
	agents := run.Plan.Setup().Agents
	for _, fallback := range run.Plan.Fallbacks() {
		agents = append(agents, fallback.By...)
	}
	for _, agent := range agents {
		if !seen[agent.Name] {
			seen[agent.Name] = true
			warnings = append(warnings, run.Config.Warnings(agent.Name, dir)...)
		}
	}
	return warnings
}
