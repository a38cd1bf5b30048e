package trust

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"palabre/engine"
)

// A journal may come with a cloned project, so it cannot say who started it. The user's own store says that.

// RecordRun notes that this user started the run in a journal. Editing its mode then never blocks a resume.
func (s Store) RecordRun(journalPath string, plan *engine.Plan) error {
	if s.IsOwnRun(journalPath, plan) {
		return nil
	}
	return s.Trust(journalPath, runnableContent(plan))
}

// IsOwnRun reports whether this user started the run, or there is nothing in it to approve.
func (s Store) IsOwnRun(journalPath string, plan *engine.Plan) bool {
	content := runnableContent(plan)
	return content == nil || journalPath != "" && s.Trusted(journalPath, content)
}

// RequireRun gets approval to resume somebody else's run. Its journal chose the inputs
// and the replies too, so approval of the mode's file is not enough.
func (c Checker) RequireRun(ctx context.Context, journalPath string, plan *engine.Plan) error {
	if !needsApproval(plan.Mode()) {
		return nil
	}
	return c.Require(ctx, journalPath, runnableContent(plan))
}

// runnableContent is all that a journal could use to make a resume run something: its config's path and,
// when its mode has side effects, the mode's text. It is nil when there is nothing of the kind.
func runnableContent(plan *engine.Plan) []byte {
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

// RequireRerun gets approval to give a mode that acts the inputs and replies of a journal. That is needed unless the
// journal is on record as this user's, and it is not kept, since the new run is then the user's own.
func (c Checker) RequireRerun(ctx context.Context, journalPath string, earlier *engine.Plan, mode *engine.Mode) error {
	onRecord := needsApproval(earlier.Mode()) && c.IsOwnRun(journalPath, earlier)
	if !needsApproval(mode) || onRecord || c.ApproveAll {
		return nil
	}
	untrusted := &UntrustedError{Path: journalPath}
	if c.userApproves(ctx, untrusted) {
		return nil
	}
	return untrusted
}
