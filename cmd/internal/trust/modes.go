package trust

import (
	"context"
	"maps"
	"slices"
	"strings"

	"palabre/cmd/internal/catalog"
	"palabre/engine"
)

// RequireMode gets approval for each file of the project that runs a program, relays, grants an agent more than reading, or replaces
// something built in. The preset may be nil.
func (c Checker) RequireMode(ctx context.Context, mode *engine.Mode, preset *engine.Preset) error {
	inProject := func(path string) bool { return c.Catalog.ScopeOf(path) == catalog.Project }
	projectPreset := preset != nil && inProject(preset.Path())
	// A preset chooses the mode and its inputs, and so what its programs are given.
	if projectPreset && (c.Catalog.ReplacesBuiltin(preset.Path()) || needsApproval(mode)) {
		if err := c.requireSource(ctx, preset.Path(), preset.Source()); err != nil {
			return err
		}
	}
	sources := mode.Sources()
	paths := slices.Sorted(maps.Keys(sources))
	if !Acts(mode) && !slices.ContainsFunc(paths, c.Catalog.ReplacesBuiltin) {
		return nil
	}
	// A file outside the project needs approval too when a file of the project leads to it.
	projectChose := slices.ContainsFunc(paths, inProject) || projectPreset && preset.ModePath() != ""
	for _, path := range paths {
		if scope := c.Catalog.ScopeOf(path); scope == catalog.Project || scope == "" && projectChose {
			if err := c.requireSource(ctx, path, sources[path]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c Checker) requireSource(ctx context.Context, path, content string) error {
	return c.Require(ctx, c.Catalog.Absolute(path), []byte(content))
}

// releasedModes are the SHA-256 sums of earlier texts of the built-in modes with side effects, which stored runs hold.
var releasedModes = []string{
	"1e61e5cb98e93adbe2b00cffbc7a3e46d28be6a5b1134cf490dfef849fc9f5e1", // _prelude.yaml
	"f7606e8a1d2a8b9a7ac719e62a9a27ffd3708749eeb571b5e5bdddf1c863ac29", // review.yaml
	"5a57368dd3e0a20ad8a825ec57234b2fece5d4e47b7626884c6695a8c6be2b9e", // mission.yaml
}

// Acts reports whether a mode runs a program, relays, or grants an agent more than reading.
func Acts(mode *engine.Mode) bool { return mode.HasSideEffects() || mode.HasGrants() }

// needsApproval reports whether a mode acts and is not, to the letter, one of this binary's or of an earlier release's.
// One with a workspace always does: its inputs say what agents are to write, and which commands then run it.
func needsApproval(mode *engine.Mode) bool {
	if !Acts(mode) {
		return false
	}
	if mode.HasWorkspace() {
		return true
	}
	for path, stored := range mode.Sources() {
		if !strings.HasPrefix(path, engine.BuiltinPrefix) {
			return true
		}
		current, err := engine.ReadSource(path)
		if err != nil || current != stored && !slices.Contains(releasedModes, fingerprint([]byte(stored))) {
			return true
		}
	}
	return false
}
