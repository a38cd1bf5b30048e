package config

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"palabre/engine/driver"
)

const probeTimeout = 2 * time.Second

// A Machine tells which agents can run here. It asks each Ollama address once,
// and is not safe for concurrent use.
type Machine struct {
	// OllamaURL is the --ollama-url flag.
	OllamaURL string

	probed map[string]Ollama
}

// Ollama is what a server said.
type Ollama struct {
	// Address is empty when it is not a valid one.
	Address string
	// Models are sorted.
	Models []string
	Err    error
}

// Reachable reports whether the server listed its models.
func (o Ollama) Reachable() bool { return o.Address != "" && o.Err == nil }

// Has reports whether the model is installed under exactly that name.
func (o Ollama) Has(model string) bool { return slices.Contains(o.Models, model) }

// PreferredModel is the default model if it is installed or nothing is, else the first that can chat.
func (o Ollama) PreferredModel() string {
	if len(o.Models) == 0 || o.Has(defaultOllamaModel) {
		return defaultOllamaModel
	}
	chats := func(model string) bool { return !strings.Contains(model, "embed") }
	return o.Models[max(slices.IndexFunc(o.Models, chats), 0)]
}

// Ollama asks the server of an agent, or the default one for the zero agent.
func (m *Machine) Ollama(ctx context.Context, agent driver.Config) Ollama {
	address, err := m.ollamaAddress(agent)
	if err != nil {
		return Ollama{Err: err}
	}
	if server, ok := m.probed[address]; ok {
		return server
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	server := Ollama{Address: address}
	server.Models, server.Err = listModels(ctx, address)
	if m.probed == nil {
		m.probed = map[string]Ollama{}
	}
	m.probed[address] = server
	return server
}

func (m *Machine) ollamaAddress(agent driver.Config) (string, error) {
	origin, written := "the baseUrl of "+agent.Name, cmp.Or(strings.TrimSpace(agent.BaseURL), defaultOllamaURL)
	if env := strings.TrimSpace(os.Getenv("OLLAMA_HOST")); env != "" {
		origin, written = "OLLAMA_HOST", env
	}
	if m.OllamaURL != "" {
		origin, written = "--ollama-url", m.OllamaURL
	}
	address, err := normalizeAddress(written)
	if err != nil {
		return "", fmt.Errorf("%s: %w", origin, err)
	}
	return address, nil
}

// Unavailable says why an agent of c cannot run here, or is empty when it can.
func (m *Machine) Unavailable(ctx context.Context, c *Config, name string) string {
	agent, err := c.Agent(name)
	if err != nil {
		return "agent missing from config: " + name
	}
	if agent.Type != typeOllama {
		if program := command(agent); program != "" && !installed(program) {
			return fmt.Sprintf("command not detected for %s: %s", name, program)
		}
		return ""
	}
	switch server := m.Ollama(ctx, agent); {
	case server.Address == "":
		return server.Err.Error()
	case !server.Reachable() && installed("ollama"):
		return "Ollama unreachable for " + name
	case !server.Reachable():
		return "Ollama not detected for " + name
	case !server.Has(agent.Model):
		return fmt.Sprintf("missing Ollama model for %s: %s", name, agent.Model)
	}
	return ""
}

func installed(command string) bool {
	_, err := exec.LookPath(command)
	return err == nil
}
