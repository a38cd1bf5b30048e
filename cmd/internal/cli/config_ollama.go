package cli

import (
	"context"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/settings"
)

type ollamaModels struct {
	V                     int      `json:"v"`
	Agent                 string   `json:"agent"`
	Available             bool     `json:"available"`
	BaseURL               string   `json:"baseUrl"`
	CurrentModel          *string  `json:"currentModel"`
	CurrentModelInstalled bool     `json:"currentModelInstalled"`
	InstalledModels       []string `json:"installedModels"`
}

func (ollamaModels) SchemaName() string { return "ollama-models" }

func (a *app) listOllamaModels(ctx context.Context, editor settings.Editor) error {
	agent, configured := editor.OllamaAgent()
	server := editor.Machine.Ollama(ctx, agent)
	switch {
	case server.Address == "":
		return server.Err
	case a.JSON:
		doc := ollamaModels{
			V: 1, Agent: config.OllamaAgent, Available: server.Reachable(), BaseURL: server.Address,
			CurrentModelInstalled: server.Has(agent.Model), InstalledModels: append([]string{}, server.Models...),
		}
		if configured {
			doc.CurrentModel = &agent.Model
		}
		return a.PrintIndentedJSON(doc)
	case !server.Reachable():
		a.Printf("%v", server.Err)
		return nil
	}
	rows := [][]string{}
	for _, model := range server.Models {
		rows = append(rows, []string{"  " + model, ""})
		if model == agent.Model {
			rows[len(rows)-1][1] = "used by " + agent.Name
		}
	}
	if configured && !server.Has(agent.Model) {
		rows = append(rows, []string{"  " + agent.Model, "used by " + agent.Name + ", but not installed"})
	}
	a.Printf("Models at %s: %d", server.Address, len(server.Models))
	return a.PrintColumns(rows)
}
