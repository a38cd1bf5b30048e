package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/config"
	"palabre/engine"
	"palabre/engine/text"
	"palabre/schemas"
)

const defaultMode = "debate"

// runFlags are the flags that every mode takes. The mode adds its own: see modeFlags.
type runFlags struct {
	Words []string `arg:"" optional:"" name:"subject" help:"A preset's name, if any, then the subject."`

	Subject    string   `short:"s" aliases:"topic" placeholder:"TEXT" help:"The subject; - reads it from stdin."`
	Mode       string   `placeholder:"NAME|FILE" help:"The mode to run."`
	Preset     string   `placeholder:"NAME|FILE" help:"A preset that fills the mode in."`
	Seat       []string `sep:"none" placeholder:"SEAT=AGENT" help:"Put an agent, agent:model, or a comma list of them, in a seat."`
	Input      []string `sep:"none" placeholder:"NAME=VALUE" help:"Give an input."`
	Files      words    `placeholder:"FILE ..." help:"Files to give the agents; a fault in one is an error."`
	Context    words    `placeholder:"PATH ..." help:"Files and folders to give the agents; what does not fit is skipped."`
	ShowPrompt bool     `help:"Print the first prompt and call nothing."`
	DryRun     bool     `help:"Print the plan, with the most calls it can make, and call nothing."`
	Checkpoint *bool    `negatable:"" help:"Store the run so that it can be resumed. Most modes do."`

	Live   liveFlags   `embed:""`
	Budget budgetFlags `embed:"" group:"Budget"`
}

// liveFlags are for a run that calls agents, new or resumed.
type liveFlags struct {
	// A mode may have a flag of this name, which then wins.
	Timeout    duration `aliases:"agent-timeout" placeholder:"TIME" help:"Most time for each agent call: seconds, or a time such as 10m."`
	PullModels bool     `help:"Let Ollama download a missing model."`
	Stream     bool     `help:"Send text as it arrives: delta events in NDJSON."`
	Trace      bool     `help:"Print each phase, and each guard with its value, on stderr."`
}

// runMode runs `palabre [run|<mode>] [preset] subject`. word is the command word, which may be empty.
func (a *app) runMode(ctx context.Context, word string, line commandLine, model *kong.Application) error {
	// Most runs send these, and another core can compile them while the mode loads.
	schemas.Prepare("event/start", "event/turn-start", "event/thinking-start", "event/thinking-end", "event/message", "event/done")
	presetWord := ""
	if at := a.firstPositional(line, model); at >= 0 && slices.Contains(catalog.Names(a.catalog().Presets()), line[at]) {
		presetWord, line = line[at], slices.Delete(slices.Clone(line), at, at+1)
	} else if word == "" && at >= 0 && line.value("--mode") == "" {
		if err := a.refuseTypo(line[at], model); err != nil {
			return err
		}
	}
	req, err := a.chooseMode(word, cmp.Or(line.value("--preset"), presetWord), line)
	if err != nil {
		return err
	}
	flags, onlyGlobal, err := a.parseRun(ctx, word, line, &req)
	if err != nil {
		return err
	}
	if word == "" && presetWord == "" && onlyGlobal && a.wantsHome() {
		return a.openHome(ctx)
	}
	if err := a.readSubject(ctx, flags, word == "" && presetWord == "", &req); err != nil {
		return err
	}
	if (flags.DryRun || flags.ShowPrompt) && isConversation(req.mode) {
		return fmt.Errorf("mode %q has no plan or first prompt to preview, since it starts from what you type; leave out --dry-run and --show-prompt", req.mode.Name())
	}
	cfg, err := a.loadConfig(ctx)
	if err != nil {
		return err
	}
	if err := flags.fill(&req, cfg); err != nil {
		return err
	}
	if flags.ShowPrompt || flags.DryRun {
		return a.preview(ctx, cfg, req, flags.ShowPrompt)
	}
	job, err := a.prepare(ctx, cfg, req)
	if err != nil {
		return err
	}
	return a.watch(ctx, job)
}

// isConversation tells a mode that is talked with, and not stored, from one that works on its own.
func isConversation(mode *engine.Mode) bool { return mode.Waits() && !mode.Checkpoint() }

