package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/render"
	"palabre/cmd/internal/tui"
	"palabre/cmd/internal/tui/pretty"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine/text"
)

var renderers = []string{"auto", "pretty", "plain", "tui", "ndjson"}

func (f *globalFlags) check() error {
	if f.Renderer != "" && !slices.Contains(renderers, f.Renderer) {
		return fmt.Errorf("there is no renderer %q; %s", f.Renderer, text.Hint(f.Renderer, renderers))
	}
	if f.Language == "" {
		return nil
	}
	_, err := config.ParseLanguage(f.Language)
	return err
}

// wantsNDJSON follows --renderer over --json, so that even `--renderer auto` cancels it.
func (f *globalFlags) wantsNDJSON() bool { return f.Renderer == "ndjson" || f.Renderer == "" && f.JSON }

// renderer names the renderer of a run, and never gives "auto".
func (a *app) renderer(j *job) string {
	f := a.flags
	name := "tui"
	switch {
	case f.wantsNDJSON():
		return "ndjson"
	case f.Renderer != "" && f.Renderer != "auto":
		name = f.Renderer
	case f.TUI:
	case f.Plain, j.cfg.Defaults.Interface == "terminal", !a.canDraw():
		return "plain"
	}
	// Lines of --trace would land in the middle of the moving part.
	if name == "tui" && (!a.canDraw() || j.live.Trace && isTerminal(a.stderr)) {
		return "pretty"
	}
	return name
}

func (a *app) canDraw() bool { return isTerminal(a.stdout) && os.Getenv("TERM") != "dumb" }

// console chooses where a job is watched. A console that takes the keyboard calls cancel on Ctrl+C.
func (a *app) console(j *job, cancel context.CancelFunc) render.Console {
	output, lines := render.Output{W: a.stdout}, render.NewLines(a.stdin)
	language := config.Language(j.plan.Setup().Session.Language).Interface()
	switch a.renderer(j) {
	case "ndjson":
		return &render.NDJSON{Output: output, Lines: lines}
	case "pretty":
		return pretty.NewConsole(a.stdout, theme.New(a.stdout, language), lines)
	case "tui":
		return tui.NewScreen(a.stdin, a.stdout, language).Watch(tui.Run{
			Graph: j.plan.Mode().Graph(), Agents: j.cfg.AgentNames(), Stored: j.store || j.journal != nil, Cancel: cancel, Lines: lines,
		})
	}
	j.live.Stream = j.live.Stream || isTerminal(a.stdout)
	return &render.Plain{Output: output, Lines: lines, Stderr: a.stderr, French: language == "fr", Replies: j.plan.Limits().Replies}
}
