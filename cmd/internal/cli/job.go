package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/sessions"
	"palabre/cmd/internal/workspace"
	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/driver/builtin"
	"palabre/engine/journal"
	"palabre/presets"
)

// A request is a run as somebody asks for it: on the command line, on a screen or over MCP.
type request struct {
	mode           *engine.Mode
	preset         *engine.Preset
	inputs         map[string]any
	seats          map[string][]engine.Pick
	files, context []string
	// checkpoint is nil to leave it to the mode.
	checkpoint *bool
	budget     engine.Budget
	live       liveFlags
}

// A job is a run that has passed every check that costs nothing.
type job struct {
	plan    *engine.Plan
	cfg     *config.Config
	drivers engine.Drivers
	live    liveFlags
	context workspace.Context
	// agentWarnings open the stream, after those of the context. The preamble's notices and warnings follow.
	agentWarnings []string
	preamble      []engine.Event
	// journal is nil until a new run starts; store says whether it will get one.
	journal *journal.Journal
	store   bool
	// atGate is set for a stored run that waits for a command.
	atGate bool
	// exportDir is empty for a run that leaves no export.
	exportDir string
}

// An agent that palabre started may call palabre, but that must end somewhere.
const (
	depthVariable = "PALABRE_DEPTH"
	maxDepth      = 2
)

// prepare plans a run and checks its agents.
func (a *app) prepare(ctx context.Context, cfg *config.Config, req request) (*job, error) {
	j, err := a.plan(ctx, cfg, req)
	if err != nil {
		return nil, err
	}
	if err := a.checkRelays(j); err != nil {
		return nil, err
	}
	return j, a.preflight(ctx, j)
}

func (a *app) preflight(ctx context.Context, j *job) error {
	if a.depth >= maxDepth {
		return fmt.Errorf("this run would be nested %d deep in other palabre runs (%s), and the limit is %d; answer without starting one",
			a.depth+1, depthVariable, maxDepth)
	}
	if err := workspace.CheckOutputFolder(j.exportDir); err != nil {
		return err
	}
	return j.plan.Check(ctx, j.drivers)
}

// plan is prepare without any contact with the agents.
func (a *app) plan(ctx context.Context, cfg *config.Config, req request) (*job, error) {
	if err := a.trustRequest(ctx, req); err != nil {
		return nil, err
	}
	session, err := a.newSession(a.now(), a.flags.Language, cfg)
	if err != nil {
		return nil, err
	}
	session.PullModels = req.live.PullModels
	j := a.newJob(ctx, cfg, req.live)
	j.store = req.mode.Checkpoint()
	if req.checkpoint != nil {
		j.store = *req.checkpoint
	}
	if !j.store && req.mode.HasSideEffects() {
		return nil, fmt.Errorf("mode %q runs a program or relays a message, which only a stored run can keep from happening twice; run it with --checkpoint", req.mode.Name())
	}
	if j.context, err = workspace.LoadContext(ctx, a.dir, req.files, req.context, workspace.Limits(cfg.Context)); err != nil {
		return nil, err
	}
	j.plan, err = req.mode.Plan(engine.Options{
		Inputs: req.inputs, Seats: req.seats, Preset: req.preset, Defaults: cfg.Default,
		Agents: agentsOf(cfg.Agents), Files: filesOf(j.context), Budget: req.budget, Session: session,
	})
	if err != nil {
		return nil, err
	}
	j.agentWarnings = a.agentWarnings(j)
	return j, j.writePreamble(req)
}

// agentWarnings are those of the seated agents' drivers.
func (a *app) agentWarnings(j *job) (warnings []string) {
	seen := map[string]bool{}
	for _, agent := range j.plan.Setup().Agents {
		if seen[agent.Name] {
			continue
		}
		seen[agent.Name] = true
		warnings = append(warnings, j.cfg.Warnings(agent.Name, a.dir)...)
	}
	return warnings
}

