package home

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/charmbracelet/huh"

	"palabre/cmd/internal/display"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/tui"
	"palabre/engine"
	"palabre/engine/text"
)

// New fills a mode in from forms, and runs it. Without modeRef, the user chooses the mode from a list.
func New(ctx context.Context, r runner.Runner, out display.Display, modeRef string) (*engine.Report, error) {
	sc, err := openScreens(ctx, r, out)
	if err != nil {
		return nil, err
	}
	var mode *engine.Mode
	if modeRef == "" {
		mode, err = sc.pickMode(ctx, sc.cfg.Defaults.Mode)
	} else {
		mode, _, err = r.Catalog().Mode(modeRef)
	}
	if err != nil {
		return nil, err
	}
	req := runner.NewRequest(mode)
	run, err := sc.askForm(ctx, &req)
	if err != nil {
		return nil, err
	}
	return sc.watch(ctx, run, "")
}

// askForm fills req in from forms, and returns its run once the user asks to start it.
func (sc *screens) askForm(ctx context.Context, req *runner.Request) (prepared *runner.Run, err error) {
	if err := sc.askEssentials(ctx, *req); err != nil {
		return nil, err
	}
	type step struct {
		label string
		run   func() error
	}
	steps := []step{
		{sc.Say("Start", "Lancer"), func() (err error) { prepared, err = sc.runner.Prepare(ctx, sc.cfg, *req); return err }},
		{sc.Say("More options", "Plus d'options"), func() error { return sc.askOptions(ctx, req) }},
		{sc.Say("Change the answers", "Modifier les réponses"), func() error { return sc.askEssentials(ctx, *req) }},
		{sc.Say("Save as a preset", "Enregistrer comme preset"), func() error { return sc.askPresetName(ctx, *req) }},
	}
	if !runner.IsConversation(req.Mode) {
		steps = append(steps, step{sc.Say("Show the first prompt", "Voir le premier prompt"), func() error { return sc.showFirstPrompt(ctx, *req) }})
	}
	var items []tui.Item
	for _, s := range steps {
		items = append(items, tui.Item{Label: s.label})
	}
	items = append(items, tui.Item{Label: sc.Say("Leave", "Quitter")})
	for shown := ""; ; {
		// The terminal wraps it, so that it can be copied.
		if line := text.Clean(sc.commandLineOf(*req)); line != shown {
			sc.Print("", sc.Dim.Render(sc.Say("The same run as a command:", "La même session en une commande :")), line)
			shown = line
		}
		at, err := sc.Pick(ctx, req.Mode.Name(), items, 0)
		if err != nil || at == len(steps) {
			return nil, cmp.Or(err, tui.ErrBack)
		}
		// A run that cannot start loses none of the answers.
		switch err := steps[at].run(); {
		case errors.Is(err, context.Canceled), err == nil && at == 0:
			return prepared, err
		case err != nil && !errors.Is(err, tui.ErrBack):
			sc.PrintError(err)
		}
	}
}

func (sc *screens) showFirstPrompt(ctx context.Context, req runner.Request) error {
	run, err := sc.runner.Plan(ctx, sc.cfg, req)
	if err != nil {
		return err
	}
	return sc.display.FirstPrompt(ctx, sc.runner, run)
}

func (sc *screens) askEssentials(ctx context.Context, req runner.Request) error {
	inputPages, applyInputs := sc.askInputs(ctx, req, true)
	seatPages, applySeats := sc.askSeats(req, seatsOf(req.Mode, true))
	return sc.fillPages(ctx, append(inputPages, seatPages...), applyInputs, applySeats)
}

func (sc *screens) fillPages(ctx context.Context, pages []*huh.Group, applies ...func()) error {
	if len(pages) == 0 {
		return nil
	}
	if err := sc.Fill(ctx, pages...); err != nil {
		return err
	}
	for _, apply := range applies {
		apply()
	}
	return nil
}

