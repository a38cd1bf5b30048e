package engine

import (
	"context"
	"errors"
	"strings"
	"time"

	"palabre/engine/internal/awake"
	"palabre/engine/internal/eval"
	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/types"
	"palabre/engine/journal"
	"palabre/engine/text"
)

// A frame is one mode at work: the run's own, or one that it called. The first frame
// of a forked branch does a single action, in the mode and with the values of its caller.
type frame struct {
	*branch
	mode  *spec.Mode
	seats seating
	roles roles
	// caller is nil for the run's own mode. prefix goes before phase names in keys.
	caller *frame
	prefix string

	env                          *eval.Env
	vars, phases, count, session map[string]any
	transcript, programs         []any
	// varSizes holds the size of each variable that has been assigned.
	varSizes map[string]*jsonval.Size

	// phase is the one under way, and key its visit.
	phase *spec.Phase
	key   Key
	// replaying is set while the journal shows that the run has already left this visit.
	replaying bool
	// isItem marks a frame that does its phase's action for one item of the each.
	isItem bool
	item   any
	result any
}

func (b *branch) newFrame(m *spec.Mode, inputs values, seats seating, known roles) *frame {
	f := &frame{
		branch: b, mode: m, seats: seats, roles: known, env: eval.NewEnv(m.Library, b.plan.header.Session.Language),
		vars: map[string]any{}, phases: map[string]any{}, count: map[string]any{},
		transcript: []any{}, programs: []any{}, varSizes: map[string]*jsonval.Size{},
		session: b.plan.header.Session.value(m.Name),
	}
	f.env.ForPeople = b.readable.of
	b.plan.setGlobals(f.env, m, inputs, seats, known)
	for _, v := range m.Vars {
		f.vars[v.Name], f.varSizes[v.Name] = v.Default, &jsonval.Size{}
	}
	for _, ph := range m.Phases {
		f.count[ph.Name], f.phases[ph.Name] = 0, nil
	}
	f.session["topic"] = eval.Text(inputs[Subject])
	f.env.Set("vars", f.vars)
	f.env.Set("phases", f.phases)
	f.env.Set("visits", f.count)
	f.refresh(b.now)
	return f
}

// refresh shows expressions what has changed outside the frame's own maps.
func (f *frame) refresh(now time.Time) {
	f.session["now"], f.session["nowMs"] = text.Timestamp(now), int(now.UnixMilli())
	f.env.Set("session", f.session)
	f.env.Set("usage", f.usage.value())
	f.env.Set("transcript", f.transcript)
	f.env.Set("programs", f.programs)
	f.showWorkspace(f.state)
	if f.mode.Topic != nil {
		// A topic that cannot be worked out yet is no reason to stop a run.
		if topic, err := f.env.Value(f.mode.Topic); err == nil {
			f.setSession("topic", strings.ToValidUTF8(eval.Text(topic), ""))
		}
	}
}

func (f *frame) setSession(name string, value any) {
	f.session[name] = value
	f.env.Set("session", f.session)
}

// useRealClock shows expressions the real time and any stop request until the returned function
// is called. It is only for what a replay never evaluates again.
func (f *frame) useRealClock() (back func()) {
	if stop := f.stopRequest(); stop != nil {
		f.session["stop"] = map[string]any{"at": text.Timestamp(stop.At), "reason": stop.Reason}
	}
	f.refresh(f.host.Now())
	return func() {
		f.session["stop"] = nil
		f.refresh(f.now)
	}
}

func (f *frame) topic() string { return eval.Text(f.session["topic"]) }

func shorten(topic string) string {
	const longest = 500
	count := 0
	for i := range topic {
		count++
		if count > longest {
			return topic[:i] + "..."
		}
	}
	return topic
}

// interpret runs phases until an end. Otherwise it returns ErrSuspend or what went wrong.
func (f *frame) interpret(ctx context.Context) error {
	for ph := f.mode.Phase(f.mode.Start.Name); ; {
		if err := f.enter(ph); err != nil {
			return err
		}
		edge, err := f.visit(ctx)
		if err != nil || ph.End != nil {
			return err
		}
		if err := f.leave(edge); err != nil {
			return err
		}
		// An effect notices a cancellation itself; a long loop without any would not.
		if f.key.Visit%1000 == 0 && ctx.Err() != nil {
			return cancelled()
		}
		ph = f.mode.Phase(edge.To.Name)
	}
}

