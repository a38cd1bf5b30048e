package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/display"
	"palabre/cmd/internal/page"
	"palabre/cmd/internal/terminal"
	"palabre/engine"
	"palabre/engine/text"
)

// formatFlags choose the one thing that a run prints on stdout.
type formatFlags struct {
	Format string `later:"" placeholder:"NAME" help:"Print only this on stdout: text, result, markdown, json, html, diff, or one of the mode's own."`
	Quiet  bool   `later:"" short:"q" help:"Same as --format text."`
}

// name is empty when no format is asked for.
func (f formatFlags) name(mode *engine.Mode) (string, error) {
	switch {
	case f.Quiet && f.Format != "" && f.Format != "text":
		return "", fmt.Errorf("--quiet means --format text, so it cannot go with --format %s", f.Format)
	case f.Quiet:
		return "text", nil
	case f.Format == "":
		return "", nil
	}
	known := display.Formats(mode)
	if !slices.Contains(known, f.Format) && !slices.Contains(display.OwnFormats, strings.TrimPrefix(f.Format, engine.BuiltinPrefix)) {
		return "", fmt.Errorf("mode %q has no format %q; %s", mode.Name(), f.Format, text.Hint(f.Format, known))
	}
	return f.Format, nil
}

// forRun is name for a run that has yet to call anybody, so it also refuses what could only fail at the end.
func (f formatFlags) forRun(a *app, mode *engine.Mode) (string, error) {
	name, err := f.name(mode)
	switch {
	case name != "" && a.WantsNDJSON():
		return "", fmt.Errorf("--json prints events and --format %s prints that alone, so give one of them; --format result is JSON too", name)
	case ownFormat(name, mode) == "diff" && !mode.HasWorkspace():
		return "", fmt.Errorf("mode %q has no workspace, so it has no diff to print", mode.Name())
	}
	return name, err
}

// ownFormat returns the one of display.OwnFormats that a name means, or "". A mode's format of that name wins.
func ownFormat(name string, mode *engine.Mode) string {
	if slices.Contains(mode.Formats(), name) {
		return ""
	}
	return strings.TrimPrefix(name, engine.BuiltinPrefix)
}

// printFormat prints a format of a run. from names other work that the run has kept, for a diff.
func (a *app) printFormat(ctx context.Context, report *engine.Report, name, from string) error {
	switch own := ownFormat(name, report.Plan.Mode()); {
	case own == "diff":
		return a.printDiff(ctx, report, from)
	case from != "":
		return errors.New("--from goes with --format diff")
	case own == "html":
		language, err := config.ParseLanguage(cmp.Or(a.Language, report.Plan.Setup().Session.Language))
		return page.Write(a.Out, report, err == nil && language.Interface() == "fr")
	case own == "json":
		return a.PrintJSON(documentOf(report))
	}
	out := a.Out
	if name == "text" || name == "markdown" {
		out = a.WithoutWorkflowCommands().Out
	}
	printed, err := report.Format(name)
	if err == nil {
		_, err = io.WriteString(out, printed)
	}
	return err
}

// printDiff gives a pipe the very bytes, so that the patch applies, and a terminal only text.
func (a *app) printDiff(ctx context.Context, report *engine.Report, from string) error {
	if from == "" && hasOnlyOtherWork(report.Work) {
		a.Warnf("the run has nothing on its branch; to read work that it has kept apart, run `palabre show %s --format diff --from <name>` with one of: %s",
			report.Plan.Setup().Session.ID, strings.Join(otherNames(report.Work), ", "))
	}
	if !terminal.IsTTY(a.Out) {
		return a.Checkout().WritePatch(ctx, a.Out, report, from)
	}
	var patch strings.Builder
	if err := a.Checkout().WritePatch(ctx, &patch, report, from); err != nil {
		return err
	}
	_, err := io.WriteString(a.Out, text.Clean(patch.String()))
	return err
}