// chooseMode takes the first of the command word, --mode, the preset's mode, the config's and the default.
func (a *app) chooseMode(word, presetRef string, line commandLine) (req request, err error) {
	ref := line.value("--mode")
	if word != "" && word != "run" {
		ref = word
	}
	if presetRef != "" {
		if req.preset, err = a.catalog().Preset(presetRef); err != nil {
			return req, err
		}
		ref = cmp.Or(ref, req.preset.ModePath())
	}
	if ref == "" {
		// Reading one name needs no trust yet, and loadConfig reports whatever is wrong with the file.
		if file, err := config.Find(line.value("--config"), a.dir, a.home); err == nil {
			if cfg, err := file.Parse(); err == nil {
				ref = cfg.Defaults.Mode
			}
		}
	}
	var warnings engine.Diagnostics
	req.mode, warnings, err = a.catalog().Mode(cmp.Or(ref, defaultMode))
	if warnings != nil {
		fmt.Fprintln(a.stderr, warnings)
	}
	return req, err
}

// parseRun parses the line with the mode's own flags, which fill req. onlyGlobal says that it held nothing about a run.
func (a *app) parseRun(ctx context.Context, word string, line commandLine, req *request) (flags *runFlags, onlyGlobal bool, err error) {
	var g struct {
		Run    runFlags    `embed:""`
		Global globalFlags `embed:"" group:"Global flags"`
	}
	a.flags = &g.Global
	parser, err := a.newParser(ctx, &g, kong.Name("palabre "+cmp.Or(word, "run")))
	if err != nil {
		return nil, false, err
	}
	own := a.newModeFlags(ctx, req.mode)
	parser.Model.Help, parser.Model.Flags = text.Clean(req.mode.Description()), append(own.flags, parser.Model.Flags...)
	parsed, err := a.parse(parser, line)
	if err != nil {
		return nil, false, err
	}
	req.inputs, req.seats = own.inputs, own.seats
	onlyGlobal = !slices.ContainsFunc(parsed.Path[1:], func(step *kong.Path) bool {
		return step.Flag == nil || step.Flag.Group == nil || step.Flag.Group.Key != "Global flags"
	})
	return &g.Run, onlyGlobal, refuseSwallowedSubject(&g.Run, own.lastListed)
}

// fill adds the flags that every mode takes to req.
func (f *runFlags) fill(req *request, cfg *config.Config) (err error) {
	req.files, req.context, req.checkpoint, req.live = f.Files, f.Context, f.Checkpoint, f.Live
	if req.budget, err = f.Budget.budget(); err != nil {
		return err
	}
	if err := parseSeats(f.Seat, cfg, req.seats); err != nil {
		return err
	}
	inputs := req.mode.Inputs()
	for _, given := range f.Input {
		name, typed, ok := strings.Cut(given, "=")
		if !ok {
			return fmt.Errorf("--input takes NAME=VALUE, not %q", given)
		}
		// The plan reports a name that the mode lacks.
		req.inputs[name] = typed
		if at := slices.IndexFunc(inputs, func(in engine.Input) bool { return in.Name == name }); at >= 0 {
			if req.inputs[name], err = inputs[at].Parse(typed); err != nil {
				return fmt.Errorf("--input %s: %w", name, err)
			}
		}
	}
	return nil
}

// parseSeats adds values such as "panel=codex,claude:opus" to seats.
func parseSeats(values []string, cfg *config.Config, seats map[string][]engine.Pick) error {
	for _, given := range values {
		seat, agents, _ := strings.Cut(given, "=")
		seats[seat] = slices.DeleteFunc(seats[seat], func(p engine.Pick) bool { return p.Agent != "" })
		for agent := range strings.SplitSeq(agents, ",") {
			pick := engine.Pick{Agent: strings.TrimSpace(agent)}
			if !slices.Contains(cfg.AgentNames(), pick.Agent) {
				pick.Agent, pick.Model, _ = strings.Cut(pick.Agent, ":")
			}
			if pick.Agent == "" {
				return fmt.Errorf("--seat takes SEAT=AGENT, not %q", given)
			}
			seats[seat] = append(seats[seat], pick)
		}
	}
	return nil
}