func (f *frame) enter(ph *spec.Phase) error {
	name := f.prefix + ph.Name
	f.visits[name]++
	f.phase, f.key = ph, Key{Phase: name, Branch: f.name, Visit: f.visits[name]}
	_, left := f.past.edges[f.key]
	f.replaying = left || f.caller != nil && f.caller.replaying
	if err := f.reuse.enter(f); err != nil {
		return err
	}
	f.path = append(f.path, name)
	if f.caller == nil {
		f.report.Outcome = name
	}
	visit := f.count[ph.Name].(int) + 1
	f.count[ph.Name] = visit
	f.refresh(f.now)
	f.traceLive(Step{Kind: PhaseEntered})

	// Only a cycle without a limit reaches the fallback. The checker refuses one, but cannot refuse a stored mode.
	limit, err := f.env.Int(ph.Limit, 0, spec.MaxVisits, spec.MaxVisits*len(f.mode.Phases))
	if err == nil && visit > limit {
		err = failf(KindLimitExceeded, "phase %q has had its limit of %d visit(s); guard the route to it with visits.%s", f.key.Place(), limit, ph.Name)
	}
	return err
}

func (f *frame) traceLive(step Step) {
	step.Key = f.key
	if !f.replaying {
		f.trace(step)
	}
}

// visit performs the action, record, set and emit, and chooses the way out.
func (f *frame) visit(ctx context.Context) (spec.Edge, error) {
	ph := f.phase
	value, err := f.act(ctx)
	f.refresh(f.now)
	if failure, failed := errors.AsType[*Failure](err); failed && failure.catchable() && ph.OnError.Name != "" {
		// Otherwise expressions would read the result of an earlier visit.
		f.phases[ph.Name] = nil
		f.setSession("error", failure.value())
		if !failure.shown && !f.replaying {
			f.send(f.key, Warning(failure.Message))
		}
		return ph.ErrorEdge(), nil
	}
	if err != nil {
		return spec.Edge{}, err
	}
	f.phases[ph.Name] = value
	f.env.Set("phases", f.phases)
	for _, step := range []func() error{f.record, f.assign, f.emitAll} {
		if err := step(); err != nil {
			return spec.Edge{}, err
		}
	}
	if ph.End != nil && ph.End.Result != nil {
		f.result, err = f.env.Value(ph.End.Result)
		return spec.Edge{}, err
	}
	for _, command := range ph.Wait {
		if command.Name == value[spec.CommandField] && command.To.Name != "" {
			return command.Edge(), nil
		}
	}
	return f.route()
}

// act returns the value of phases.<id>.
func (f *frame) act(ctx context.Context) (map[string]any, error) {
	if f.phase.Forks() && !f.isItem {
		return f.runBranches(ctx)
	}
	switch f.phase.Action {
	case spec.ActionAsk:
		return f.ask(ctx)
	case spec.ActionWait:
		return f.wait(ctx)
	case spec.ActionRun:
		return f.runProgram(ctx)
	case spec.ActionRelay:
		return f.relay(ctx)
	case spec.ActionCall:
		return f.call(ctx)
	case spec.ActionMerge:
		return f.merge(ctx)
	}
	return map[string]any{}, nil
}

// beforeEffect is called before an effect that the journal has no result for.
func (f *frame) beforeEffect(ctx context.Context) error {
	switch {
	case f.reuse != nil:
		return f.reuse.lacksResult(f)
	case f.replaying:
		return failf(KindStorageError, "%v: the run left phase %q without a result", journal.ErrCorrupt, f.key.Phase)
	case f.inspecting:
		return ErrSuspend
	}
	if err := f.interrupted(ctx); err != nil {
		return err
	}
	return f.storeStatus(f, journal.Running)
}

// interrupted returns why the branch must start nothing more, or nil.
func (f *frame) interrupted(ctx context.Context) error {
	switch {
	case ctx.Err() != nil || f.phase.Wait == nil && f.stopRequest() != nil:
		return cancelled()
	case f.stopped():
		return errStopped
	}
	return nil
}

// caught reports whether an onError route will take a failure of the phase under way.
func (f *frame) caught(failure *Failure) bool {
	return failure.catchable() && (f.phase.OnError.Name != "" || f.caller != nil && f.caller.caught(failure))
}

// survives reports whether the run may go on after a failure of the phase under way, by onError or by a quorum of branches.
func (f *frame) survives(failure *Failure) bool {
	return f.caught(failure) || failure.catchable() && f.tolerant()
}

func timeoutOf(ph *spec.Phase, env *eval.Env) (time.Duration, error) {
	e := ph.TimeoutSeconds
	if e == nil {
		return ph.Timeout, nil
	}
	value, err := env.Value(e)
	seconds, _ := types.AsNumber(value)
	if err == nil && (seconds <= 0 || seconds > 1e9) {
		err = e.Errorf("timeout gave %v, not a number of seconds above 0", value)
	}
	return time.Duration(seconds * float64(time.Second)), err
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return awake.WithTimeoutCause(ctx, timeout, nil)
}
