// Package config finds, reads, checks and edits the config file, and detects the agents of this machine.
package config

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/builtin"
	"palabre/engine/text"
)

// A Config is a parsed config file, or what detection offers in its place.
// A field of the wrong type is left at its zero value: Check reports it, and so does Resolve for an agent's.
type Config struct {
	// File is the zero value when the config comes from detection.
	File

	Language  string
	OutputDir string
	Defaults  Defaults
	// Agents are as written, in file order; Role may be empty. Resolve gives the one to open.
	Agents  []driver.Config
	Relay   Relay
	Context Context
	// MCPServers holds the entries that have no fault.
	MCPServers map[string]driver.MCPServer
	// Fallbacks holds each agent's `fallback`, as written.
	Fallbacks map[string][]string
	// Roles holds the instruction of each role that the file declares.
	Roles map[string]string

	source   string
	root     node
	problems []Problem
	// guessedModel is set while a detected config names an Ollama model without having asked the server.
	guessedModel bool
}

// scalars are the root's plain values.
type scalars struct {
	Language  string `json:"language"`
	OutputDir string `json:"outputDir"`
}

// The bounds of defaults.turns and defaults.askAgents.
const (
	MaxTurns     = 20
	MaxAskAgents = 4
)

// Interfaces lists the values of defaults.interface.
func Interfaces() []string { return []string{"tui", "terminal"} }

// Defaults fill in what a command line leaves out.
type Defaults struct {
	Interface       string   `json:"interface,omitempty"`
	Mode            string   `json:"mode,omitempty"`
	AgentA          string   `json:"agentA,omitempty"`
	AgentB          string   `json:"agentB,omitempty"`
	AskAgents       []string `json:"askAgents,omitempty"`
	SummaryAgent    string   `json:"summaryAgent,omitempty"`
	AskSummaryAgent string   `json:"askSummaryAgent,omitempty"`
	Turns           int      `json:"turns,omitempty"`
}

// Relay is what a relayed message may ask for.
type Relay struct {
	AllowedTasks       []string `json:"allowedTasks"`
	ReviewRepositories []string `json:"reviewRepositories"`
}

// Context bounds the files given to agents. A value that is not positive means the default.
type Context struct {
	MaxFileBytes  int64 `json:"maxFileBytes"`
	MaxTotalBytes int64 `json:"maxTotalBytes"`
}

// Parse reads the file's JSON. It fails only on bad syntax or when there is no agent, with a Problem.
func (f File) Parse() (*Config, error) {
	c, err := f.parseObject()
	if err != nil {
		return nil, err
	}
	agents := c.root.at("agents").object
	if len(agents) == 0 {
		return nil, c.problem(Error, "config-agents", []string{"agents"}, `"agents" must be an object with at least one agent`,
			"add one, or move the file away and run `palabre init`")
	}
	var top scalars
	c.decode(&top)
	c.Language, c.OutputDir = top.Language, top.OutputDir
	c.decode(&c.Defaults, "defaults")
	c.decode(&c.Relay, "relay")
	c.decode(&c.Context, "context")
	c.decodeServers()
	c.decodeRoles()
	for _, m := range agents {
		agent := driver.Config{Name: m.key}
		c.decode(&agent, "agents", m.key)
		c.decodeFallback(m.key)
		c.Agents = append(c.Agents, agent)
	}
	return c, nil
}

// Detected reports whether there is no file behind c.
func (c *Config) Detected() bool { return c.Path == "" }

// SoleAgent names the agent that takes both seats because nothing else was detected, or is empty.
func (c *Config) SoleAgent() string {
	if c.Detected() && c.Defaults.AgentA == c.Defaults.AgentB {
		return c.Defaults.AgentA
	}
	return ""
}

// Default returns defaults.<key> as JSON. Null, an empty string and an empty list count as unset.
func (c *Config) Default(key string) (json.RawMessage, bool) {
	value := c.root.at("defaults", key)
	if value.empty() {
		return nil, false
	}
	return value.raw, true
}

// Where gives "file:line:column" for a value such as ("defaults", "turns"), to open a message about it.
func (c *Config) Where(path ...string) string {
	return c.problem(Error, "", path, "", "").Where()
}

// OutputPath is the absolute folder of exports for a run in dir. c may be nil.
func (c *Config) OutputPath(dir string) string {
	out := "."
	if c != nil {
		out = filepath.Clean(strings.TrimSpace(c.OutputDir))
	}
	if out == "." {
		out = folderName
	}
	return absolute(dir, out)
}

// AgentNames lists the agents in file order.
func (c *Config) AgentNames() []string {
	names := make([]string, len(c.Agents))
	for i, agent := range c.Agents {
		names[i] = agent.Name
	}
	return names
}

// SplitModel reads "agent:model". An agent whose own name has a colon keeps it.
func (c *Config) SplitModel(written string) (agent, model string) {
	if slices.Contains(c.AgentNames(), written) {
		return written, ""
	}
	agent, model, _ = strings.Cut(written, ":")
	return agent, model
}

// Agent returns an agent as written. The error suggests a name.
func (c *Config) Agent(name string) (driver.Config, error) {
	i := slices.IndexFunc(c.Agents, func(agent driver.Config) bool { return agent.Name == name })
	if i < 0 {
		return driver.Config{}, fmt.Errorf("unknown agent %q; %s", name, text.Hint(name, c.AgentNames()))
	}
	return c.Agents[i], nil
}

// Overrides are the flags that change how an agent is opened.
type Overrides struct {
	OllamaURL  string
	PullModels bool
	// Timeout replaces each agent's timeoutMs when it is not zero.
	Timeout time.Duration
}

// Resolve returns the config to open for an agent. Its Type may name a native driver
// where the file says "cli": show people the Type that Agent returns.
func (c *Config) Resolve(ctx context.Context, name string, flags Overrides) (driver.Config, error) {
	agent, err := c.Agent(name)
	if err != nil {
		return agent, err
	}
	for _, p := range c.problems {
		// The contract makes an invalid maxOutputBytes mean the default.
		if p.Breaks("agents", name) && !p.Breaks("agents", name, "maxOutputBytes") {
			return agent, p
		}
	}
	agent.MCPServers = c.MCPServers
	agent.MaxOutputBytes = max(agent.MaxOutputBytes, 0)
	if flags.Timeout > 0 {
		agent.TimeoutMs = max(flags.Timeout.Milliseconds(), 1)
	}
	if agent.Type != typeOllama {
		return native(upgraded(agent)), nil
	}
	machine := Machine{OllamaURL: flags.OllamaURL}
	if agent.BaseURL, err = machine.ollamaAddress(agent); err != nil {
		return agent, err
	}
	if c.guessedModel {
		agent.Model = machine.Ollama(ctx, agent).PreferredModel()
	}
	if c.Detected() {
		agent.Temperature = nil // nobody has asked for the one that `init` would write
	}
	agent.AutoPullModel = agent.AutoPullModel || flags.PullModels
	return agent, nil
}

// Warnings returns what the driver of an agent has to say before a call in dir. It starts nothing.
func (c *Config) Warnings(name, dir string) []string {
	agent, _ := c.Agent(name) // an unknown agent, or one that cannot be opened, is reported elsewhere
	opened, _ := builtin.Registry().Open(native(upgraded(agent)))
	if warner, ok := opened.(driver.Warner); ok {
		return warner.Warnings(dir)
	}
	return nil
}
