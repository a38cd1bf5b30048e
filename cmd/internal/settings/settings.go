// Package settings makes the changes to a config that `palabre config` and the wizard offer, each checked before it is saved.
package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/project"
	"palabre/engine/driver"
	"palabre/engine/text"
)

// An Editor changes one config. A detected one is first written as the user's own.
type Editor struct {
	Project project.Project
	Config  *config.Config
	Machine *config.Machine
}

// Defaults are new values for the config. What is nil or empty is left as it is.
type Defaults struct {
	// Clear removes all the defaults.
	Clear bool
	Pair  []string
	// AskAgents is removed when it is empty but not nil.
	AskAgents []string
	Turns     *int
	// A summary agent can be "none".
	SummaryAgent, AskSummaryAgent string
	Mode, Interface, Language     string
}

// Store checks every value before it saves any, and returns the new config.
func (e Editor) Store(d Defaults) (*config.Config, error) {
	changes, err := e.agentChanges(d)
	if err != nil {
		return nil, err
	}
	if d.Clear {
		changes = append(changes, config.Remove("defaults"))
	}
	if d.Turns != nil {
		if *d.Turns < 1 || *d.Turns > config.MaxTurns {
			return nil, fmt.Errorf("--turns cannot be %d; give a number from 1 to %d", *d.Turns, config.MaxTurns)
		}
		changes = append(changes, config.Set(*d.Turns, "defaults", "turns"))
	}
	if d.Mode != "" {
		if _, _, err := e.Project.Catalog().Mode(d.Mode); err != nil {
			return nil, err
		}
		changes = append(changes, config.Set(d.Mode, "defaults", "mode"))
	}
	if d.Interface != "" {
		if !slices.Contains(config.Interfaces(), d.Interface) {
			return nil, fmt.Errorf("unknown interface %q; %s", d.Interface, text.Hint(d.Interface, config.Interfaces()))
		}
		changes = append(changes, config.Set(d.Interface, "defaults", "interface"))
	}
	if d.Language != "" {
		language, err := config.ParseLanguage(d.Language)
		if err != nil {
			return nil, err
		}
		changes = append(changes, config.Set(language, "language"))
	}
	return e.Project.SaveConfig(e.Config, changes...)
}

func (e Editor) agentChanges(d Defaults) (changes []config.Change, err error) {
	named := slices.Concat(d.Pair, d.AskAgents)
	if d.Pair != nil {
		if len(d.Pair) != 2 {
			return nil, fmt.Errorf("--set-defaults takes two agents, not %d; for example --set-defaults codex claude", len(d.Pair))
		}
		changes = append(changes, config.Set(d.Pair[0], "defaults", "agentA"), config.Set(d.Pair[1], "defaults", "agentB"))
	}
	var panel []string
	for _, name := range d.AskAgents {
		if !slices.Contains(panel, name) {
			panel = append(panel, name)
		}
	}
	switch {
	case len(panel) > config.MaxAskAgents:
		return nil, fmt.Errorf("--ask-agents takes at most %d agents, not %d", config.MaxAskAgents, len(panel))
	case len(panel) > 0:
		changes = append(changes, config.Set(panel, "defaults", "askAgents"))
	case d.AskAgents != nil:
		changes = append(changes, config.Remove("defaults", "askAgents"))
	}
	for _, summary := range []struct{ key, name string }{{"summaryAgent", d.SummaryAgent}, {"askSummaryAgent", d.AskSummaryAgent}} {
		switch strings.ToLower(strings.TrimSpace(summary.name)) {
		case "":
		case "none", "0", "aucun", "disabled", "désactivé", "desactive":
			changes = append(changes, config.Remove("defaults", summary.key))
		default:
			changes = append(changes, config.Set(summary.name, "defaults", summary.key))
			named = append(named, summary.name)
		}
	}
	for _, name := range named {
		if _, err := e.Config.Agent(name); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// SyncAgents adds the agents that were installed since the config was written. It returns what it did, for a person.
func (e Editor) SyncAgents(ctx context.Context) (string, error) {
	changes, added, refreshed := e.Machine.Detect(ctx).Sync(e.Config)
	if len(changes) == 0 && !e.Config.Detected() {
		return e.Config.Path + " already has every detected agent.", nil
	}
	cfg, err := e.Project.SaveConfig(e.Config, changes...)
	if err != nil {
		return "", err
	}
	var done strings.Builder
	for _, name := range added {
		fmt.Fprintf(&done, "Added %s\n", name)
	}
	for _, name := range refreshed {
		fmt.Fprintf(&done, "Refreshed the command of %s\n", name)
	}
	return done.String() + "Saved " + cfg.Path, nil
}

// SetRelayView stores Palabre's relay.view, with the one value that is true of this program. It returns what it did, for a person.
func (e Editor) SetRelayView(view string) (string, error) {
	switch view {
	case "background":
	case "auto":
		return "", errors.New("--relay-view auto is a Palabre feature that is not in this program; give `palabre relay` the flag --open for an open Codex conversation")
	default:
		return "", fmt.Errorf("--relay-view cannot be %q; give background", view)
	}
	cfg, err := e.Project.SaveConfig(e.Config, config.Set(view, "relay", "view"))
	if err != nil {
		return "", err
	}
	return "relay.view is now background, in " + cfg.Path, nil
}

// OllamaAgent returns the agent that the Ollama settings are about, if the config has it.
func (e Editor) OllamaAgent() (driver.Config, bool) {
	agent, err := e.Config.Agent(config.OllamaAgent)
	if err != nil || agent.Type != "ollama" {
		return driver.Config{}, false
	}
	return agent, true
}

// SetOllamaModel gives the Ollama agent an installed model. With "", it keeps its own if
// that is installed, and otherwise gets the preferred one. It returns what it did, for a person.
func (e Editor) SetOllamaModel(ctx context.Context, model string) (string, error) {
	agent, configured := e.OllamaAgent()
	if !configured {
		return "", fmt.Errorf("the config has no Ollama agent named %s; start Ollama, then run `palabre config --sync-agents`", config.OllamaAgent)
	}
	server := e.Machine.Ollama(ctx, agent)
	if model == "" && server.Has(agent.Model) {
		model = agent.Model
	}
	model = cmp.Or(model, server.PreferredModel())
	switch {
	case server.Err != nil:
		return "", server.Err
	case len(server.Models) == 0:
		return "", fmt.Errorf("no model is installed at %s; run `ollama pull %s`", server.Address, model)
	case !server.Has(model):
		return "", fmt.Errorf("the model %q is not installed; run `ollama pull %[1]s`, or else: %s", model, text.Hint(model, server.Models))
	case model == agent.Model && !e.Config.Detected():
		return fmt.Sprintf("%s already uses %s", agent.Name, model), nil
	}
	cfg, err := e.Project.SaveConfig(e.Config, config.Set(model, "agents", agent.Name, "model"))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s now uses %s, in %s", agent.Name, model, cfg.Path), nil
}
