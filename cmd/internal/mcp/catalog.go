package mcp

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/terminal"
	"palabre/engine"
)

// tools lists the modes that need no person. What is wrong with a file is a warning here, and an error for the call that needs it.
func (s Server) tools(ctx context.Context) (tools []tool) {
	warn := func(err error) {
		if err != nil {
			terminal.Terminal{Err: s.Log}.Warnf("%v", err)
		}
	}
	catalog, approvals := s.Runner.Catalog(), s.Runner.Trust()
	agents, err := s.usableAgents(ctx)
	warn(err)
	var presets []namedPreset
	for _, entry := range catalog.Presets() {
		preset, err := catalog.Preset(entry.Name)
		warn(err)
		if err == nil {
			presets = append(presets, namedPreset{entry.Name, preset})
		}
	}
	toolName := regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	for _, entry := range catalog.Modes() {
		mode, _, err := catalog.Mode(entry.Name)
		if err == nil && !toolName.MatchString(entry.Name) {
			err = fmt.Errorf("%s is not served, since a tool's name keeps to ASCII letters, digits, - and _; rename the file", entry.Path)
		}
		warn(err)
		if err != nil || mode.Waits() {
			continue
		}
		served := tool{Name: entry.Name, Mode: mode, Agents: agents}
		warn(approvals.RequireMode(ctx, mode, nil))
		for _, preset := range presets {
			if preset.serves(mode, agents) {
				served.Presets = append(served.Presets, preset.name)
				warn(approvals.RequireMode(ctx, mode, preset.Preset))
			}
		}
		tools = append(tools, served)
	}
	return tools
}

// usableAgents names the agents that can run here.
func (s Server) usableAgents(ctx context.Context) ([]string, error) {
	cfg, err := s.Runner.RunConfig(ctx)
	if err != nil {
		return nil, err
	}
	machine := s.Runner.Machine()
	return slices.DeleteFunc(cfg.AgentNames(), func(name string) bool { return machine.Obstacle(ctx, cfg, name) != nil }), nil
}

type namedPreset struct {
	name string
	*engine.Preset
}

// serves reports whether the preset is for that mode, and needs no agent but those.
func (p namedPreset) serves(mode *engine.Mode, agents []string) bool {
	for _, picks := range p.Seats() {
		if slices.ContainsFunc(runner.AgentNames(picks), func(name string) bool { return !slices.Contains(agents, name) }) {
			return false
		}
	}
	return runner.PresetFits(p.Preset, mode)
}
