package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"palabre/cmd/internal/cmdline"
	"palabre/cmd/internal/display"
	"palabre/cmd/internal/export"
	"palabre/cmd/internal/legacy"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/tui"
	"palabre/cmd/internal/version"
	"palabre/engine"
	"palabre/engine/text"
)

// home is the screen of `palabre` alone.
type home struct {
	*screens
	// next is the run that a subject starts.
	next    runner.Request
	history []string
	// last is the latest run that was asked for here, for /retry.
	last *attempt
	// finished is the latest run, for as long as /chat can carry it over.
	finished *engine.Report
}

// An attempt is a request and, for a conversation, its first message.
type attempt struct {
	runner.Request
	opening string
	// chosen is what the home screen offered at the time.
	chosen runner.Request
}

// Open shows the home screen until the user leaves it.
func Open(ctx context.Context, r runner.Runner, out display.Display) error {
	sc, err := openScreens(ctx, r, out)
	if err != nil {
		return err
	}
	h := &home{screens: sc}
	if err := h.setMode(cmp.Or(sc.cfg.Defaults.Mode, legacy.DefaultMode)); err != nil {
		return err
	}
	records, _ := export.History(sc.cfg.OutputPath(r.Dir), 20) // /history reports a folder that cannot be read
	for _, record := range slices.Backward(records) {
		h.history = append(h.history, record.Topic)
	}
	h.history = slices.Compact(h.history)
	h.Banner(version.String(), r.Dir)
	return h.serve(ctx)
}

func (h *home) serve(ctx context.Context) error {
	for draft := ""; ctx.Err() == nil; {
		commands, overview := h.commands(), h.overview()
		line, err := h.Compose(ctx, tui.Prompt{
			Above: func(width int) []string { return h.Draw(overview, width) }, Placeholder: h.placeholder(),
			Optional: h.needsNoText(), Draft: draft, Commands: menuOf(commands), Complete: h.completePath, History: h.history,
		})
		if err != nil {
			return err
		}
		draft = ""
		if line != "" {
			h.history = append(h.history, line)
		}
		err = h.handleLine(ctx, commands, line)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil, errors.Is(err, tui.ErrBack), errors.Is(err, context.Canceled):
		default:
			// A subject that could not start stays in the composer, to be fixed.
			h.PrintError(err)
			if !isSlashCommand(line) {
				draft = line
			}
		}
	}
	return ctx.Err()
}

// isSlashCommand takes "/etc/hosts is wrong" for a subject.
func isSlashCommand(line string) bool {
	return strings.HasPrefix(line, "/") && strings.Count(strings.Fields(line)[0], "/") == 1
}

func (h *home) handleLine(ctx context.Context, commands []homeCommand, line string) error {
	if !isSlashCommand(line) {
		return h.submit(ctx, line)
	}
	word := strings.Fields(line)[0]
	var names []string
	for _, command := range commands {
		if slices.ContainsFunc(command.Names, func(name string) bool { return strings.EqualFold(name, word[1:]) }) {
			return command.run(ctx, strings.TrimSpace(line[len(word):]))
		}
		names = append(names, "/"+command.Names[0])
	}
	if near := text.Closest(word, names); near != "" {
		return errors.New(h.Sayf("There is no command %s; did you mean %s?", "La commande %s n'existe pas ; vouliez-vous dire %s ?", word, near))
	}
	return errors.New(h.Sayf("There is no command %s; /help lists them.", "La commande %s n'existe pas ; /help en donne la liste.", word))
}

