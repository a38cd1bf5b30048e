package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/builtin"
	"palabre/engine/driver/ollama"
)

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
	// Models are sorted. LocalChat leaves out those that run in a cloud or only embed text, which are never chosen by default.
	Models, LocalChat []string
	Err               error
}

// Reachable reports whether the server listed its models.
func (o Ollama) Reachable() bool { return o.Address != "" && o.Err == nil }

// Has reports whether the model is installed under exactly that name.
func (o Ollama) Has(model string) bool { return slices.Contains(o.Models, model) }

// PreferredModel is the default model if it is installed or no other can chat on this machine, else the first that can.
func (o Ollama) PreferredModel() string {
	if len(o.LocalChat) == 0 || o.Has(defaultOllamaModel) {
		return defaultOllamaModel
	}
	return o.LocalChat[0]
}

// Ollama asks the server of an agent, or the default one for the zero agent.
func (m *Machine) Ollama(ctx context.Context, agent driver.Config) Ollama {
	address, err := m.ollamaAddress(agent)
	if err != nil {
		return Ollama{Err: err}
	}
	key := address + " " + agent.APIKeyEnv
	if server, ok := m.probed[key]; ok {
		return server
	}
	server := Ollama{Address: address}
	models, err := ollama.List(ctx, driver.Config{BaseURL: address, APIKeyEnv: agent.APIKeyEnv})
	server.Err = err
	for _, model := range models {
		server.Models = append(server.Models, model.Name)
		if model.LocalChat {
			server.LocalChat = append(server.LocalChat, model.Name)
		}
	}
	if m.probed == nil {
		m.probed = map[string]Ollama{}
	}
	m.probed[key] = server
	return server
}

// CheckFlag refuses an OllamaURL that is not an address. A wrong OLLAMA_HOST or baseUrl
// only makes its agents unavailable, since the command may not be about them.
func (m *Machine) CheckFlag() (err error) {
	if m.OllamaURL != "" {
		_, err = m.ollamaAddress(driver.Config{})
	}
	return err
}

func (m *Machine) ollamaAddress(agent driver.Config) (string, error) {
	origin, written := "the baseUrl of "+agent.Name, agent.BaseURL
	if env := os.Getenv("OLLAMA_HOST"); strings.Trim(env, " \t\"'") != "" {
		origin, written = "OLLAMA_HOST", env
	}
	if m.OllamaURL != "" {
		origin, written = "--ollama-url", m.OllamaURL
	}
	address, err := ollama.Address(written)
	if err != nil {
		return "", fmt.Errorf("%s: %w", origin, err)
	}
	return address, nil
}

// An Obstacle keeps an agent from running here.
type Obstacle struct {
	// Reason uses the exact wording that the catalogs' contract requires.
	Reason string
	Fix    string
}

// Obstacle returns nil when the agent of c can run here, as far as can be told without running it.
func (m *Machine) Obstacle(ctx context.Context, c *Config, name string) *Obstacle {
	agent, err := c.Agent(name)
	if err != nil {
		return &Obstacle{"agent missing from config: " + name, "add it, or run `palabre config --sync-agents`"}
	}
	if agent.Type == typeOllama {
		return m.Ollama(ctx, agent).obstacle(agent)
	}
	program := command(agent)
	if program == "" {
		return nil
	}
	if installed(program) {
		return startObstacle(ctx, agent)
	}
	fix := "install it, correct its command, or remove the agent"
	if install := installCommand(program); install != "" {
		fix = fmt.Sprintf("run `%s`, or remove the agent", install)
	}
	return &Obstacle{fmt.Sprintf("command not detected for %s: %s", name, program), fix}
}

// startObstacle tells why an installed program cannot start as the agent has it, such as a Windows script that is given a prompt as an argument.
func startObstacle(ctx context.Context, agent driver.Config) *Obstacle {
	failed := checkProgram(ctx, native(upgraded(agent)))
	if failed == nil {
		return nil
	}
	reason, fix, _ := strings.Cut(failed.Message, "; ")
	return &Obstacle{reason, cmp.Or(fix, "correct its command, or remove the agent")}
}

// checkProgram asks the agent's driver, which starts nothing for that.
func checkProgram(ctx context.Context, agent driver.Config) *driver.Error {
	opened, _ := builtin.Registry().Open(agent) // an agent that cannot be opened is reported elsewhere
	checker, ok := opened.(driver.Checker)
	if !ok {
		return nil
	}
	failed, _ := errors.AsType[*driver.Error](checker.Check(ctx, ""))
	return failed
}

func (o Ollama) obstacle(agent driver.Config) *Obstacle {
	failed, _ := errors.AsType[*driver.Error](o.Err)
	switch {
	case failed != nil && failed.Kind == driver.KindAuthFailed:
		return &Obstacle{"Ollama needs a valid key for " + agent.Name, "put it in an environment variable, and name that in the agent's apiKeyEnv"}
	case o.Address == "":
		return &Obstacle{o.Err.Error(), "correct that address"}
	case !o.Reachable() && installed("ollama"):
		return &Obstacle{"Ollama unreachable for " + agent.Name, "run `ollama serve`; nothing answers at " + o.Address}
	case !o.Reachable():
		return &Obstacle{"Ollama not detected for " + agent.Name, "install it from https://ollama.com, or remove the agent; nothing answers at " + o.Address}
	case !o.Has(agent.Model):
		return &Obstacle{
			fmt.Sprintf("missing Ollama model for %s: %s", agent.Name, agent.Model),
			fmt.Sprintf("run `ollama pull %s`, or set a model that `ollama list` shows", agent.Model),
		}
	}
	return nil
}

func installed(command string) bool {
	_, err := exec.LookPath(command)
	if errors.Is(err, exec.ErrDot) {
		// The file in the current folder is never run, but on Windows a driver looks past it.
		return checkProgram(context.Background(), driver.Config{Type: typeCLI, Command: command}) == nil
	}
	return err == nil
}
