package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/huh"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/config"
	"palabre/cmd/internal/legacy"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/tui"
	"palabre/engine"
)

func (sc *screens) pickMode(ctx context.Context, current string) (*engine.Mode, error) {
	entries := sc.runner.Catalog().Modes()
	items := make([]tui.Item, len(entries))
	for i, entry := range entries {
		items[i] = tui.Item{Label: entry.Name, Detail: sc.Say("has mistakes", "contient des erreurs")}
		if mode, _, err := sc.runner.Catalog().Mode(entry.Path); err == nil {
			items[i].Detail = sc.Translate(mode.Description())
		}
	}
	at, err := sc.Pick(ctx, "Mode", items, slices.Index(catalog.Names(entries), cmp.Or(current, legacy.DefaultMode)))
	if err != nil {
		return nil, err
	}
	mode, _, err := sc.runner.Catalog().Mode(entries[at].Name)
	return mode, err
}

func (h *home) chooseMode(ctx context.Context, ref string) error {
	if ref == "" {
		mode, err := h.pickMode(ctx, h.next.Mode.Name())
		if err != nil {
			return err
		}
		ref = mode.Path()
	}
	return h.setMode(ref)
}

func (h *home) choosePreset(ctx context.Context, ref string) (err error) {
	if ref == "" {
		if ref, err = h.pickPreset(ctx); err != nil {
			return err
		}
	}
	next := runner.NewRequest(h.next.Mode)
	if ref != "" {
		if next.Preset, err = h.runner.Catalog().Preset(ref); err != nil {
			return err
		}
		if !runner.PresetFits(next.Preset, next.Mode) {
			if next.Mode, _, err = h.runner.Catalog().Mode(cmp.Or(next.Preset.ModePath(), legacy.DefaultMode)); err != nil {
				return err
			}
		}
	}
	h.next = next
	return nil
}

// pickPreset lists first the presets whose agents can all run. It returns "" for none.
func (h *home) pickPreset(ctx context.Context) (string, error) {
	var ready, others []tui.Item
	for _, entry := range h.runner.Catalog().Presets() {
		preset, err := h.runner.Catalog().Preset(entry.Path)
		if err != nil {
			others = append(others, tui.Item{Label: entry.Name, Detail: h.Say("has mistakes", "contient des erreurs")})
			continue
		}
		var missing []string
		for _, picks := range preset.Seats() {
			missing = append(missing, slices.DeleteFunc(runner.AgentNames(picks), h.canRun)...)
		}
		slices.Sort(missing)
		if len(missing) == 0 {
			ready = append(ready, tui.Item{Label: entry.Name, Detail: cmp.Or(preset.Description(), h.Say("ready", "prêt"))})
		} else {
			others = append(others, tui.Item{Label: entry.Name, Detail: h.Say("needs ", "requiert ") + strings.Join(slices.Compact(missing), ", ")})
		}
	}
	items := slices.Concat([]tui.Item{{Label: h.Say("(none)", "(aucun)")}}, ready, others)
	at, err := h.Pick(ctx, "Preset", items, 0)
	if at == 0 {
		return "", err
	}
	return items[at].Label, err
}

func (sc *screens) canRun(name string) bool {
	return slices.ContainsFunc(sc.agents, func(agent tui.Agent) bool { return agent.Name == name && agent.Obstacle == "" })
}

// askSeats asks who sits in each of seats, a page for each.
func (sc *screens) askSeats(req runner.Request, seats []engine.Seat) (pages []*huh.Group, apply func()) {
	var questions []tui.Question[[]string]
	for i, seat := range seats {
		seated := runner.AgentNames(req.Seats[seat.Name])
		if seat.Required {
			// Left alone, empty seats go to different agents.
			seated = sc.seated(req, seat.Name)
			if seated == nil && !seat.List && sc.canRun(sc.agents[i%len(sc.agents)].Name) {
				seated = []string{sc.agents[i%len(sc.agents)].Name}
			}
		}
		questions = append(questions, sc.Seat(seat, sc.agents, seated))
		pages = append(pages, huh.NewGroup(questions[i].Field))
	}
	return pages, func() {
		for i, seat := range seats {
			seatAgents(req, seat.Name, questions[i].Answer())
		}
	}
}