// askInputs asks either for the essential inputs (the subject and those without a default) or for the others.
// It keeps only the answers that change something.
func (sc *screens) askInputs(ctx context.Context, req runner.Request, essential bool) (pages []*huh.Group, apply func()) {
	inputs := slices.DeleteFunc(req.Mode.Inputs(), func(in engine.Input) bool { return (in.Required || in.Name == engine.Subject) != essential })
	setup, err := sc.previewSetup(req)
	before := make([]any, len(inputs))
	var questions []tui.Question[any]
	var controls []huh.Field
	for i, in := range inputs {
		before[i] = setup.Inputs[in.Name]
		if err != nil || in.Name == engine.Subject {
			before[i] = firstGiven(req.Inputs[in.Name], req.Preset.Inputs()[in.Name], in.Default)
		}
		if in.FromFile {
			questions = append(questions, sc.askFile(ctx, req.Mode, in, before[i]))
		} else {
			questions = append(questions, sc.Ask(in.Field, before[i]))
		}
		controls = append(controls, questions[i].Field)
	}
	for page := range slices.Chunk(controls, 3) {
		pages = append(pages, huh.NewGroup(page...))
	}
	return pages, func() {
		for i, in := range inputs {
			if value := questions[i].Answer(); value == nil {
				delete(req.Inputs, in.Name)
			} else if tui.Spell(value) != tui.Spell(before[i]) {
				req.Inputs[in.Name] = value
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

// askOptions takes two forms, since the second asks for the models of the agents chosen in the first.
func (sc *screens) askOptions(ctx context.Context, req *runner.Request) error {
	inputPages, applyInputs := sc.askInputs(ctx, *req, false)
	seatPages, applySeats := sc.askSeats(*req, seatsOf(req.Mode, false))
	if err := sc.fillPages(ctx, append(inputPages, seatPages...), applyInputs, applySeats); err != nil {
		return err
	}
	modelPages, applyModels := sc.askModelsAndRoles(*req)
	filesControl, files := sc.askPaths(sc.Say("Files", "Fichiers"), sc.Say("Each is sent whole.", "Chacun est envoyé en entier."), req.Files)
	foldersControl, folders := sc.askPaths(sc.Say("Context", "Contexte"), sc.Say("Files and folders; what does not fit is skipped.", "Fichiers et dossiers ; le surplus est ignoré."), req.Context)
	plain := sc.display.Plain
	last := huh.NewGroup(filesControl, foldersControl, sc.Confirm(sc.Say("Plain output", "Sortie en texte simple"), &plain))
	return sc.fillPages(ctx, append(modelPages, last), applyModels, func() { req.Files, req.Context, sc.display.Plain = files(), folders(), plain })
}

func (sc *screens) askModelsAndRoles(req runner.Request) (pages []*huh.Group, apply func()) {
	var applies []func()
	for _, seat := range req.Mode.Seats() {
		picks, role := slices.Clone(req.Seats[seat.Name]), ""
		var controls []huh.Field
		for i, pick := range picks {
			if pick.Agent == "" {
				role = pick.Role
				continue
			}
			title := sc.Sayf("Model of %s (%s)", "Modèle de %s (%s)", pick.Agent, seat.Name)
			controls = append(controls, sc.Line(title, &picks[i].Model).Placeholder(sc.Say("its own", "le sien")))
		}
		if controls == nil {
			continue
		}
		if seat.RoleFlag != "" {
			controls = append(controls, sc.Choose(sc.Say("Role", "Rôle"), append([]string{""}, sc.runner.RoleNames(req.Mode)...), &role))
		}
		pages = append(pages, huh.NewGroup(controls...))
		applies = append(applies, func() {
			for i := range picks {
				picks[i].Model = strings.TrimSpace(picks[i].Model)
			}
			req.Seats[seat.Name] = picks
			seatRole(req, seat.Name, role)
		})
	}
	return pages, func() {
		for _, apply := range applies {
			apply()
		}
	}
}

func (sc *screens) askPaths(title, help string, paths []string) (huh.Field, func() []string) {
	var typed string
	for _, path := range paths {
		if strings.Contains(path, " ") {
			path = `"` + path + `"`
		}
		typed += path + " "
	}
	control := sc.Line(title, &typed).Description(help).Validate(func(typed string) (err error) {
		for _, path := range splitWords(typed) {
			err = cmp.Or(err, sc.checkPath(path))
		}
		return err
	})
	return control, func() (paths []string) {
		for _, path := range splitWords(typed) {
			paths = append(paths, sc.expand(path))
		}
		return paths
	}
}
