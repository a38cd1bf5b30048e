package engine

import "context"

// once makes an effect that must never happen twice. Its intent is on disk before it starts,
// so after a crash the journal shows that it may have happened, and the run stays there.
// prepare does all that can fail without touching the world, and returns the effect itself.
func (f *frame) once(ctx context.Context, prepare func() (func(*Effect), error)) (*Effect, error) {
	key := f.key
	for effect := f.past.results[key]; effect != nil; effect = f.past.results[key] {
		f.note(effect)
		// A program that could not start has not happened, so a run that it ended may try again.
		key.Attempt++
		if !effect.Failure.neverStarted() || f.replaying && !f.past.intents[key] {
			return effect, nil
		}
	}
	if f.past.intents[key] && !f.inspecting {
		return nil, failf(KindUncertain, "the %s of phase %q was started and left no result, so it may have happened; "+
			"it is never made again: check what it did, then start a new run", f.last.Action, key.Phase)
	}
	if err := f.goLive(ctx); err != nil {
		return nil, err
	}
	perform, err := prepare()
	if err == nil {
		err = f.commit(typeIntent, key)
	}
	if err != nil {
		return nil, err
	}
	effect := &Effect{Key: key, Action: f.last.Action, StartedAt: f.host.Now().UTC()}
	perform(effect)
	effect.EndedAt = f.host.Now().UTC()
	f.note(effect)
	return effect, f.commit(typeResult, effect)
}