// chooseAgents fills the seats in order, and stores each under the first config key that it names.
func (h *home) chooseAgents(ctx context.Context, argument string) error {
	next, seats := h.next.Clone(), seatsOf(h.next.Mode, true)
	if len(seats) == 0 {
		return errors.New(h.Say("This mode needs no agent to be chosen.", "Ce mode ne demande le choix d'aucun agent."))
	}
	if argument == "" {
		pages, apply := h.askSeats(next, seats)
		if err := h.Fill(ctx, pages...); err != nil {
			return err
		}
		apply()
	} else if err := h.fillSeats(next, seats, splitWords(strings.ReplaceAll(argument, ",", " "))); err != nil {
		return err
	}
	var changes []config.Change
	for _, seat := range seats {
		switch names := runner.AgentNames(next.Seats[seat.Name]); {
		case seat.ConfigKey == "":
		case seat.List:
			changes = append(changes, config.Set(names, "defaults", seat.ConfigKey))
		default:
			changes = append(changes, config.Set(names[0], "defaults", seat.ConfigKey))
		}
	}
	h.next = next
	return h.save(ctx, changes...)
}

func (h *home) fillSeats(req runner.Request, seats []engine.Seat, names []string) error {
	least, most := 0, 0
	for _, seat := range seats {
		least, most = least+seat.Min, most+seat.Max
	}
	if len(names) < least || len(names) > most {
		count := fmt.Sprint(most)
		if least < most {
			count = h.Sayf("%d to %d", "%d à %d", least, most)
		}
		return errors.New(h.Sayf("Mode %s takes %s agent(s), not %d.", "Le mode %s prend %s agent(s), pas %d.", req.Mode.Name(), count, len(names)))
	}
	for _, name := range names {
		if _, err := h.cfg.Agent(name); err != nil {
			return err
		}
	}
	for _, seat := range seats {
		least -= seat.Min
		n := min(seat.Max, len(names)-least)
		seatAgents(req, seat.Name, names[:n])
		names = names[n:]
	}
	return nil
}

// chooseRoles gives a role to each seat in order, or one to all. It is stored as the role of the seat's agents.
func (h *home) chooseRoles(ctx context.Context, argument string) error {
	seats, roles := seatsOf(h.next.Mode, true), strings.Fields(argument)
	setup, err := h.previewSetup(h.next)
	if err != nil || len(seats) == 0 {
		return errors.New(h.Say("Choose the agents first, with /agents.", "Choisissez d'abord les agents, avec /agents."))
	}
	if argument == "" {
		var pages []*huh.Group
		roles = make([]string, len(seats))
		for i, seat := range seats {
			for _, agent := range setup.Seats[seat.Name] {
				roles[i] = cmp.Or(roles[i], agent.Role)
			}
			title := h.Sayf("Role of %s", "Rôle de %s", strings.Join(h.seated(h.next, seat.Name), ", "))
			pages = append(pages, huh.NewGroup(h.Choose(title, h.cfg.RoleNames(), &roles[i])))
		}
		if err := h.Fill(ctx, pages...); err != nil {
			return err
		}
	}
	if len(roles) != 1 && len(roles) != len(seats) {
		return errors.New(h.Sayf("Give one role, or one for each of the %d seat(s).", "Donnez un rôle, ou un pour chacune des %d place(s).", len(seats)))
	}
	next := h.next.Clone()
	var changes []config.Change
	for i, seat := range seats {
		role, err := h.cfg.Role(roles[i%len(roles)])
		if err != nil {
			return err
		}
		seatRole(next, seat.Name, role)
		for _, agent := range setup.Seats[seat.Name] {
			// A seat with a role of its own says nothing about the agent's.
			if seat.Role == "" {
				changes = append(changes, config.Set(role, "agents", agent.Name, "role"))
			}
		}
	}
	h.next = next
	return h.save(ctx, changes...)
}
