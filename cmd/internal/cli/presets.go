package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/legacy"
	"palabre/cmd/internal/runner"
	"palabre/engine"
)

type presetsCmd struct{}

type presetCatalog struct {
	V       int           `json:"v"`
	Presets []presetEntry `json:"presets"`
}

func (presetCatalog) SchemaName() string { return "presets" }

type presetEntry struct {
	Name               string   `json:"name"`
	AgentA             string   `json:"agentA"`
	AgentB             string   `json:"agentB"`
	Available          bool     `json:"available"`
	MissingAgents      []string `json:"missingAgents"`
	UnavailableReasons []string `json:"unavailableReasons"`
	Error              string   `json:"error,omitempty"`

	agents []string
}

func (presetsCmd) Run(ctx context.Context, a *app) error {
	machine := a.Machine()
	cfg, err := a.ConfigOrDetected(ctx, machine)
	if err != nil {
		return err
	}
	doc := presetCatalog{V: 1}
	rows := [][]string{{"PRESET", "AGENTS", "STATUS"}}
	for _, found := range a.Catalog().Presets() {
		entry := presetEntry{Name: found.Name, MissingAgents: []string{}, UnavailableReasons: []string{}}
		if preset, err := a.Catalog().Preset(found.Path); err != nil {
			entry.Error = err.Error()
		} else {
			entry.AgentA, entry.AgentB = legacy.Pair(preset)
			entry.agents = agentsOf(preset)
			entry.check(ctx, machine, cfg)
		}
		doc.Presets = append(doc.Presets, entry)
		rows = append(rows, []string{entry.Name, strings.Join(entry.agents, ", "), entry.status()})
	}
	if a.JSON {
		return a.PrintJSON(doc)
	}
	return a.PrintColumns(rows)
}

func agentsOf(preset *engine.Preset) (agents []string) {
	seats := preset.Seats()
	for _, seat := range slices.Sorted(maps.Keys(seats)) {
		for _, agent := range runner.AgentNames(seats[seat]) {
			if !slices.Contains(agents, agent) {
				agents = append(agents, agent)
			}
		}
	}
	return agents
}

func (e *presetEntry) check(ctx context.Context, machine *config.Machine, cfg *config.Config) {
	for _, agent := range e.agents {
		if obstacle := machine.Obstacle(ctx, cfg, agent); obstacle != nil {
			e.MissingAgents = append(e.MissingAgents, agent)
			e.UnavailableReasons = append(e.UnavailableReasons, obstacle.Reason)
		}
	}
	e.Available = len(e.MissingAgents) == 0
}

func (e *presetEntry) status() string {
	switch {
	case e.Error != "":
		return "has mistakes; `palabre validate` shows them"
	case !e.Available:
		return "needs " + strings.Join(e.MissingAgents, " and ")
	}
	return "available"
}
