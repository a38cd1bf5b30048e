package cli

import (
	"context"
	"fmt"
	"slices"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/render"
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

// console chooses where a job is watched. A console that takes the keyboard calls cancel on Ctrl+C.
func (a *app) console(j *job, _ context.CancelFunc) render.Console {
	output, lines := render.Output{W: a.stdout}, render.NewLines(a.stdin)
	if a.flags.wantsNDJSON() {
		return &render.NDJSON{Output: output, Lines: lines}
	}
	j.live.Stream = j.live.Stream || isTerminal(a.stdout)
	french := config.Language(j.plan.Setup().Session.Language).Interface() == "fr"
	return &render.Plain{Output: output, Lines: lines, Stderr: a.stderr, French: french}
}
