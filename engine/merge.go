package engine

import (
	"context"
	"errors"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/workspace"
)

func (f *frame) merge(ctx context.Context) (map[string]any, error) {
	result := f.past.results[f.key]
	if result == nil {
		var err error
		if result, err = f.startMerge(ctx); err != nil {
			return nil, err
		}
	}
	if err := f.reuse.checkMerge(f); err != nil {
		return nil, err
	}
	f.addEffect(result.Effect)
	if result.Failure != nil {
		return nil, result.Failure
	}
	f.takeChanges(result)
	if !f.replaying {
		if err := f.publish(ctx); err != nil {
			return nil, err
		}
	}
	return f.workspaceValue(f.state), nil
}

// startMerge needs no intent and no folder: it changes nothing until its result is stored.
func (f *frame) startMerge(ctx context.Context) (*resultRecord, error) {
	if err := f.beforeEffect(ctx); err != nil {
		return nil, err
	}
	commits, err := f.commitsToMerge()
	if err != nil {
		return nil, err
	}
	record := &resultRecord{Effect: &Effect{Key: f.key, Action: spec.ActionMerge, StartedAt: f.host.Now().UTC(), Commit: f.state.Commit}}
	merged, err := f.ws.store.Merge(ctx, f.commitMessage("a merge"), f.state.Commit, commits)
	switch conflict, clashed := errors.AsType[*workspace.ConflictError](err); {
	case clashed:
		record.Failure = failf(KindConflict, "phase %q merged nothing, since %v", f.key.Place(), conflict)
		record.Failure.Phase = f.key.Phase
	case err != nil:
		return nil, workspaceFailure(ctx, err)
	case merged.Commit != f.state.Commit:
		record.Commit, record.Changes = merged.Commit, &merged
	}
	record.EndedAt = f.host.Now().UTC()
	if err := f.appendResult(record); err != nil {
		return nil, err
	}
	return record, f.sync()
}

// commitsToMerge takes only commits of this run, since a reply could name any other.
func (f *frame) commitsToMerge() (commits []string, err error) {
	value, err := f.env.Value(f.phase.Merge)
	if err != nil {
		return nil, err
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		fields, _ := item.(map[string]any)
		commit := eval.Text(fields["commit"])
		if f.ws == nil || !f.ws.commits[commit] {
			return nil, f.phase.Merge.Errorf("merge gave %s, not a workspace of this run", jsonval.Show(item))
		}
		commits = append(commits, commit)
	}
	return commits, nil
}
