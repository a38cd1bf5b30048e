package home

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/huh"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/config"
	"palabre/cmd/internal/display"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/settings"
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

// Wizard shows the config wizard until the user leaves it.
func Wizard(ctx context.Context, r runner.Runner, out display.Display) error {
	sc, err := openScreens(ctx, r, out)
	if err != nil {
		return err
	}
	return sc.wizard(ctx)
}

// wizard changes one setting at a time, and saves each at once.
func (sc *screens) wizard(ctx context.Context) (err error) {
	for at := 0; ; {
		all := sc.settings()
		var items []tui.Item
		for _, s := range all {
			items = append(items, tui.Item{Label: s.Help, Detail: s.current})
		}
		items = append(items, tui.Item{Label: sc.Say("Leave", "Quitter")})
		at, err = sc.Pick(ctx, sc.Say("Settings", "Réglages"), items, at)
		if err != nil || at == len(all) {
			return err
		}
		switch err := sc.change(ctx, all[at], ""); {
		case errors.Is(err, context.Canceled):
			return err
		case err != nil && !errors.Is(err, tui.ErrBack):
			sc.PrintError(err)
		}
	}
}

// change sets a setting to argument, or asks when that is empty.
func (sc *screens) change(ctx context.Context, s setting, argument string) (err error) {
	words := splitWords(argument)
	if words == nil && s.ask != nil {
		if words, err = s.ask(ctx); err != nil {
			return err
		}
	}
	return s.set(ctx, words)
}

func (sc *screens) save(ctx context.Context, changes ...config.Change) error {
	if len(changes) == 0 {
		return nil
	}
	if _, err := sc.runner.SaveConfig(sc.cfg, changes...); err != nil {
		return err
	}
	return sc.saved(ctx)
}

func (sc *screens) saved(ctx context.Context) error {
	if _, err := sc.reload(ctx); err != nil {
		return err
	}
	sc.PrintNote(sc.Sayf("Saved in %s", "Enregistré dans %s", sc.cfg.Path))
	return nil
}

func (sc *screens) editor() settings.Editor {
	return settings.Editor{Project: sc.runner.Project, Config: sc.cfg, Machine: sc.runner.Machine()}
}

func (sc *screens) store(ctx context.Context, defaults settings.Defaults) error {
	if _, err := sc.editor().Store(defaults); err != nil {
		return err
	}
	return sc.saved(ctx)
}

// setOllamaModel takes the model's name or, without a word, chooses an installed one.
func (sc *screens) setOllamaModel(ctx context.Context, words []string) error {
	model := ""
	if len(words) > 0 {
		model = words[0]
	}
	if _, err := sc.editor().SetOllamaModel(ctx, model); err != nil {
		return err
	}
	return sc.saved(ctx)
}

func (sc *screens) syncAgents(ctx context.Context, _ []string) error {
	if _, err := sc.editor().SyncAgents(ctx); err != nil {
		return err
	}
	return sc.saved(ctx)
}

func (sc *screens) settings() []setting {
	defaults := sc.cfg.Defaults
	storing := func(values func(words []string) settings.Defaults) func(context.Context, []string) error {
		return func(ctx context.Context, words []string) error { return sc.store(ctx, values(words)) }
	}
	agents := append(sc.cfg.AgentNames(), "none")
	ollama, _ := sc.cfg.Agent(config.OllamaAgent) // without it, the Ollama settings say what to do
	turns := ""
	if defaults.Turns > 0 {
		turns = strconv.Itoa(defaults.Turns)
	}
	return []setting{
		{
			Command: tui.Command{Help: sc.Say("Default pair", "Paire par défaut")}, current: sc.Facts(defaults.AgentA, defaults.AgentB),
			ask: sc.askAgents(engine.Seat{Name: "A", Required: true}, engine.Seat{Name: "B", Required: true}),
			set: storing(func(w []string) settings.Defaults { return settings.Defaults{Pair: w} }),
		},
		{
			Command: tui.Command{Help: sc.Say("Who answers an Ask", "Qui répond à un Ask")}, current: sc.Facts(defaults.AskAgents...),
			ask: sc.askAgents(engine.Seat{Name: "Ask", List: true, Min: 1, Max: config.MaxAskAgents}),
			set: storing(func(w []string) settings.Defaults { return settings.Defaults{AskAgents: append([]string{}, w...)} }),
		},
		sc.oneOf(tui.Command{Names: []string{"summary"}, Argument: "[agent]", Help: sc.Say("Summary agent", "Agent de synthèse"), Words: agents},
			defaults.SummaryAgent, storing(func(w []string) settings.Defaults { return settings.Defaults{SummaryAgent: w[0]} })),
		sc.oneOf(tui.Command{Help: sc.Say("Summary agent of an Ask", "Agent de synthèse d'un Ask"), Words: agents},
			defaults.AskSummaryAgent, storing(func(w []string) settings.Defaults { return settings.Defaults{AskSummaryAgent: w[0]} })),
		sc.oneOf(tui.Command{Names: []string{"turns"}, Argument: "[n]", Help: sc.Say("Turns of a debate", "Tours d'un débat")}, turns, sc.setTurns),
		sc.modeSetting(),
		sc.oneOf(tui.Command{Names: []string{"language", "lang", "langue"}, Argument: "[en|fr]", Help: sc.Say("Language", "Langue")}, sc.cfg.Language, sc.setLanguage),
		sc.oneOf(tui.Command{Names: []string{"interface"}, Argument: sc.Say("[name]", "[nom]"), Help: sc.Say("How runs are shown", "Affichage des sessions"), Words: config.Interfaces()},
			defaults.Interface, storing(func(w []string) settings.Defaults { return settings.Defaults{Interface: w[0]} })),
		{
			Command: tui.Command{Names: []string{"ollama", "ollama-model", "model"}, Argument: sc.Say("[model]", "[modèle]"), Help: sc.Say("Ollama model", "Modèle Ollama")},
			current: ollama.Model, ask: func(ctx context.Context) ([]string, error) { return sc.askOllamaModel(ctx, ollama) },
			set: sc.setOllamaModel,
		},
		sc.oneOf(tui.Command{Names: []string{"ollama-url", "ollama-host"}, Argument: "[url]", Help: sc.Say("Ollama address", "Adresse d'Ollama")}, ollama.BaseURL, sc.setOllamaURL),
		{Command: tui.Command{Names: []string{"ollama-sync"}, Help: sc.Say("Use an installed Ollama model", "Prendre un modèle Ollama installé")}, set: func(ctx context.Context, _ []string) error { return sc.setOllamaModel(ctx, nil) }},
		{Command: tui.Command{Help: sc.Say("Add newly installed agents", "Ajouter les agents installés")}, set: sc.syncAgents},
		{Command: tui.Command{Help: sc.Say("Clear the defaults", "Effacer les valeurs par défaut")}, ask: sc.confirmClear, set: storing(func([]string) settings.Defaults { return settings.Defaults{Clear: true} })},
	}
}

