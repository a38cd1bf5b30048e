package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/engine/text"
)

type configCmd struct {
	SetDefaults     words  `placeholder:"A B" help:"Store the default pair."`
	Turns           *int   `short:"t" placeholder:"N" help:"Store the number of replies in a debate, from 1 to 20."`
	Mode            string `placeholder:"NAME" help:"Store the default mode."`
	Interface       string `placeholder:"tui|terminal" help:"Store how runs are shown."`
	AskAgents       words  `placeholder:"AGENT..." help:"Store who answers an Ask; with no name, the default pair does."`
	SummaryAgent    string `placeholder:"AGENT" help:"Store who writes summaries, or none."`
	AskSummaryAgent string `placeholder:"AGENT" help:"Store who writes the summary of an Ask, or none."`
	ClearDefaults   bool   `help:"Remove all the defaults."`
	SyncAgents      bool   `help:"Add the agents that were installed since the config was written."`
	OllamaModels    bool   `help:"List the models of ollama-local's server."`
	SetOllamaModel  string `placeholder:"MODEL" help:"Give ollama-local an installed model."`
	SyncOllamaModel bool   `help:"Give ollama-local an installed model if its own is missing."`
}

// A configEdit is one run of `palabre config`.
type configEdit struct {
	*app
	configCmd
	cfg  *config.Config
	host *config.Machine
}

func (c configCmd) Run(ctx context.Context, a *app) (err error) {
	e := configEdit{app: a, configCmd: c, host: a.machine()}
	if e.cfg, err = a.configOrDetected(ctx, e.host); err != nil {
		return err
	}
	storesDefaults := c.SetDefaults != nil || c.Turns != nil || c.AskAgents != nil ||
		cmp.Or(c.Mode, c.Interface, c.SummaryAgent, c.AskSummaryAgent) != ""
	type action struct {
		name  string
		asked bool
		run   func(context.Context) error
	}
	actions := slices.DeleteFunc([]action{
		{"--ollama-models", c.OllamaModels, e.listOllamaModels},
		{"--set-ollama-model", c.SetOllamaModel != "", e.setOllamaModel},
		{"--sync-ollama-model", c.SyncOllamaModel, e.syncOllamaModel},
		{"--sync-agents", c.SyncAgents, e.syncAgents},
		{"the new defaults", storesDefaults, e.store},
		{"--clear-defaults", c.ClearDefaults, e.clearDefaults},
	}, func(x action) bool { return !x.asked })
	switch {
	case len(actions) > 0:
		for _, dropped := range actions[1:] {
			fmt.Fprintf(a.stderr, "Warning: config does one thing at a time; run it again for %s.\n", dropped.name)
		}
		return actions[0].run(ctx)
	case a.flags.Language != "":
		return e.store(ctx)
	case a.flags.TrustConfig && !e.cfg.Detected():
		a.printf("Trusted %s", e.cfg.Path)
		return nil
	case a.wantsHome():
		return a.openWizard(ctx)
	}
	if err := a.printSettings(e.cfg); err != nil {
		return err
	}
	a.printf("\nChange one with its flag, such as `palabre config --turns 6`. `palabre config --help` has more.")
	return nil
}

func (a *app) printSettings(cfg *config.Config) error {
	d := cfg.Defaults
	turns, _ := cfg.Default("turns")
	a.printf("Config: %s\n", configOrigin(cfg))
	rows := [][]string{
		{"  Default pair", strings.TrimSpace(d.AgentA + " " + d.AgentB), "--set-defaults A B"},
		{"  Mode", d.Mode, "--mode NAME"},
		{"  Turns", string(turns), "--turns N"},
		{"  Summary agent", d.SummaryAgent, "--summary-agent AGENT"},
		{"  Ask agents", strings.Join(d.AskAgents, " "), "--ask-agents AGENT..."},
		{"  Ask summary agent", d.AskSummaryAgent, "--ask-summary-agent AGENT"},
		{"  Interface", d.Interface, "--interface tui|terminal"},
		{"  Language", cfg.Language, "--language LANG"},
	}
	for _, row := range rows {
		row[1] = cmp.Or(row[1], "(not set)")
	}
	return a.printColumns(rows)
}

