package config

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"palabre/engine/driver"
)

// A Detection is what this machine offers.
type Detection struct {
	// commands holds the command of each tool that is on PATH, by agent name.
	commands map[string]string
	// Ollama is the zero value when the server was not asked.
	Ollama Ollama
}

// Detect looks for the known CLIs, without running them, and asks Ollama for its models.
func (m *Machine) Detect(ctx context.Context) Detection {
	return Detection{commands: findTools(), Ollama: m.Ollama(ctx, driver.Config{})}
}

func findTools() map[string]string {
	found := map[string]string{}
	for _, t := range tools() {
		if i := slices.IndexFunc(t.commands, installed); i >= 0 {
			found[t.name] = t.commands[i]
		}
	}
	return found
}

// Has reports whether the agent of that name, as `init` writes it, was found.
func (d Detection) Has(agent string) bool {
	return d.commands[agent] != "" || agent == OllamaAgent && d.Ollama.Reachable()
}

// Lack returns an error that says what to install when no agent can answer.
func (d Detection) Lack() error {
	if len(d.commands) > 0 || len(d.Ollama.LocalChat) > 0 {
		return nil
	}
	return fmt.Errorf("no agent was found. Install one of these:\n%s\nor watch scripted agents with `palabre demo`", InstallHelp())
}

func (d Detection) among(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !d.Has(name) })
}

// pair chooses the default agents: two, or fewer when no more were found.
func (d Detection) pair() []string {
	if best := d.among("codex", "claude"); len(best) == 2 {
		return best
	}
	if d.Has(OllamaAgent) {
		clis := d.among("codex", "claude", "opencode", "vibe", "antigravity", "gemini")
		return append(clis[:min(len(clis), 1)], OllamaAgent)
	}
	clis := d.among("codex", "claude", "antigravity", "opencode", "vibe", "gemini")
	return clis[:min(len(clis), 2)]
}

func defaultsFor(pair []string) Defaults {
	defaults := Defaults{Interface: "tui", Mode: "debate", AskAgents: pair, Turns: 4}
	if len(pair) < 2 {
		return defaults
	}
	summary := pair[1]
	for _, name := range []string{"claude", "codex", "antigravity", "vibe"} {
		if slices.Contains(pair, name) {
			summary = name
			break
		}
	}
	defaults.AgentA, defaults.AgentB = pair[0], pair[1]
	defaults.SummaryAgent, defaults.AskSummaryAgent = summary, summary
	return defaults
}

// Config is the config that `init` writes. lang may be empty.
func (d Detection) Config(lang Language) *Config { return d.config(lang, defaultsFor(d.pair())) }

func (d Detection) config(lang Language, defaults Defaults) *Config {
	var root node
	if lang != "" {
		root = root.apply(Set(lang, "language"))
	}
	root = root.apply(Set(folderName, "outputDir"), Set(defaults, "defaults"))
	for _, t := range tools() {
		if d.Has(t.name) || !t.optional {
			root = root.apply(Set(t.entryFor(cmp.Or(d.commands[t.name], t.commands[0])), "agents", t.name))
		}
	}
	root = root.apply(Set(ollamaEntry(d.Ollama.PreferredModel()), "agents", OllamaAgent))
	c, err := File{Data: root.raw}.Parse()
	if err != nil {
		panic("config: the detected config does not parse: " + err.Error())
	}
	return c
}

// ForRun is the config of a run that has no file. Only agents that can answer are defaults, and a
// single one takes both seats. Ollama is asked only when its answer could change the pair.
func (m *Machine) ForRun(ctx context.Context) (*Config, error) {
	d := Detection{commands: findTools()}
	hasBestPair := d.Has("codex") && d.Has("claude")
	if !hasBestPair {
		if server := m.Ollama(ctx, driver.Config{}); len(server.LocalChat) > 0 {
			d.Ollama = server
		} else if server.Address == "" && len(d.commands) == 0 {
			return nil, server.Err
		}
	}
	if err := d.Lack(); err != nil {
		return nil, err
	}
	pair := d.pair()
	defaults := defaultsFor(pair)
	defaults.AgentA, defaults.AgentB = pair[0], pair[len(pair)-1]
	c := d.config("", defaults)
	c.guessedModel = hasBestPair
	return c, nil
}

// InstallHelp lists how to get each agent, an indented line each.
func InstallHelp() string {
	var help strings.Builder
	for _, t := range tools() {
		if t.install != "" {
			fmt.Fprintf(&help, "  %-9s %s\n", t.name, t.install)
		}
	}
	fmt.Fprintf(&help, "  %-9s https://ollama.com, then `ollama pull %s`", typeOllama, defaultOllamaModel)
	return help.String()
}

// Sync lists the changes that add the detected agents that c lacks, and refresh the command
// of a known agent that no longer starts. A path, or a wrapper of the user's, is left alone.
func (d Detection) Sync(c *Config) (changes []Change, added, refreshed []string) {
	for _, t := range tools() {
		switch agent, err := c.Agent(t.name); {
		case !d.Has(t.name):
		case err != nil:
			changes = append(changes, Set(t.entryFor(d.commands[t.name]), "agents", t.name))
			added = append(added, t.name)
		case t.runs(agent.Command) && !strings.ContainsAny(agent.Command, `/\`) && !installed(agent.Command):
			changes = append(changes, Set(d.commands[t.name], "agents", t.name, "command"))
			refreshed = append(refreshed, t.name)
		}
	}
	if _, err := c.Agent(OllamaAgent); err != nil && d.Has(OllamaAgent) {
		changes = append(changes, Set(ollamaEntry(d.Ollama.PreferredModel()), "agents", OllamaAgent))
		added = append(added, OllamaAgent)
	}
	return changes, added, refreshed
}
