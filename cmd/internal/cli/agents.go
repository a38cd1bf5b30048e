package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/terminal"
)

type agentsCmd struct{}

type agentCatalog struct {
	V        int          `json:"v"`
	Roles    []string     `json:"roles"`
	Agents   []agentEntry `json:"agents"`
	Defaults struct {
		AskAgents []string `json:"askAgents"`
	} `json:"defaults"`
}

func (agentCatalog) SchemaName() string { return "agents" }

type agentEntry struct {
	Name              string   `json:"name"`
	Type              string   `json:"type"`
	Role              string   `json:"role"`
	Available         bool     `json:"available"`
	UnavailableReason string   `json:"unavailableReason,omitempty"`
	Warnings          []string `json:"warnings,omitempty"`
}

func (agentsCmd) Run(ctx context.Context, a *app) error {
	machine := a.Machine()
	cfg, err := a.ConfigOrDetected(ctx, machine)
	if err != nil {
		return err
	}
	doc := agentCatalog{V: 1, Roles: cfg.RoleNames()}
	doc.Defaults.AskAgents = defaultAskAgents(cfg.Defaults)
	for _, agent := range cfg.Agents {
		entry := agentEntry{Name: agent.Name, Type: agent.Type, Role: agent.Role, Available: true, Warnings: cfg.Warnings(agent.Name, a.Dir)}
		if obstacle := machine.Obstacle(ctx, cfg, agent.Name); obstacle != nil {
			entry.Available, entry.UnavailableReason = false, obstacle.Reason
		}
		doc.Agents = append(doc.Agents, entry)
	}
	slices.SortStableFunc(doc.Agents, func(x, y agentEntry) int {
		return strings.Compare(strings.ToLower(x.Name), strings.ToLower(y.Name))
	})
	if a.JSON {
		return a.PrintJSON(doc)
	}
	rows := [][]string{{"AGENT", "TYPE", "ROLE", "MODEL", "STATUS"}}
	for _, entry := range doc.Agents {
		agent, _ := cfg.Agent(entry.Name) // listed just above
		rows = append(rows, []string{entry.Name, entry.Type, entry.Role, cmp.Or(agent.Model, "-"), cmp.Or(entry.UnavailableReason, "available")})
	}
	a.Printf("Config: %s\n", configOrigin(cfg))
	err = a.PrintColumns(rows)
	for _, entry := range doc.Agents {
		for _, warning := range entry.Warnings {
			a.Printf("Warning: %s", terminal.Inline(warning))
		}
	}
	return err
}

func defaultAskAgents(d config.Defaults) []string {
	if len(d.AskAgents) > 0 {
		return d.AskAgents
	}
	return slices.DeleteFunc([]string{d.AgentA, d.AgentB}, func(name string) bool { return name == "" })
}

func configOrigin(cfg *config.Config) string {
	return cmp.Or(cfg.Path, "none, so the detected agents are used (`palabre init` writes one)")
}