// submit starts the next run on a subject. A form asks for whatever else the mode needs.
func (h *home) submit(ctx context.Context, line string) error {
	subject, files, folders, err := h.splitInline(line)
	if err != nil {
		return err
	}
	run := attempt{Request: h.next.Clone()}
	run.Files, run.Context = files, folders
	switch {
	case runner.IsConversation(run.Mode) && !needsSubject(run.Mode):
		run.opening = subject
	case cmdline.TakesSubject(run.Mode) && subject != "":
		run.Inputs[engine.Subject] = subject
	}
	// A bare Enter may be a mistake, so it opens the form and starts no paid run.
	if _, err := h.previewSetup(run.Request); err != nil || subject == "" || !cmdline.TakesSubject(run.Mode) && run.opening == "" {
		return h.startFromForm(ctx, run)
	}
	return h.start(ctx, run)
}

func needsSubject(mode *engine.Mode) bool {
	return slices.ContainsFunc(mode.Inputs(), func(in engine.Input) bool { return in.Name == engine.Subject && in.Required })
}

func (h *home) start(ctx context.Context, run attempt) error {
	prepared, err := h.runner.Prepare(ctx, h.cfg, run.Request)
	if err != nil {
		return err
	}
	run.chosen, h.last = h.next.Clone(), &run
	return h.follow(ctx, prepared, run.opening)
}

func (h *home) startFromForm(ctx context.Context, run attempt) error {
	// The form's choice of plain output is for this run alone.
	defer func(plain bool) { h.display.Plain = plain }(h.display.Plain)
	prepared, err := h.askForm(ctx, &run.Request)
	if err != nil {
		return err
	}
	run.chosen, h.last = h.next.Clone(), &run
	return h.follow(ctx, prepared, run.opening)
}

func (h *home) follow(ctx context.Context, prepared *runner.Run, opening string) (err error) {
	h.finished, err = h.watch(ctx, prepared, opening)
	if h.finished != nil && (runner.IsConversation(prepared.Plan.Mode()) || len(h.finished.Transcript) == 0) {
		h.finished = nil
	}
	return err
}

// setMode keeps the preset when it suits the new mode too.
func (h *home) setMode(ref string) error {
	mode, _, err := h.runner.Catalog().Mode(ref)
	if err != nil {
		return err
	}
	next := runner.NewRequest(mode)
	next.Preset = h.next.Preset
	if next.Preset != nil && !runner.PresetFits(next.Preset, mode) {
		next.Preset = nil
	}
	h.next = next
	return nil
}

func (h *home) overview() tui.Overview {
	mode := h.next.Mode
	g := tui.Overview{Mode: mode.Name(), Description: mode.Description(), Agents: h.agents}
	if h.next.Preset != nil {
		g.Preset = h.next.Preset.Name()
	}
	setup, err := h.previewSetup(h.next)
	for _, seat := range slices.Concat(seatsOf(mode, true), seatsOf(mode, false)) {
		for _, agent := range setup.Seats[seat.Name] {
			configured, _ := h.cfg.Agent(agent.Name) // the plan has found it
			g.Seats = append(g.Seats, tui.SeatedAgent{Seat: seat.Name, Agent: agent.Name, Role: agent.Role, Model: cmp.Or(agent.Model, configured.Model)})
		}
	}
	switch {
	case h.finished != nil:
		g.Note = h.Say("/chat talks this result over. /retry runs it again.", "/chat poursuit sur ce résultat. /retry le relance.")
	case err != nil:
		g.Note = h.Say("A form will ask for the agents and inputs that are missing.", "Un formulaire demandera les agents et les entrées qui manquent.")
	}
	return g
}

// needsNoText reports whether the next run can do without any text.
func (h *home) needsNoText() bool {
	return !needsSubject(h.next.Mode) && !runner.IsConversation(h.next.Mode)
}

func (h *home) placeholder() string {
	if h.needsNoText() {
		return h.Say("Your subject, or enter alone for the form", "Votre sujet, ou entrée seule pour le formulaire")
	}
	if runner.IsConversation(h.next.Mode) {
		return h.Say("Your first message", "Votre premier message")
	}
	return fmt.Sprintf("%s [--files %s] [--context %[2]s]", h.Say("Your subject", "Votre sujet"), h.Ellipsis)
}
