package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/charmbracelet/huh"

	"palabre/cmd/internal/tui"
	"palabre/engine"
	"palabre/engine/text"
	"palabre/presets"
)

type newCmd struct {
	Mode string `arg:"" optional:"" help:"A mode's name or file; without it, you choose from a list."`
}

func (c newCmd) Run(ctx context.Context, a *app) error {
	if !a.hasKeyboard() {
		return errors.New(`new asks its questions on a terminal, and there is none here; use: palabre run --mode <name> "subject"`)
	}
	return leaving(c.run(ctx, a))
}

func (c newCmd) run(ctx context.Context, a *app) error {
	d, err := a.openDesk(ctx)
	if err != nil {
		return err
	}
	var mode *engine.Mode
	if c.Mode == "" {
		mode, err = d.pickMode(ctx, d.cfg.Defaults.Mode)
	} else {
		mode, _, err = a.catalog().Mode(c.Mode)
	}
	if err != nil {
		return err
	}
	req := newRequest(mode)
	j, err := d.interview(ctx, &req)
	if err != nil {
		return err
	}
	return a.watch(ctx, j)
}

// interview fills req in from forms, and returns its job once the user asks to start it.
func (d *desk) interview(ctx context.Context, req *request) (j *job, err error) {
	if err := d.askEssentials(ctx, *req); err != nil {
		return nil, err
	}
	type step struct {
		label string
		run   func() error
	}
	steps := []step{
		{d.Say("Start", "Lancer"), func() (err error) { j, err = d.prepare(ctx, d.cfg, *req); return err }},
		{d.Say("More options", "Plus d'options"), func() error { return d.askOptions(ctx, req) }},
		{d.Say("Change the answers", "Modifier les réponses"), func() error { return d.askEssentials(ctx, *req) }},
		{d.Say("Save as a preset", "Enregistrer comme preset"), func() error { return d.askPresetName(ctx, *req) }},
	}
	if !isConversation(req.mode) {
		steps = append(steps, step{d.Say("Show the first prompt", "Voir le premier prompt"), func() error { return d.preview(ctx, d.cfg, *req, true) }})
	}
	var items []tui.Item
	for _, s := range steps {
		items = append(items, tui.Item{Label: s.label})
	}
	items = append(items, tui.Item{Label: d.Say("Leave", "Quitter")})
	for shown := ""; ; {
		// The terminal wraps it, so that it can be copied.
		if line := text.Clean(d.commandLineOf(*req)); line != shown {
			d.Print("", d.Dim.Render(d.Say("The same run as a command:", "La même session en une commande :")), line)
			shown = line
		}
		at, err := d.Pick(ctx, req.mode.Name(), items, 0)
		if err != nil || at == len(steps) {
			return nil, cmp.Or(err, tui.ErrBack)
		}
		// A run that cannot start loses none of the answers.
		switch err := steps[at].run(); {
		case errors.Is(err, context.Canceled), err == nil && at == 0:
			return j, err
		case err != nil && !errors.Is(err, tui.ErrBack):
			d.Complain(err)
		}
	}
}

func (d *desk) askEssentials(ctx context.Context, req request) error {
	inputPages, applyInputs := d.askInputs(req, true)
	seatPages, applySeats := d.askSeats(req, seatsOf(req.mode, true))
	return d.fillPages(ctx, append(inputPages, seatPages...), applyInputs, applySeats)
}

func (d *desk) fillPages(ctx context.Context, pages []*huh.Group, applies ...func()) error {
	if len(pages) == 0 {
		return nil
	}
	if err := d.Fill(ctx, pages...); err != nil {
		return err
	}
	for _, apply := range applies {
		apply()
	}
	return nil
}

