package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/huh"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/config"
	"palabre/cmd/internal/tui"
	"palabre/engine"
	"palabre/engine/driver"
)

// A setting is a line of the wizard and, when it has names, a command of the home screen.
type setting struct {
	tui.Command
	current string
	// ask returns the new value as the words that set takes.
	ask func(context.Context) ([]string, error)
	set func(context.Context, []string) error
}

func (a *app) openWizard(ctx context.Context) error {
	d, err := a.openDesk(ctx)
	if err != nil {
		return err
	}
	return leaving(d.wizard(ctx))
}

// wizard changes one setting at a time, and saves each at once.
func (d *desk) wizard(ctx context.Context) (err error) {
	for at := 0; ; {
		settings := d.settings()
		var items []tui.Item
		for _, s := range settings {
			items = append(items, tui.Item{Label: s.Help, Detail: s.current})
		}
		items = append(items, tui.Item{Label: d.Say("Leave", "Quitter")})
		at, err = d.Pick(ctx, d.Say("Settings", "Réglages"), items, at)
		if err != nil || at == len(settings) {
			return err
		}
		switch err := d.change(ctx, settings[at], ""); {
		case errors.Is(err, context.Canceled):
			return err
		case err != nil && !errors.Is(err, tui.ErrBack):
			d.Complain(err)
		}
	}
}

// change sets a setting to argument, or asks when that is empty.
func (d *desk) change(ctx context.Context, s setting, argument string) (err error) {
	words := splitWords(argument)
	if words == nil && s.ask != nil {
		if words, err = s.ask(ctx); err != nil {
			return err
		}
	}
	return s.set(ctx, words)
}

func (d *desk) save(ctx context.Context, changes ...config.Change) error {
	if len(changes) == 0 {
		return nil
	}
	if _, err := d.saveConfig(d.cfg, changes...); err != nil {
		return err
	}
	return d.saved(ctx)
}

func (d *desk) saved(ctx context.Context) error {
	if _, err := d.reload(ctx); err != nil {
		return err
	}
	d.Tell(d.Sayf("Saved in %s", "Enregistré dans %s", d.cfg.Path))
	return nil
}

// edit does what `palabre config` does with these flags, with its checks and without its report.
func (d *desk) edit(ctx context.Context, flags configCmd, action func(configEdit, context.Context) error) error {
	quiet, global := *d.app, *d.flags
	quiet.stdout, quiet.flags, global.Language = io.Discard, &global, ""
	if err := action(configEdit{app: &quiet, configCmd: flags, cfg: d.cfg, host: d.machine()}, ctx); err != nil {
		return err
	}
	return d.saved(ctx)
}

func (d *desk) settings() []setting {
	defaults := d.cfg.Defaults
	storing := func(flags func(words []string) configCmd) func(context.Context, []string) error {
		return func(ctx context.Context, words []string) error { return d.edit(ctx, flags(words), configEdit.store) }
	}
	doing := func(action func(configEdit, context.Context) error) func(context.Context, []string) error {
		return func(ctx context.Context, _ []string) error { return d.edit(ctx, configCmd{}, action) }
	}
	agents := append(d.cfg.AgentNames(), "none")
	ollama, _ := d.cfg.Agent(config.OllamaAgent) // without it, the Ollama settings say what to do
	turns := ""
	if defaults.Turns > 0 {
		turns = strconv.Itoa(defaults.Turns)
	}
	return []setting{
		{
			Command: tui.Command{Help: d.Say("Default pair", "Paire par défaut")}, current: d.Facts(defaults.AgentA, defaults.AgentB),
			ask: d.askAgents(engine.Seat{Name: "A", Required: true}, engine.Seat{Name: "B", Required: true}),
			set: storing(func(w []string) configCmd { return configCmd{SetDefaults: w} }),
		},
		{
			Command: tui.Command{Help: d.Say("Who answers an Ask", "Qui répond à un Ask")}, current: d.Facts(defaults.AskAgents...),
			ask: d.askAgents(engine.Seat{Name: "Ask", List: true, Min: 1, Max: config.MaxAskAgents}),
			set: storing(func(w []string) configCmd { return configCmd{AskAgents: append(words{}, w...)} }),
		},
		d.oneOf(tui.Command{Names: []string{"summary"}, Argument: "[agent]", Help: d.Say("Summary agent", "Agent de synthèse"), Words: agents},
			defaults.SummaryAgent, storing(func(w []string) configCmd { return configCmd{SummaryAgent: w[0]} })),
		d.oneOf(tui.Command{Help: d.Say("Summary agent of an Ask", "Agent de synthèse d'un Ask"), Words: agents},
			defaults.AskSummaryAgent, storing(func(w []string) configCmd { return configCmd{AskSummaryAgent: w[0]} })),
		d.oneOf(tui.Command{Names: []string{"turns"}, Argument: "[n]", Help: d.Say("Turns of a debate", "Tours d'un débat")}, turns, d.setTurns),
		d.modeSetting(),
		d.oneOf(tui.Command{Names: []string{"language", "lang", "langue"}, Argument: "[en|fr]", Help: d.Say("Language", "Langue")}, d.cfg.Language, d.setLanguage),
		d.oneOf(tui.Command{Names: []string{"interface"}, Argument: d.Say("[name]", "[nom]"), Help: d.Say("How runs are shown", "Affichage des sessions"), Words: config.Interfaces()},
			defaults.Interface, storing(func(w []string) configCmd { return configCmd{Interface: w[0]} })),
		{
			Command: tui.Command{Names: []string{"ollama", "ollama-model", "model"}, Argument: d.Say("[model]", "[modèle]"), Help: d.Say("Ollama model", "Modèle Ollama")},
			current: ollama.Model, ask: func(ctx context.Context) ([]string, error) { return d.askOllamaModel(ctx, ollama) },
			set: func(ctx context.Context, w []string) error {
				return d.edit(ctx, configCmd{SetOllamaModel: w[0]}, configEdit.setOllamaModel)
			},
		},
		d.oneOf(tui.Command{Names: []string{"ollama-url", "ollama-host"}, Argument: "[url]", Help: d.Say("Ollama address", "Adresse d'Ollama")}, ollama.BaseURL, d.setOllamaURL),
		{Command: tui.Command{Names: []string{"ollama-sync"}, Help: d.Say("Use an installed Ollama model", "Prendre un modèle Ollama installé")}, set: doing(configEdit.syncOllamaModel)},
		{Command: tui.Command{Help: d.Say("Add newly installed agents", "Ajouter les agents installés")}, set: doing(configEdit.syncAgents)},
		{Command: tui.Command{Help: d.Say("Clear the defaults", "Effacer les valeurs par défaut")}, ask: d.confirmClear, set: doing(configEdit.clearDefaults)},
	}
}

