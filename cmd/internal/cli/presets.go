package cli

import (
	"cmp"
	"context"
	"strings"

	"gopkg.in/yaml.v3"

	"palabre/presets"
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
}

func (presetsCmd) Run(ctx context.Context, a *app) error {
	machine := a.machine()
	cfg, err := a.configOrDetected(ctx, machine)
	if err != nil {
		return err
	}
	doc := presetCatalog{V: 1}
	rows := [][]string{{"PRESET", "AGENTS", "STATUS"}}
	for _, name := range presets.Names() {
		var preset struct {
			Seats map[string]struct{ Agent string }
		}
		data, err := presets.FS.ReadFile(name + ".yaml")
		if err := cmp.Or(err, yaml.Unmarshal(data, &preset)); err != nil {
			return err
		}
		agents := []string{preset.Seats["a"].Agent, preset.Seats["b"].Agent}
		entry := presetEntry{Name: name, AgentA: agents[0], AgentB: agents[1], MissingAgents: []string{}, UnavailableReasons: []string{}}
		for _, agent := range agents {
			if obstacle := machine.Obstacle(ctx, cfg, agent); obstacle != nil {
				entry.MissingAgents = append(entry.MissingAgents, agent)
				entry.UnavailableReasons = append(entry.UnavailableReasons, obstacle.Reason)
			}
		}
		status := "available"
		if entry.Available = len(entry.MissingAgents) == 0; !entry.Available {
			status = "needs " + strings.Join(entry.MissingAgents, " and ")
		}
		doc.Presets = append(doc.Presets, entry)
		rows = append(rows, []string{name, strings.Join(agents, ", "), status})
	}
	if a.flags.JSON {
		return a.printJSON(doc)
	}
	return a.printColumns(rows)
}
