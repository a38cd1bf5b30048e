package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"palabre/cmd/internal/config"
)

type initCmd struct {
	Local bool `help:"Write ./palabre.config.json instead of the one in ~/.palabre."`
}

func (c initCmd) Run(ctx context.Context, a *app) error {
	machine := a.Machine()
	lang, err := config.ResolveLanguage(a.Language, nil)
	if err := cmp.Or(err, machine.CheckFlag()); err != nil {
		return err
	}
	path, err := c.target(a)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name the file to write", path)
	} else if err == nil {
		a.Printf("%s already exists and was left alone.\n`palabre config --sync-agents` adds newly installed agents to it.", path)
		return nil
	}
	found := machine.Detect(ctx)
	cfg, err := a.Trust().CreateConfig(found.Config(lang), path)
	if err != nil {
		return err
	}
	a.Printf("Wrote %s\n", path)
	if err := a.PrintColumns(detectionRows(found)); err != nil {
		return err
	}
	a.Printf("\n%s", firstStep(found, cfg.Defaults))
	if used, err := config.Find("", a.Dir, a.Home); err != nil || used.Path != path {
		a.Printf("Commands in this folder read that file only with --config.")
	}
	return nil
}

func (c initCmd) target(a *app) (string, error) {
	switch {
	case a.ConfigPath != "":
		return filepath.Abs(a.ConfigPath)
	case c.Local:
		return filepath.Join(a.Dir, config.FileName), nil
	}
	return a.GlobalConfigPath()
}

func detectionRows(found config.Detection) (rows [][]string) {
	for _, name := range config.KnownAgents() {
		state := "not found"
		switch {
		case !found.Has(name):
		case name != config.OllamaAgent:
			state = "detected"
		case len(found.Ollama.LocalChat) == 0:
			state = "detected, with no model: run `ollama pull " + found.Ollama.PreferredModel() + "`"
		default:
			state = "detected, using " + found.Ollama.PreferredModel()
		}
		rows = append(rows, []string{"  " + name, state})
	}
	return rows
}

func firstStep(found config.Detection, defaults config.Defaults) string {
	const try = `Try: palabre %s"Should we add a cache?"`
	if err := found.Lack(); err != nil {
		return "So far " + err.Error() + "."
	}
	if defaults.AgentA != "" {
		return fmt.Sprintf("Default pair: %s and %s. "+try, defaults.AgentA, defaults.AgentB, "")
	}
	return fmt.Sprintf("A debate needs a pair: `palabre config --set-defaults %[1]s %[1]s` puts %[1]s in both seats.\n",
		defaults.AskAgents[0]) + fmt.Sprintf(try, "ask ")
}
