package engine

import "context"

// once makes an effect that must never happen twice. Its intent is on disk before it starts,
// so after a crash the journal shows that it may have happened, and the run stays there.
// prepare does all that can fail without touching the world, and returns the effect itself.
func (f *frame) once(ctx context.Context, prepare func() (func(*Effect), error)) (*Effect, error) {
	if effect := f.past.results[f.key]; effect != nil {
		f.note(effect)
		return effect, nil
	}
	if f.past.intents[f.key] && !f.inspecting {
		return nil, failf(KindUncertain, "the %s of phase %q was started and left no result, so it may have happened; "+
			"it is never made again: check what it did, then start a new run", f.last.Action, f.key.Phase)
	}
	if err := f.goLive(ctx); err != nil {
		return nil, err
	}
	perform, err := prepare()
	if err == nil {
		err = f.commit(typeIntent, f.key)
	}
	if err != nil {
		return nil, err
	}
	effect := &Effect{Key: f.key, Action: f.last.Action, StartedAt: f.host.Now().UTC()}
	perform(effect)
	effect.EndedAt = f.host.Now().UTC()
	f.note(effect)
	return effect, f.commit(typeResult, effect)
}
