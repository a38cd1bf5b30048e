package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"palabre/cmd/internal/tui"
	"palabre/cmd/internal/workspace"
	"palabre/engine"
	"palabre/engine/text"
)

// wantsHome reports whether a command line that says nothing about a run asks for a screen.
func (a *app) wantsHome() bool {
	return a.flags.Renderer == "" && !a.flags.JSON && !a.flags.Plain && a.hasKeyboard()
}

// home is the screen of `palabre` alone.
type home struct {
	*desk
	// next is the run that a subject starts.
	next    request
	history []string
	// last is the latest run that was asked for here, for /retry.
	last *attempt
	// finished is the latest run, for as long as /chat can carry it over.
	finished *engine.Report
}

// An attempt is a request and, for a conversation, its first message.
type attempt struct {
	request
	opening string
	// chosen is what the home screen offered at the time.
	chosen request
}

func (a *app) openHome(ctx context.Context) error {
	d, err := a.openDesk(ctx)
	if err != nil {
		return err
	}
	h := &home{desk: d}
	if err := h.setMode(cmp.Or(d.cfg.Defaults.Mode, defaultMode)); err != nil {
		return err
	}
	exports, _ := workspace.History(d.cfg.OutputPath(a.dir), 20) // /history reports a folder that cannot be read
	for _, export := range slices.Backward(exports) {
		h.history = append(h.history, export.Topic)
	}
	h.history = slices.Compact(h.history)
	h.Banner(version(), a.dir)
	return leaving(h.serve(ctx))
}

func (h *home) serve(ctx context.Context) error {
	for draft := ""; ctx.Err() == nil; {
		commands, glance := h.commands(), h.glance()
		line, err := h.Compose(ctx, tui.Prompt{
			Above: func(width int) []string { return h.Draw(glance, width) }, Placeholder: h.placeholder(),
			Optional: h.startsBare(), Draft: draft, Commands: menuOf(commands), Complete: h.completePath, History: h.history,
		})
		if err != nil {
			return err
		}
		draft = ""
		if line != "" {
			h.history = append(h.history, line)
		}
		err = h.obey(ctx, commands, line)
		_, reported := errors.AsType[exitCode](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil, reported, errors.Is(err, tui.ErrBack), errors.Is(err, context.Canceled):
		default:
			// A subject that could not start stays in the composer, to be fixed.
			h.Complain(err)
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

func (h *home) obey(ctx context.Context, commands []homeCommand, line string) error {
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
	run := attempt{request: h.next.clone()}
	run.files, run.context = files, folders
	switch {
	case isConversation(run.mode) && !needsSubject(run.mode):
		run.opening = subject
	case hasSubject(run.mode) && subject != "":
		run.inputs[engine.Subject] = subject
	}
	// A bare Enter may be a slip, so it pays for nothing before the form.
	if _, err := h.foresee(run.request); err != nil || subject == "" || !hasSubject(run.mode) && run.opening == "" {
		return h.startFromForm(ctx, run)
	}
	return h.start(ctx, run)
}

func needsSubject(mode *engine.Mode) bool {
	return slices.ContainsFunc(mode.Inputs(), func(in engine.Input) bool { return in.Name == engine.Subject && in.Required })
}

func (h *home) start(ctx context.Context, run attempt) error {
	j, err := h.prepare(ctx, h.cfg, run.request)
	if err != nil {
		return err
	}
	run.chosen, h.last = h.next.clone(), &run
	return h.follow(ctx, j, run.opening)
}

func (h *home) startFromForm(ctx context.Context, run attempt) error {
	// The form's choice of plain output is for this run alone.
	defer func(plain bool) { h.flags.Plain = plain }(h.flags.Plain)
	j, err := h.interview(ctx, &run.request)
	if err != nil {
		return err
	}
	run.chosen, h.last = h.next.clone(), &run
	return h.follow(ctx, j, run.opening)
}

func (h *home) follow(ctx context.Context, j *job, opening string) (err error) {
	h.finished, err = h.play(ctx, j, opening)
	if h.finished != nil && (isConversation(j.plan.Mode()) || len(h.finished.Transcript) == 0) {
		h.finished = nil
	}
	return err
}

// setMode keeps the preset when it suits the new mode too.
func (h *home) setMode(ref string) error {
	mode, _, err := h.catalog().Mode(ref)
	if err != nil {
		return err
	}
	next := newRequest(mode)
	next.preset = h.next.preset
	if next.preset != nil && !suits(next.preset, mode) {
		next.preset = nil
	}
	h.next = next
	return nil
}

func suits(preset *engine.Preset, mode *engine.Mode) bool {
	for name := range preset.Seats() {
		if !slices.ContainsFunc(mode.Seats(), func(seat engine.Seat) bool { return seat.Name == name }) {
			return false
		}
	}
	return preset.ModePath() == "" || preset.ModePath() == mode.Path()
}

func (h *home) glance() tui.Glance {
	mode := h.next.mode
	g := tui.Glance{Mode: mode.Name(), Description: mode.Description(), Agents: h.agents}
	if h.next.preset != nil {
		g.Preset = h.next.preset.Name()
	}
	setup, err := h.foresee(h.next)
	for _, seat := range slices.Concat(seatsOf(mode, true), seatsOf(mode, false)) {
		for _, agent := range setup.Seats[seat.Name] {
			configured, _ := h.cfg.Agent(agent.Name) // the plan has found it
			g.Seats = append(g.Seats, tui.Sitter{Seat: seat.Name, Agent: agent.Name, Role: agent.Role, Model: cmp.Or(agent.Model, configured.Model)})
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

// startsBare reports whether the next run can do without any text.
func (h *home) startsBare() bool { return !needsSubject(h.next.mode) && !isConversation(h.next.mode) }

func (h *home) placeholder() string {
	if h.startsBare() {
		return h.Say("Your subject, or enter alone for the form", "Votre sujet, ou entrée seule pour le formulaire")
	}
	if isConversation(h.next.mode) {
		return h.Say("Your first message", "Votre premier message")
	}
	return fmt.Sprintf("%s [--files %s] [--context %[2]s]", h.Say("Your subject", "Votre sujet"), h.Ellipsis)
}