func (e configEdit) clearDefaults(context.Context) error {
	return e.saveSettings(config.Remove("defaults"))
}

// store checks every value before it saves any.
func (e configEdit) store(context.Context) error {
	changes, err := e.agentDefaults()
	if err != nil {
		return err
	}
	if e.Turns != nil {
		if *e.Turns < 1 || *e.Turns > config.MaxTurns {
			return fmt.Errorf("--turns cannot be %d; give a number from 1 to %d", *e.Turns, config.MaxTurns)
		}
		changes = append(changes, config.Set(*e.Turns, "defaults", "turns"))
	}
	if e.Mode != "" {
		if _, _, err := e.catalog().Mode(e.Mode); err != nil {
			return err
		}
		changes = append(changes, config.Set(e.Mode, "defaults", "mode"))
	}
	if e.Interface != "" {
		if !slices.Contains(config.Interfaces(), e.Interface) {
			return fmt.Errorf("unknown interface %q; %s", e.Interface, text.Hint(e.Interface, config.Interfaces()))
		}
		changes = append(changes, config.Set(e.Interface, "defaults", "interface"))
	}
	return e.saveSettings(changes...)
}

func (e configEdit) agentDefaults() (changes []config.Change, err error) {
	named := slices.Concat(e.SetDefaults, e.AskAgents)
	if e.SetDefaults != nil {
		if len(e.SetDefaults) != 2 {
			return nil, fmt.Errorf("--set-defaults takes two agents, not %d; for example --set-defaults codex claude", len(e.SetDefaults))
		}
		changes = append(changes, config.Set(e.SetDefaults[0], "defaults", "agentA"), config.Set(e.SetDefaults[1], "defaults", "agentB"))
	}
	var panel []string
	for _, name := range e.AskAgents {
		if !slices.Contains(panel, name) {
			panel = append(panel, name)
		}
	}
	switch {
	case len(panel) > config.MaxAskAgents:
		return nil, fmt.Errorf("--ask-agents takes at most %d agents, not %d", config.MaxAskAgents, len(panel))
	case len(panel) > 0:
		changes = append(changes, config.Set(panel, "defaults", "askAgents"))
	case e.AskAgents != nil:
		changes = append(changes, config.Remove("defaults", "askAgents"))
	}
	for _, summary := range []struct{ key, name string }{{"summaryAgent", e.SummaryAgent}, {"askSummaryAgent", e.AskSummaryAgent}} {
		switch strings.ToLower(strings.TrimSpace(summary.name)) {
		case "":
		case "none", "0", "aucun", "disabled", "désactivé", "desactive":
			changes = append(changes, config.Remove("defaults", summary.key))
		default:
			changes, named = append(changes, config.Set(summary.name, "defaults", summary.key)), append(named, summary.name)
		}
	}
	for _, name := range named {
		if _, err := e.cfg.Agent(name); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// saveSettings stores --language along with changes, and shows the result.
func (e configEdit) saveSettings(changes ...config.Change) error {
	if e.flags.Language != "" {
		lang, err := config.ParseLanguage(e.flags.Language)
		if err != nil {
			return err
		}
		changes = append(changes, config.Set(lang, "language"))
	}
	cfg, err := e.saveConfig(e.cfg, changes...)
	if err != nil {
		return err
	}
	fmt.Fprint(e.stdout, "Saved. ")
	return e.printSettings(cfg)
}

func (e configEdit) syncAgents(ctx context.Context) error {
	changes, added, refreshed := e.host.Detect(ctx).Sync(e.cfg)
	if len(changes) == 0 && !e.cfg.Detected() {
		e.printf("%s already has every detected agent.", e.cfg.Path)
		return nil
	}
	cfg, err := e.saveConfig(e.cfg, changes...)
	if err != nil {
		return err
	}
	for _, name := range added {
		e.printf("Added %s", name)
	}
	for _, name := range refreshed {
		e.printf("Refreshed the command of %s", name)
	}
	e.printf("Saved %s", cfg.Path)
	return nil
}
