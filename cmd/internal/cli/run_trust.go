package cli

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"palabre/cmd/internal/catalog"
	"palabre/engine"
	"palabre/engine/journal"
)

// trustRequest asks for the trust of a project's config for each file of the project that runs
// a program, relays, or stands in for something built in.
func (a *app) trustRequest(ctx context.Context, req request) error {
	if p := req.preset; p != nil && a.catalog().ReplacesBuiltin(p.Path()) {
		if err := a.trustSource(ctx, p.Path(), p.Source()); err != nil {
			return err
		}
	}
	sources := req.mode.Sources()
	paths := slices.Sorted(maps.Keys(sources))
	if !req.mode.HasSideEffects() && !slices.ContainsFunc(paths, a.catalog().ReplacesBuiltin) {
		return nil
	}
	for _, path := range paths {
		if a.catalog().ScopeOf(path) == catalog.Project {
			if err := a.trustSource(ctx, path, sources[path]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *app) trustSource(ctx context.Context, path, content string) error {
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.dir, path)
	}
	return a.requireTrust(ctx, path, []byte(content))
}

// claims is all that a journal could use to make a resume run something: its config's path and,
// when its mode has side effects, the mode's text. It is nil when there is nothing of the kind.
func claims(plan *engine.Plan) []byte {
	var all []byte
	if path := plan.Setup().Session.Config; path != "" {
		all = fmt.Appendf(all, "config %q\n", path)
	}
	if mode := plan.Mode(); mode.HasSideEffects() && !isCurrentBuiltin(mode) {
		sources := mode.Sources()
		for _, path := range slices.Sorted(maps.Keys(sources)) {
			all = fmt.Appendf(all, "%q %q\n", path, sources[path])
		}
	}
	return all
}

func isCurrentBuiltin(mode *engine.Mode) bool {
	for path, stored := range mode.Sources() {
		if (catalog.Catalog{}).ScopeOf(path) != catalog.Builtin {
			return false
		}
		if current, err := engine.ReadSource(path); err != nil || current != stored {
			return false
		}
	}
	return true
}

// vouchFor notes in the user's own store that this user ran the journal. A journal may come with a cloned
// project, so it cannot say that of itself; and with the note, editing the mode never blocks a resume.
func (a *app) vouchFor(j *job) {
	if claimed := claims(j.plan); claimed != nil && !a.vouched(j.journal, j.plan) {
		if err := a.trustStore().Trust(j.journal.Path(), claimed); err != nil {
			j.preamble = append(j.preamble, engine.Warning("resuming this run will need --trust-config: "+err.Error()))
		}
	}
}

func (a *app) vouched(stored *journal.Journal, plan *engine.Plan) bool {
	claimed := claims(plan)
	return claimed == nil || stored.Path() != "" && a.trustStore().Trusted(stored.Path(), claimed)
}

// trustStoredMode is for a journal that this user did not start: each file of its mode must be trusted as stored.
func (a *app) trustStoredMode(ctx context.Context, stored *journal.Journal, plan *engine.Plan) error {
	mode := plan.Mode()
	if !mode.HasSideEffects() || isCurrentBuiltin(mode) {
		return nil
	}
	for path, content := range mode.Sources() {
		known := a.trustStore().Trusted(filepath.Join(a.dir, path), []byte(content)) || a.trustStore().Trusted(path, []byte(content))
		if scope := a.catalog().ScopeOf(path); scope == catalog.Builtin || scope == catalog.User {
			current, err := engine.ReadSource(path)
			known = err == nil && current == content
		}
		if !known {
			return a.requireTrust(ctx, stored.Path(), claims(plan))
		}
	}
	return nil
}