// askInputs asks for the subject and the inputs without a default, or else for the others.
// It keeps only the answers that change something.
func (d *desk) askInputs(req request, essential bool) (pages []*huh.Group, apply func()) {
	inputs := slices.DeleteFunc(req.mode.Inputs(), func(in engine.Input) bool { return (in.Required || in.Name == engine.Subject) != essential })
	setup, err := d.foresee(req)
	before := make([]any, len(inputs))
	var questions []tui.Question[any]
	var controls []huh.Field
	for i, in := range inputs {
		before[i] = setup.Inputs[in.Name]
		if err != nil || in.Name == engine.Subject {
			before[i] = firstGiven(req.inputs[in.Name], req.preset.Inputs()[in.Name], in.Default)
		}
		questions = append(questions, d.Ask(in.Field, before[i]))
		controls = append(controls, questions[i].Field)
	}
	for page := range slices.Chunk(controls, 3) {
		pages = append(pages, huh.NewGroup(page...))
	}
	return pages, func() {
		for i, in := range inputs {
			if value := questions[i].Answer(); value == nil {
				delete(req.inputs, in.Name)
			} else if tui.Spell(value) != tui.Spell(before[i]) {
				req.inputs[in.Name] = value
			}
		}
	}
}

func firstGiven(values ...any) any {
	for _, value := range values {
		if value != nil {
			return value
		}
	}
	return nil
}

// askOptions takes two forms, since the second asks for the models of those whom the first seats.
func (d *desk) askOptions(ctx context.Context, req *request) error {
	inputPages, applyInputs := d.askInputs(*req, false)
	seatPages, applySeats := d.askSeats(*req, seatsOf(req.mode, false))
	if err := d.fillPages(ctx, append(inputPages, seatPages...), applyInputs, applySeats); err != nil {
		return err
	}
	castPages, applyCast := d.askModelsAndRoles(*req)
	filesControl, files := d.askPaths(d.Say("Files", "Fichiers"), d.Say("Each is sent whole.", "Chacun est envoyé en entier."), req.files)
	foldersControl, folders := d.askPaths(d.Say("Context", "Contexte"), d.Say("Files and folders; what does not fit is skipped.", "Fichiers et dossiers ; le surplus est ignoré."), req.context)
	plain := d.flags.Plain
	last := huh.NewGroup(filesControl, foldersControl, d.Confirm(d.Say("Plain output", "Sortie en texte simple"), &plain))
	return d.fillPages(ctx, append(castPages, last), applyCast, func() { req.files, req.context, d.flags.Plain = files(), folders(), plain })
}

func (d *desk) askModelsAndRoles(req request) (pages []*huh.Group, apply func()) {
	var applies []func()
	for _, seat := range req.mode.Seats() {
		picks, role := slices.Clone(req.seats[seat.Name]), ""
		var controls []huh.Field
		for i, pick := range picks {
			if pick.Agent == "" {
				role = pick.Role
				continue
			}
			title := d.Sayf("Model of %s (%s)", "Modèle de %s (%s)", pick.Agent, seat.Name)
			controls = append(controls, d.Line(title, &picks[i].Model).Placeholder(d.Say("its own", "le sien")))
		}
		if controls == nil {
			continue
		}
		if seat.RoleFlag != "" {
			controls = append(controls, d.Choose(d.Say("Role", "Rôle"), append([]string{""}, presets.RoleNames()...), &role))
		}
		pages = append(pages, huh.NewGroup(controls...))
		applies = append(applies, func() {
			for i := range picks {
				picks[i].Model = strings.TrimSpace(picks[i].Model)
			}
			req.seats[seat.Name] = picks
			req.seatRole(seat.Name, role)
		})
	}
	return pages, func() {
		for _, apply := range applies {
			apply()
		}
	}
}

func (d *desk) askPaths(title, help string, paths []string) (huh.Field, func() []string) {
	var typed string
	for _, path := range paths {
		if strings.Contains(path, " ") {
			path = `"` + path + `"`
		}
		typed += path + " "
	}
	control := d.Line(title, &typed).Description(help).Validate(func(typed string) (err error) {
		for _, path := range splitWords(typed) {
			err = cmp.Or(err, d.checkPath(path))
		}
		return err
	})
	return control, func() (paths []string) {
		for _, path := range splitWords(typed) {
			paths = append(paths, d.expand(path))
		}
		return paths
	}
}
