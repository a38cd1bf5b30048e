package home

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/demo"
	"palabre/cmd/internal/doctor"
	"palabre/cmd/internal/legacy"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/tui"
	"palabre/cmd/internal/version"
	"palabre/engine"
)

// A homeCommand gets the rest of its line.
type homeCommand struct {
	tui.Command
	run func(ctx context.Context, argument string) error
}

func menuOf(commands []homeCommand) (menu []tui.Command) {
	for _, command := range commands {
		menu = append(menu, command.Command)
	}
	return menu
}

// commands lists a command for each mode, then the screen's own, then one for each setting.
func (h *home) commands() []homeCommand {
	plain := func(help string, run func(context.Context) error, names ...string) homeCommand {
		return homeCommand{tui.Command{Names: names, Help: help}, func(ctx context.Context, _ string) error { return run(ctx) }}
	}
	taking := func(argument, help string, words []string, run func(context.Context, string) error, names ...string) homeCommand {
		return homeCommand{tui.Command{Names: names, Argument: argument, Help: help, Words: words}, run}
	}
	modes, name := catalog.Names(h.runner.Catalog().Modes()), h.Say("[name]", "[nom]")
	own := []homeCommand{
		taking(name, h.Say("Choose a mode", "Choisir un mode"), modes, h.chooseMode, "mode"),
		taking(name, h.Say("Choose a preset", "Choisir un preset"), catalog.Names(h.runner.Catalog().Presets()), h.choosePreset, "preset"),
		taking(h.Say("[names]", "[noms]"), h.Say("Choose who takes part", "Choisir les participants"), h.cfg.AgentNames(), h.chooseAgents, "agents"),
		taking(h.Say("[roles]", "[rôles]"), h.Say("Choose their roles", "Choisir leurs rôles"), h.cfg.RoleNames(), h.chooseRoles, "roles", "role"),
		plain(h.Say("Fill in a run with a form", "Préparer une session par formulaire"), h.startNew, "new"),
		plain(h.Say("Run the last subject again", "Relancer le dernier sujet"), h.retry, "retry"),
		plain(h.Say("Read an export", "Lire un export"), h.browseExports, "history", "historique"),
		plain(h.Say("Resume or read a stored run", "Reprendre ou lire une session"), h.browseRuns, "sessions", "resume"),
		plain(h.Say("Change the settings", "Modifier les réglages"), h.configure, "config"),
		plain(h.Say("Make this mode the default", "Garder ce mode par défaut"), func(ctx context.Context) error {
			return h.change(ctx, h.modeSetting(), h.next.Mode.Name())
		}, "default"),
		plain(h.Say("Watch a scripted debate", "Voir un débat scripté"), h.showDemo, "demo"),
		plain(h.Say("Check the config and the agents", "Vérifier la config et les agents"), h.showDoctor, "doctor"),
		plain(h.Say("Say how to upgrade", "Expliquer la mise à jour"), h.showUpgradeHelp, "update"),
		plain(h.Say("List the commands", "Lister les commandes"), func(context.Context) error { h.Help(menuOf(h.commands())); return nil }, "help", "h", "?"),
		plain(h.Say("Start afresh", "Revenir à l'accueil"), h.refresh, "home", "back", "b"),
		plain(h.Say("Leave", "Quitter"), func(context.Context) error { return io.EOF }, "quit", "q", "exit"),
	}
	for _, s := range h.settings() {
		if s.Names != nil {
			own = append(own, homeCommand{s.Command, func(ctx context.Context, argument string) error { return h.change(ctx, s, argument) }})
		}
	}
	var all []homeCommand
	for _, mode := range modes {
		names := append([]string{mode}, legacy.SlashAliases(mode)...)
		// A mode that has the name of a command is reached with /mode.
		if !slices.ContainsFunc(own, func(c homeCommand) bool { return slices.Contains(c.Names, mode) }) {
			all = append(all, taking("", h.Sayf("Switch to %s", "Passer à %s", mode), nil, func(ctx context.Context, subject string) error {
				return h.switchTo(ctx, mode, subject)
			}, names...))
		}
	}
	return append(all, own...)
}

// switchTo changes the mode, and starts it when a subject follows.
func (h *home) switchTo(ctx context.Context, mode, subject string) error {
	if err := h.setMode(mode); err != nil {
		return err
	}
	finished := h.finished
	h.finished = nil
	switch {
	case mode == legacy.ChatMode && finished != nil:
		run := attempt{Request: h.next.Clone(), opening: subject}
		run.Inputs[engine.Subject] = h.chatSubject(finished)
		for _, file := range finished.Plan.Setup().Files {
			run.Context = append(run.Context, file.Path)
		}
		return h.start(ctx, run)
	case subject != "":
		return h.submit(ctx, subject)
	}
	return nil
}

func (h *home) startNew(ctx context.Context) error {
	req := h.next.Clone()
	mode, err := h.pickMode(ctx, req.Mode.Name())
	if err != nil {
		return err
	}
	if mode.Path() != req.Mode.Path() {
		req = runner.NewRequest(mode)
	}
	return h.startFromForm(ctx, attempt{Request: req})
}

func (h *home) configure(ctx context.Context) error {
	before := h.cfg
	err := h.wizard(ctx)
	if h.cfg != before {
		clear(h.next.Seats) // or what /agents chose would hide the new defaults
	}
	return err
}

func (h *home) retry(ctx context.Context) error {
	if h.last == nil {
		return errors.New(h.Say("Nothing has run yet.", "Aucune session n'a encore été lancée."))
	}
	run := *h.last
	// So that /agents, then /retry, gets past an agent that is out of quota.
	if h.next.Mode.Path() == run.Mode.Path() && (h.next.Preset != run.chosen.Preset || !maps.EqualFunc(h.next.Seats, run.chosen.Seats, slices.Equal)) {
		run.Seats, run.Preset = h.next.Clone().Seats, h.next.Preset
	}
	return h.start(ctx, run)
}

func (h *home) refresh(ctx context.Context) error {
	h.next, h.finished = runner.NewRequest(h.next.Mode), nil
	h.Banner(version.String(), h.runner.Dir)
	noAgent, err := h.reload(ctx)
	return errors.Join(noAgent, err)
}

func (h *home) showDemo(ctx context.Context) error {
	run, err := demo.Prepare(h.runner, true)
	if err == nil {
		_, err = h.watch(ctx, run, "")
	}
	return err
}

func (h *home) showDoctor(ctx context.Context) error {
	_, err := io.WriteString(h.Out, doctor.Examine(ctx, h.runner.Project, false).Output)
	return err
}

func (h *home) showUpgradeHelp(context.Context) error {
	h.display.Printf("%s", version.UpgradeHelp())
	return nil
}
