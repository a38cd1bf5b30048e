package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"palabre/cmd/internal/cmdline"
	"palabre/cmd/internal/config"
	"palabre/cmd/internal/home"
	"palabre/cmd/internal/settings"
)

type configCmd struct {
	SetDefaults     cmdline.List `placeholder:"A B" help:"Store the default pair."`
	Turns           *int         `short:"t" placeholder:"N" help:"Store the number of replies in a debate, from 1 to 20."`
	Mode            string       `placeholder:"NAME" help:"Store the default mode."`
	Interface       string       `placeholder:"tui|terminal" help:"Store how runs are shown."`
	AskAgents       cmdline.List `placeholder:"AGENT..." help:"Store who answers an Ask; with no name, the default pair does."`
	SummaryAgent    string       `placeholder:"AGENT" help:"Store who writes summaries, or none."`
	AskSummaryAgent string       `placeholder:"AGENT" help:"Store who writes the summary of an Ask, or none."`
	ClearDefaults   bool         `help:"Remove all the defaults."`
	SyncAgents      bool         `help:"Add the agents that were installed since the config was written."`
	OllamaModels    bool         `help:"List the models of ollama-local's server."`
	SetOllamaModel  string       `placeholder:"MODEL" help:"Give ollama-local an installed model."`
	SyncOllamaModel bool         `help:"Give ollama-local an installed model if its own is missing."`
	PruneTrust      bool         `help:"Forget the approvals of files that no longer exist."`
	RelayView       string       `hidden:""`
}

func (c configCmd) Run(ctx context.Context, a *app, line *cmdline.Line) (err error) {
	// Pruning reads no config, so one that is broken or untrusted does not stop it.
	if c.PruneTrust {
		return a.pruneTrust(line)
	}
	editor := settings.Editor{Project: a.Project, Machine: a.Machine()}
	if editor.Config, err = a.ConfigOrDetected(ctx, editor.Machine); err != nil {
		return err
	}
	defaults := settings.Defaults{
		Pair: c.SetDefaults, AskAgents: c.AskAgents, Turns: c.Turns, SummaryAgent: c.SummaryAgent, AskSummaryAgent: c.AskSummaryAgent,
		Mode: c.Mode, Interface: c.Interface, Language: a.Language,
	}
	storesDefaults := c.SetDefaults != nil || c.Turns != nil || c.AskAgents != nil ||
		cmp.Or(c.Mode, c.Interface, c.SummaryAgent, c.AskSummaryAgent) != ""
	type action struct {
		name  string
		asked bool
		run   func() error
	}
	actions := slices.DeleteFunc([]action{
		{"--ollama-models", c.OllamaModels, func() error { return a.listOllamaModels(ctx, editor) }},
		{"--set-ollama-model", c.SetOllamaModel != "", func() error { return a.printDone(editor.SetOllamaModel(ctx, c.SetOllamaModel)) }},
		{"--sync-ollama-model", c.SyncOllamaModel, func() error { return a.printDone(editor.SetOllamaModel(ctx, "")) }},
		{"--sync-agents", c.SyncAgents, func() error { return a.printDone(editor.SyncAgents(ctx)) }},
		{"--relay-view", c.RelayView != "", func() error { return a.printDone(editor.SetRelayView(c.RelayView)) }},
		{"the new defaults", storesDefaults, func() error { return a.printSaved(editor.Store(defaults)) }},
		{"--clear-defaults", c.ClearDefaults, func() error { return a.printSaved(editor.Store(settings.Defaults{Clear: true, Language: a.Language})) }},
	}, func(x action) bool { return !x.asked })
	switch {
	case len(actions) > 0:
		for _, dropped := range actions[1:] {
			a.Warnf("config does one thing at a time; run it again for %s.", dropped.name)
		}
		return actions[0].run()
	case a.Language != "":
		return a.printSaved(editor.Store(defaults))
	case a.TrustAll && !editor.Config.Detected():
		a.Printf("Trusted %s", editor.Config.Path)
		return nil
	case a.WantsScreens():
		return leaving(home.Wizard(ctx, a.Runner, a.Display))
	}
	if err := a.printSettings(editor.Config); err != nil {
		return err
	}
	a.Printf("\nChange one with its flag, such as `palabre config --turns 6`. `palabre config --help` has more.")
	return nil
}

func (a *app) pruneTrust(line *cmdline.Line) error {
	for _, given := range line.Flags {
		if given.Name != "prune-trust" && slices.Contains(line.Command.Flags, given.Flag) {
			a.Warnf("config does one thing at a time; run it again for --%s.", given.Name)
		}
	}
	removed, kept, err := a.Trust().Prune()
	if err != nil {
		return err
	}
	for _, path := range removed {
		a.Printf("Forgot %s", path)
	}
	a.Printf("Approvals: %d removed, %d kept.", len(removed), kept)
	return nil
}

func (a *app) printDone(done string, err error) error {
	if err == nil {
		a.Printf("%s", done)
	}
	return err
}

func (a *app) printSaved(cfg *config.Config, err error) error {
	if err != nil {
		return err
	}
	fmt.Fprint(a.Out, "Saved. ")
	return a.printSettings(cfg)
}

func (a *app) printSettings(cfg *config.Config) error {
	d := cfg.Defaults
	turns, _ := cfg.Default("turns")
	a.Printf("Config: %s\n", configOrigin(cfg))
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
	return a.PrintColumns(rows)
}
