package runner

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/engine"
	"palabre/engine/journal"
)

// RerunMode loads the mode of a stored run as it is now: from its file or, when the project has moved, by its name.
func (r Runner) RerunMode(stored Stored) (*engine.Mode, engine.Diagnostics, error) {
	mode := stored.Plan.Mode()
	if _, err := engine.ReadSource(mode.Path()); err == nil {
		return r.Catalog().Mode(mode.Path())
	}
	if path, err := r.Catalog().ModePath(mode.Name()); err == nil && !strings.HasPrefix(path, engine.BuiltinPrefix) {
		return r.Catalog().Mode(path)
	}
	return nil, nil, fmt.Errorf("the mode of run %s was in %s, which is gone; name it with --mode", stored.ID, mode.Path())
}

// ForRerun returns the runner and the config for a rerun of a stored run under a mode, once that run is trusted.
// Unless flags say otherwise, the config and the language are those of the stored run.
func (r Runner) ForRerun(ctx context.Context, stored Stored, mode *engine.Mode) (Runner, *config.Config, error) {
	if path := stored.Journal.Path(); path != "" && journal.Live(path) {
		return r, nil, fmt.Errorf("run %s is still going on; let it end, or stop it, first", stored.ID)
	}
	cfg, err := r.configOfStored(ctx, stored, mode)
	if err == nil {
		err = r.Trust().RequireRerun(ctx, stored.Journal.Path(), stored.Plan, mode)
	}
	if err != nil {
		return r, nil, err
	}
	session := stored.Plan.Setup().Session
	r.Language = cmp.Or(r.Language, session.Language)
	if session.Config != "" {
		r.ConfigPath = cfg.Path
	}
	return r, cfg, nil
}
