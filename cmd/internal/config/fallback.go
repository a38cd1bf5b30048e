package config

import (
	"encoding/json"
	"fmt"
	"slices"

	"palabre/engine/text"
)

const fallbackKey = "fallback"

// decodeFallback takes a list of names, or one.
func (c *Config) decodeFallback(agent string) {
	n := c.root.at("agents", agent, fallbackKey)
	if n.empty() {
		return
	}
	names := make([]string, 1)
	if json.Unmarshal(n.raw, &names[0]) != nil && json.Unmarshal(n.raw, &names) != nil {
		c.wrongType([]string{"agents", agent, fallbackKey}, `a list of agents, such as ["codex"]`)
		return
	}
	if c.Fallbacks == nil {
		c.Fallbacks = map[string][]string{}
	}
	c.Fallbacks[agent] = names
}

func (k checker) fallback(agent string) {
	at, names := []string{"agents", agent, fallbackKey}, k.c.AgentNames()
	for _, written := range k.c.Fallbacks[agent] {
		if name, _ := k.c.SplitModel(written); !slices.Contains(names, name) {
			k.fail("config-agent", at, fmt.Sprintf("names the unknown agent %q", name), text.Hint(name, names))
		} else if written == agent {
			k.fail("config-agent", at, "names the agent itself", fmt.Sprintf("name another, or another model as %s:<model>", agent))
		}
	}
}