func (a *app) newJob(ctx context.Context, cfg *config.Config, live liveFlags) *job {
	overrides := config.Overrides{OllamaURL: a.flags.OllamaURL, PullModels: live.PullModels, Timeout: time.Duration(live.Timeout)}
	return &job{
		cfg: cfg, live: live, exportDir: cfg.OutputPath(a.dir),
		drivers: openOnce(builtin.Registry(), func(name string) (driver.Config, error) { return cfg.Resolve(ctx, name, overrides) }),
	}
}

// openOnce opens each agent's driver when it is first needed.
func openOnce(registry driver.Registry, resolve func(name string) (driver.Config, error)) engine.Drivers {
	var mu sync.Mutex
	opened := map[string]driver.Driver{}
	return func(name string) (driver.Driver, error) {
		mu.Lock()
		defer mu.Unlock()
		if opened[name] != nil {
			return opened[name], nil
		}
		cfg, err := resolve(name)
		if err != nil {
			return nil, err
		}
		d, err := registry.Open(cfg)
		if err == nil {
			opened[name] = d
		}
		return d, err
	}
}

func (a *app) newSession(started time.Time, languageFlag string, cfg *config.Config) (engine.Session, error) {
	language, err := config.ResolveLanguage(languageFlag, cfg)
	client := workspace.CurrentClient()
	session := engine.Session{
		ID: sessions.NewID(started), StartedAt: started, TimeZone: workspace.TimeZone(started), Dir: a.dir,
		Language: string(language), LanguageName: language.Name(), Version: version(), Client: client.Name, ClientVersion: client.Version,
	}
	// A config in one of the usual places is found again on resume, wherever the project has moved.
	if a.flags.Config != "" && cfg != nil {
		session.Config = cfg.Path
	}
	return session, err
}

func agentsOf(configs []driver.Config) []engine.Agent {
	agents := make([]engine.Agent, len(configs))
	for i, cfg := range configs {
		agents[i] = engine.Agent{Name: cfg.Name, Type: cfg.Type, Role: cmp.Or(cfg.Role, presets.Roles()[0].Name)}
	}
	return agents
}

func filesOf(loaded workspace.Context) []engine.File {
	files := make([]engine.File, len(loaded.Files))
	for i, file := range loaded.Files {
		files[i] = engine.File{Path: file.Path, Size: int(file.Size), Content: file.Text}
	}
	return files
}

func (j *job) writePreamble(req request) error {
	start, err := j.plan.Start()
	if err != nil {
		return err
	}
	setup := j.plan.Setup()
	say := func(event func(string) engine.Event, english, french string, args ...any) {
		if config.Language(setup.Session.Language).Interface() == "fr" {
			english = french
		}
		j.preamble = append(j.preamble, event(fmt.Sprintf(english, args...)))
	}
	if req.checkpoint != nil && j.store {
		say(engine.Notice, "This run is stored as %[1]s. Resume it with: palabre resume %[1]s",
			"Cette session est enregistrée sous %[1]s. Pour la reprendre : palabre resume %[1]s", setup.Session.ID)
	}
	if sole := j.cfg.SoleAgent(); sole != "" && len(start.Agents) > 1 && start.Agents[0].Name == start.Agents[1].Name {
		say(engine.Notice, "Only %s was found, so it takes both seats. A second agent would give a second point of view.",
			"Seul %s a été trouvé : il occupe les deux places. Un second agent apporterait un autre point de vue.", sole)
	}
	if len(setup.Files) > 0 && !req.mode.ReadsFiles() {
		say(engine.Warning, "No agent will see the files: no prompt of mode %s holds them. {{ parts.brief }} would.",
			"Aucun agent ne verra les fichiers : aucun prompt du mode %s ne les contient. {{ parts.brief }} le ferait.", req.mode.Name())
	}
	var blind []string
	for _, agent := range start.Agents {
		if (agent.Type == "ollama" || agent.Type == "openai") && !slices.Contains(blind, agent.Name) {
			blind = append(blind, agent.Name)
		}
	}
	if blind != nil && len(setup.Files) == 0 {
		say(engine.Warning, "%s cannot read files itself; give it the project with --files or --context.",
			"%s ne peut pas lire de fichiers ; fournissez-lui le projet avec --files ou --context.", strings.Join(blind, ", "))
	}
	return nil
}