// oneOf is a setting of one word: one of the command's, or any when it lists none.
func (sc *screens) oneOf(command tui.Command, current string, set func(context.Context, []string) error) setting {
	return setting{Command: command, current: current, set: set, ask: func(ctx context.Context) ([]string, error) {
		value := current
		var control huh.Field = sc.Line(command.Help, &value)
		if command.Words != nil {
			control = sc.Choose(command.Help, command.Words, &value)
		}
		err := sc.Fill(ctx, huh.NewGroup(control))
		value = strings.TrimSpace(value)
		if value == "" {
			err = cmp.Or(err, tui.ErrBack)
		}
		return []string{value}, err
	}}
}

func (sc *screens) modeSetting() setting {
	command := tui.Command{Help: sc.Say("Default mode", "Mode par défaut"), Words: catalog.Names(sc.runner.Catalog().Modes())}
	return sc.oneOf(command, sc.cfg.Defaults.Mode, func(ctx context.Context, w []string) error {
		return sc.store(ctx, settings.Defaults{Mode: w[0]})
	})
}

func (sc *screens) askAgents(seats ...engine.Seat) func(context.Context) ([]string, error) {
	defaults := sc.cfg.Defaults
	seated := map[string][]string{"A": {defaults.AgentA}, "B": {defaults.AgentB}, "Ask": defaults.AskAgents}
	return func(ctx context.Context) (names []string, err error) {
		var pages []*huh.Group
		var questions []tui.Question[[]string]
		for i, seat := range seats {
			questions = append(questions, sc.Seat(seat, sc.agents, seated[seat.Name]))
			pages = append(pages, huh.NewGroup(questions[i].Field))
		}
		err = sc.Fill(ctx, pages...)
		for _, question := range questions {
			names = append(names, question.Answer()...)
		}
		return names, err
	}
}

func (sc *screens) setTurns(ctx context.Context, words []string) error {
	turns, err := strconv.Atoi(words[0])
	if err != nil || turns < 1 || turns > config.MaxTurns {
		return errors.New(sc.Sayf("Give a number from 1 to %d.", "Donnez un nombre de 1 à %d.", config.MaxTurns))
	}
	return sc.save(ctx, config.Set(turns, "defaults", "turns"))
}

func (sc *screens) setLanguage(ctx context.Context, words []string) error {
	language, err := config.ParseLanguage(strings.Join(words, " "))
	if err != nil {
		return err
	}
	sc.runner.Language = string(language) // the choice holds over the flag and the environment that came before it
	return sc.save(ctx, config.Set(language, "language"))
}

func (sc *screens) askOllamaModel(ctx context.Context, agent driver.Config) ([]string, error) {
	server := sc.runner.Machine().Ollama(ctx, agent)
	if len(server.Models) == 0 {
		return nil, cmp.Or(server.Err, errors.New(sc.Say("Ollama has no model yet; get one with `ollama pull`.", "Ollama n'a aucun modèle ; installez-en un avec `ollama pull`.")))
	}
	return sc.oneOf(tui.Command{Help: sc.Say("Ollama model", "Modèle Ollama"), Words: server.Models}, agent.Model, nil).ask(ctx)
}

// setOllamaURL applies to every Ollama agent. "default" removes the address.
func (sc *screens) setOllamaURL(ctx context.Context, words []string) error {
	address := words[0]
	if err := (&config.Machine{OllamaURL: address}).CheckFlag(); err != nil {
		return err
	}
	var changes []config.Change
	for _, agent := range slices.DeleteFunc(slices.Clone(sc.cfg.Agents), func(agent driver.Config) bool { return agent.Type != "ollama" }) {
		if address == "default" {
			changes = append(changes, config.Remove("agents", agent.Name, "baseUrl"))
		} else {
			changes = append(changes, config.Set(address, "agents", agent.Name, "baseUrl"))
		}
	}
	if changes == nil {
		return errors.New(sc.Say("The config has no Ollama agent.", "La config ne contient aucun agent Ollama."))
	}
	return sc.save(ctx, changes...)
}

func (sc *screens) confirmClear(ctx context.Context) ([]string, error) {
	var sure bool
	err := sc.Fill(ctx, huh.NewGroup(sc.Confirm(sc.Say("Remove all the defaults?", "Effacer toutes les valeurs par défaut ?"), &sure)))
	if !sure {
		err = cmp.Or(err, tui.ErrBack)
	}
	return nil, err
}
