package cli

import (
	"context"
	"fmt"

	"palabre/cmd/internal/config"
	"palabre/engine/driver"
	"palabre/engine/text"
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

func (e configEdit) ollamaAgent() (driver.Config, bool) {
	agent, err := e.cfg.Agent(config.OllamaAgent)
	if err != nil || agent.Type != "ollama" {
		return driver.Config{}, false
	}
	return agent, true
}

func (e configEdit) listOllamaModels(ctx context.Context) error {
	agent, configured := e.ollamaAgent()
	server := e.host.Ollama(ctx, agent)
	switch {
	case server.Address == "":
		return server.Err
	case e.flags.JSON:
		doc := ollamaModels{
			V: 1, Agent: config.OllamaAgent, Available: server.Reachable(), BaseURL: server.Address,
			CurrentModelInstalled: server.Has(agent.Model), InstalledModels: append([]string{}, server.Models...),
		}
		if configured {
			doc.CurrentModel = &agent.Model
		}
		return e.printIndentedJSON(doc)
	case !server.Reachable():
		e.printf("%v", server.Err)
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
	e.printf("Models at %s: %d", server.Address, len(server.Models))
	return e.printColumns(rows)
}

func (e configEdit) setOllamaModel(ctx context.Context) error {
	return e.chooseOllamaModel(ctx, func(string, config.Ollama) string { return e.SetOllamaModel })
}

func (e configEdit) syncOllamaModel(ctx context.Context) error {
	return e.chooseOllamaModel(ctx, func(current string, server config.Ollama) string {
		if server.Has(current) {
			return current
		}
		return server.PreferredModel()
	})
}

func (e configEdit) chooseOllamaModel(ctx context.Context, choose func(current string, server config.Ollama) string) error {
	agent, configured := e.ollamaAgent()
	if !configured {
		return fmt.Errorf("the config has no Ollama agent named %s; start Ollama, then run `palabre config --sync-agents`", config.OllamaAgent)
	}
	server := e.host.Ollama(ctx, agent)
	model := choose(agent.Model, server)
	switch {
	case server.Err != nil:
		return server.Err
	case len(server.Models) == 0:
		return fmt.Errorf("no model is installed at %s; run `ollama pull %s`", server.Address, model)
	case !server.Has(model):
		return fmt.Errorf("the model %q is not installed; run `ollama pull %[1]s`, or else: %s", model, text.Hint(model, server.Models))
	case model == agent.Model && !e.cfg.Detected():
		e.printf("%s already uses %s", agent.Name, model)
		return nil
	}
	cfg, err := e.saveConfig(e.cfg, config.Set(model, "agents", agent.Name, "model"))
	if err != nil {
		return err
	}
	e.printf("%s now uses %s, in %s", agent.Name, model, cfg.Path)
	return nil
}
