package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"palabre/cmd/internal/catalog"
	"palabre/engine"
	"palabre/engine/journal"
)

// trustRequest asks for the trust of a project's config for each file of the project that runs
// a program, relays, or stands in for something built in.
func (a *app) trustRequest(ctx context.Context, req request) error {
	// A preset chooses the mode and its inputs, and so what its programs are given.
	if p := req.preset; p != nil && (a.catalog().ReplacesBuiltin(p.Path()) || needsApproval(req.mode) && a.catalog().ScopeOf(p.Path()) == catalog.Project) {
		if err := a.trustSource(ctx, p.Path(), p.Source()); err != nil {
			return err
		}
	}
	sources := req.mode.Sources()
	paths := slices.Sorted(maps.Keys(sources))
	if !req.mode.HasSideEffects() && !slices.ContainsFunc(paths, a.catalog().ReplacesBuiltin) {
		return nil
	}
	// What a project's file leads to is the project's choice, wherever it lies.
	inProject := func(path string) bool { return a.catalog().ScopeOf(path) == catalog.Project }
	projectChose := slices.ContainsFunc(paths, inProject) || req.preset != nil && inProject(req.preset.Path()) && req.preset.ModePath() != ""
	for _, path := range paths {
		if scope := a.catalog().ScopeOf(path); scope == catalog.Project || scope == "" && projectChose {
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
	if mode := plan.Mode(); needsApproval(mode) {
		sources := mode.Sources()
		for _, path := range slices.Sorted(maps.Keys(sources)) {
			all = fmt.Appendf(all, "%q %q\n", path, sources[path])
		}
	}
	return all
}

// releasedModes are the SHA-256 sums of earlier texts of the built-in modes with side effects, which stored runs hold.
var releasedModes = []string{
	"1e61e5cb98e93adbe2b00cffbc7a3e46d28be6a5b1134cf490dfef849fc9f5e1", // _prelude.yaml
	"f7606e8a1d2a8b9a7ac719e62a9a27ffd3708749eeb571b5e5bdddf1c863ac29", // review.yaml
	"5a57368dd3e0a20ad8a825ec57234b2fece5d4e47b7626884c6695a8c6be2b9e", // mission.yaml
}

// needsApproval reports whether a mode has side effects and is not, to the letter, one of this binary's or of an earlier release's.
func needsApproval(mode *engine.Mode) bool {
	if !mode.HasSideEffects() {
		return false
	}
	for path, stored := range mode.Sources() {
		if !strings.HasPrefix(path, engine.BuiltinPrefix) {
			return true
		}
		current, err := engine.ReadSource(path)
		if err != nil || current != stored && !slices.Contains(releasedModes, fmt.Sprintf("%x", sha256.Sum256([]byte(stored)))) {
			return true
		}
	}
	return false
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