// oneOf is a setting of one word: one of the command's, or any when it lists none.
func (d *desk) oneOf(command tui.Command, current string, set func(context.Context, []string) error) setting {
	return setting{Command: command, current: current, set: set, ask: func(ctx context.Context) ([]string, error) {
		value := current
		var control huh.Field = d.Line(command.Help, &value)
		if command.Words != nil {
			control = d.Choose(command.Help, command.Words, &value)
		}
		err := d.Fill(ctx, huh.NewGroup(control))
		value = strings.TrimSpace(value)
		if value == "" {
			err = cmp.Or(err, tui.ErrBack)
		}
		return []string{value}, err
	}}
}

func (d *desk) modeSetting() setting {
	command := tui.Command{Help: d.Say("Default mode", "Mode par défaut"), Words: catalog.Names(d.catalog().Modes())}
	return d.oneOf(command, d.cfg.Defaults.Mode, func(ctx context.Context, w []string) error {
		return d.edit(ctx, configCmd{Mode: w[0]}, configEdit.store)
	})
}

func (d *desk) askAgents(seats ...engine.Seat) func(context.Context) ([]string, error) {
	defaults := d.cfg.Defaults
	seated := map[string][]string{"A": {defaults.AgentA}, "B": {defaults.AgentB}, "Ask": defaults.AskAgents}
	return func(ctx context.Context) (names []string, err error) {
		var pages []*huh.Group
		var questions []tui.Question[[]string]
		for i, seat := range seats {
			questions = append(questions, d.Seat(seat, d.agents, seated[seat.Name]))
			pages = append(pages, huh.NewGroup(questions[i].Field))
		}
		err = d.Fill(ctx, pages...)
		for _, question := range questions {
			names = append(names, question.Answer()...)
		}
		return names, err
	}
}

func (d *desk) setTurns(ctx context.Context, words []string) error {
	turns, err := strconv.Atoi(words[0])
	if err != nil || turns < 1 || turns > config.MaxTurns {
		return errors.New(d.Sayf("Give a number from 1 to %d.", "Donnez un nombre de 1 à %d.", config.MaxTurns))
	}
	return d.save(ctx, config.Set(turns, "defaults", "turns"))
}

func (d *desk) setLanguage(ctx context.Context, words []string) error {
	language, err := config.ParseLanguage(strings.Join(words, " "))
	if err != nil {
		return err
	}
	d.flags.Language = string(language) // the choice holds over the flag and the environment that came before it
	return d.save(ctx, config.Set(language, "language"))
}

func (d *desk) askOllamaModel(ctx context.Context, agent driver.Config) ([]string, error) {
	server := d.machine().Ollama(ctx, agent)
	if len(server.Models) == 0 {
		return nil, cmp.Or(server.Err, errors.New(d.Say("Ollama has no model yet; get one with `ollama pull`.", "Ollama n'a aucun modèle ; installez-en un avec `ollama pull`.")))
	}
	return d.oneOf(tui.Command{Help: d.Say("Ollama model", "Modèle Ollama"), Words: server.Models}, agent.Model, nil).ask(ctx)
}

// setOllamaURL applies to every Ollama agent. "default" removes the address.
func (d *desk) setOllamaURL(ctx context.Context, words []string) error {
	address := words[0]
	if err := (&config.Machine{OllamaURL: address}).CheckFlag(); err != nil {
		return err
	}
	var changes []config.Change
	for _, agent := range slices.DeleteFunc(slices.Clone(d.cfg.Agents), func(agent driver.Config) bool { return agent.Type != "ollama" }) {
		if address == "default" {
			changes = append(changes, config.Remove("agents", agent.Name, "baseUrl"))
		} else {
			changes = append(changes, config.Set(address, "agents", agent.Name, "baseUrl"))
		}
	}
	if changes == nil {
		return errors.New(d.Say("The config has no Ollama agent.", "La config ne contient aucun agent Ollama."))
	}
	return d.save(ctx, changes...)
}

func (d *desk) confirmClear(ctx context.Context) ([]string, error) {
	var sure bool
	err := d.Fill(ctx, huh.NewGroup(d.Confirm(d.Say("Remove all the defaults?", "Effacer toutes les valeurs par défaut ?"), &sure)))
	if !sure {
		err = cmp.Or(err, tui.ErrBack)
	}
	return nil, err
}
