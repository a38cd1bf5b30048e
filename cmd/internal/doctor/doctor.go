// Package doctor checks a user's set-up without calling any model.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/export"
	"palabre/cmd/internal/project"
)

// A Level is how a check came out.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning       = Level(config.Warning)
	Error         = Level(config.Error)
)

// A Check is one finding.
type Check struct {
	Section string `json:"section"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	// Fix says how to fix anything but OK.
	Fix string `json:"fix,omitempty"`
}

// examine returns the checks, section by section.
func examine(ctx context.Context, p project.Project) []Check {
	e := examination{Project: p, machine: p.Machine(), section: "Config"}
	cfg, trusted := e.configFile()
	if _, err := config.ResolveLanguage(e.Language, nil); err != nil {
		e.addError(Error, err)
	}
	if cfg != nil {
		e.defaults(cfg)
	}
	e.section = "Agents"
	found := e.machine.Detect(ctx)
	if cfg != nil {
		e.configuredAgents(ctx, cfg, trusted, found)
	} else {
		e.detectedAgents(ctx, found)
	}
	e.section = "Exports"
	e.exports(cfg.OutputPath(e.Dir))
	return e.checks
}

type examination struct {
	project.Project
	machine *config.Machine
	section string
	checks  []Check
	faults  []config.Problem
}

func (e *examination) add(level Level, message, fix string) {
	e.checks = append(e.checks, Check{e.section, level, message, fix})
}

// addError takes an error that reads "cause; way out".
func (e *examination) addError(level Level, err error) {
	cause, fix, ok := strings.Cut(err.Error(), "; ")
	if !ok {
		fix = "check that path and its permissions"
	}
	e.add(level, cause, fix)
}

// configFile returns nil when there is no config that parses.
func (e *examination) configFile() (cfg *config.Config, trusted bool) {
	file, err := config.Find(e.ConfigPath, e.Dir, e.Home)
	if errors.Is(err, config.ErrNotFound) {
		e.add(Warning, "there is no config file, so the detected agents are used", "run `palabre init` to write one")
		return nil, false
	}
	if err != nil {
		e.addError(Error, err)
		return nil, false
	}
	err = e.Trust().Check(file.Path, file.Data)
	trusted = err == nil || !file.InProject
	if !trusted {
		e.addError(Warning, err)
	}
	e.faults = file.Check()
	if len(e.faults) == 0 {
		e.add(OK, file.Path+" is valid", "")
	}
	for _, p := range e.faults {
		e.add(Level(p.Severity), p.Where()+": "+p.Message, p.Fix)
	}
	cfg, _ = file.Parse() // its error is among the faults
	return cfg, trusted
}

func (e *examination) defaults(cfg *config.Config) {
	const setPair = "run `palabre config --set-defaults <a> <b>`"
	switch d := cfg.Defaults; {
	case d.AgentA == "" || d.AgentB == "":
		e.add(Warning, "there is no default pair, so each debate must name its agents", setPair)
	case d.AgentA == d.AgentB:
		e.add(Warning, d.AgentA+" debates with itself by default", setPair)
	default:
		e.add(OK, fmt.Sprintf("the default pair is %s and %s", d.AgentA, d.AgentB), "")
	}
	if mode := cfg.Defaults.Mode; mode != "" {
		if _, err := e.Catalog().ModePath(mode); err != nil {
			e.addError(Error, fmt.Errorf("%s: %w", cfg.Where("defaults", "mode"), err))
		}
	}
	if cfg.Defaults.SummaryAgent == "" {
		e.add(Warning, "there is no summary agent, so agent B sums up its own debate", "run `palabre config --summary-agent <agent>`")
	}
}

func (e *examination) configuredAgents(ctx context.Context, cfg *config.Config, trusted bool, found config.Detection) {
	if len(cfg.Agents) == 1 {
		e.add(Warning, "there is a single agent, so no second opinion", "install another, then run `palabre config --sync-agents`")
	}
	for _, agent := range cfg.Agents {
		switch {
		case slices.ContainsFunc(e.faults, func(p config.Problem) bool { return p.Breaks("agents", agent.Name) }):
			e.add(Warning, agent.Name+" was not checked, since its settings are wrong", "fix the errors above")
		case agent.Type == "ollama" && !trusted:
			e.add(Warning, agent.Name+" was not contacted, since the config is not trusted", "read the config, then run `palabre doctor --trust-config`")
		default:
			if obstacle := e.machine.Obstacle(ctx, cfg, agent.Name); obstacle != nil {
				e.add(Warning, obstacle.Reason, obstacle.Fix)
			} else {
				e.add(OK, agent.Name+" is available", "")
				if trusted {
					e.shell(ctx, cfg, agent.Name)
				}
			}
			e.driverWarnings(cfg, agent.Name)
		}
	}
	_, absent, _ := found.Sync(cfg)
	for _, name := range absent {
		e.add(Warning, name+" is installed but not in the config", "run `palabre config --sync-agents`")
	}
}

func (e *examination) detectedAgents(ctx context.Context, found config.Detection) {
	if found.Ollama.Address == "" {
		e.addError(Warning, found.Ollama.Err)
	}
	if found.Lack() != nil {
		e.add(Error, "no agent was found", "install one of these:\n"+config.InstallHelp())
	}
	cfg := found.Config("")
	for _, name := range config.KnownAgents() {
		if !found.Has(name) {
			continue
		}
		if obstacle := e.machine.Obstacle(ctx, cfg, name); obstacle != nil && name != config.OllamaAgent {
			e.add(Warning, obstacle.Reason, obstacle.Fix)
			continue
		}
		e.add(OK, name+" is detected", "")
		e.shell(ctx, cfg, name)
		e.driverWarnings(cfg, name)
	}
}

func (e *examination) driverWarnings(cfg *config.Config, agent string) {
	for _, warning := range cfg.Warnings(agent, e.Dir) {
		e.addError(Warning, errors.New(warning))
	}
}

func (e *examination) exports(folder string) {
	if err := export.CheckFolder(folder); err != nil {
		e.addError(Error, err)
	} else if _, err := os.Stat(folder); err != nil {
		e.add(Warning, folder+" does not exist yet", "nothing to do, the first run creates it")
	} else {
		e.add(OK, "exports go to "+folder, "")
	}
}
