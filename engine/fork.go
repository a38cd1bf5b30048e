package engine

import (
	"context"
	"errors"
	"strconv"

	"palabre/engine/internal/spec"
)

// errStopped ends a branch that starts no more effects, since an earlier one has halted the run.
var errStopped = errors.New("an earlier branch has halted the run")

// A fork is one visit to a phase with branches, or with each on a call, a run or an ask that can write.
type fork struct {
	*frame
	width
	tasks []task
	// from is the parent's progress at the fork.
	from        progress
	stateAtFork *snapshot

	// started and joined count the tasks from the first. running counts those that have started and not ended.
	started, joined, running int
	succeeded, failed        int
	// haltedAt is the first task that has failed in a way that nothing can catch, or the number of tasks.
	haltedAt int
	// callsUnderWay counts the agent calls of the branches, at any depth.
	callsUnderWay int
	// unusable holds why agents can answer no more. Nested forks share it.
	unusable map[agentModel]*Failure
}

// A task is the work of one branch of a fork.
type task struct {
	key   Key
	phase *spec.Phase
	item  any
	// stored is set when the journal holds the end of the task.
	stored bool

	// branch is nil before the task starts, and again once it is joined.
	branch   *branch
	ended    bool
	value    map[string]any
	err      error
	onResume resumeNeeds
	threads  threads
}

func (f *frame) runBranches(ctx context.Context) (map[string]any, error) {
	k := &fork{frame: f, from: f.progress, stateAtFork: f.state, unusable: map[agentModel]*Failure{}}
	if f.fork != nil {
		k.unusable = f.fork.unusable
	}
	if err := k.prepare(); err != nil {
		return nil, err
	}
	k.traceProgress(len(k.tasks), k.succeeded, 0)
	for {
		k.startTasks(ctx)
		k.joinTasks()
		if k.joined == len(k.tasks) {
			return k.finish()
		}
		k.sleep()
	}
}

func (k *fork) prepare() error {
	items, width, err := k.items()
	if err != nil {
		return err
	}
	k.width, k.haltedAt = width, len(items)
	name := k.forkName()
	for i, item := range items {
		t := task{key: Key{Phase: k.key.Phase, Visit: 1}, phase: k.phase, item: item}
		if k.phase.Each == nil {
			t.phase = k.phase.Branches[i]
			t.key.Phase, t.key.Branch = k.key.Phase+"/"+t.phase.Name, name+"/"+t.phase.Name
		} else {
			t.key.Branch, t.key.Index = name+"["+strconv.Itoa(i)+"]", i
		}
		_, t.stored = k.past.edges[t.key]
		if t.stored {
			k.succeeded++
		}
		k.tasks = append(k.tasks, t)
	}
	return k.checkItems()
}

// forkName is how the names of the fork's branches start. It tells this visit from any other.
func (k *fork) forkName() string {
	if k.key.Visit > 1 {
		return k.key.Place() + "#" + strconv.Itoa(k.key.Visit)
	}
	return k.key.Place()
}

// checkItems finds an item that its callee or its program cannot take, before any other item is paid for.
func (k *fork) checkItems() error {
	if k.phase.Each == nil || k.replaying {
		return nil
	}
	for i := range k.tasks {
		var err error
		switch f := k.frameOf(i, k.branch); {
		case k.phase.Call != nil:
			_, _, err = f.fillCallee()
		case k.phase.Run != nil:
			_, err = f.program(f.key)
		default:
			_, err = f.env.Value(k.phase.Ask.Agent)
		}
		if err != nil {
			return itemError(k.phase, i, err)
		}
	}
	return nil
}

// frameOf returns the frame in which a task does its action. Its expressions see the state at the fork.
func (k *fork) frameOf(i int, in *branch) *frame {
	t := &k.tasks[i]
	return &frame{
		branch: in, mode: k.mode, seats: k.seats, roles: k.roles, caller: k.frame, env: k.env.WithItem(t.item, i), session: k.session,
		phase: t.phase, key: t.key, replaying: k.replaying || t.stored, isItem: k.phase.Each != nil, item: t.item,
	}
}

func (k *fork) startTasks(ctx context.Context) {
	for ; k.started < len(k.tasks) && k.running < k.parallel; k.started++ {
		i, t := k.started, &k.tasks[k.started]
		// After a halt, a task starts only to replay what it has stored, so that no reply is left out of the report.
		if (i > k.haltedAt || k.stopped()) && !k.replaying && !k.past.branches[t.key.Branch] {
			t.err = errStopped
			continue
		}
		t.branch = &branch{
			run: k.run, name: t.key.Branch, fork: k, index: i, progress: k.from, visits: map[string]int{},
			threads: k.threads.forItem(k.threadIndex(i)), copy: k.copy, state: k.stateAtFork,
		}
		k.running++
		t.branch.start(func() {
			t.value, t.err = k.frameOf(i, t.branch).runTask(ctx)
			k.endTask(i)
		})
	}
}

// runTask does the action of a branch's first frame.
func (f *frame) runTask(ctx context.Context) (map[string]any, error) {
	if err := f.reuse.enter(f); err != nil {
		return nil, err
	}
	if !f.isItem {
		f.path = append(f.path, f.key.Phase)
		f.traceLive(Step{Kind: PhaseEntered})
	}
	act := f.act
	// A branch with each only forks again, and those branches get the copies.
	if f.ws != nil && f.phase.NeedsOwnCopy() && (f.isItem || f.phase.Each == nil) {
		act = f.actInOwnCopy
	}
	value, err := act(ctx)
	if err == nil && !f.reuse.takeEdge(edgeRecord{Key: f.key}) && !f.replaying {
		// With this edge a resume knows that the branch is over, and that the failures which it got past stand.
		err = f.append(typeEdge, edgeRecord{Key: f.key})
	}
	if err != nil && !errors.Is(err, errStopped) && !errors.Is(err, ErrSuspend) {
		err = f.branchFailure(failureOf(err))
	}
	f.traceLive(Step{Kind: BranchEnded})
	return value, err
}

// branchFailure says where a branch has failed, and reports that unless an event has.
func (f *frame) branchFailure(cause *Failure) *Failure {
	failure := *cause
	if failure.Branch == "" {
		failure.Branch = f.name
	}
	if failure.Phase == "" {
		failure.Phase = f.key.Phase
		if len(f.path) > 0 {
			failure.Phase = f.path[len(f.path)-1]
		}
	}
	if !failure.catchable() {
		return &failure
	}
	switch {
	case failure.shown || f.replaying:
	case f.survives(&failure):
		f.send(f.key, Warning(failure.Message))
	default:
		f.send(f.key, failure.Event())
	}
	failure.shown = true
	return &failure
}

func (k *fork) endTask(i int) {
	t := &k.tasks[i]
	t.ended, t.onResume, t.threads = true, t.branch.onResume, t.branch.threads
	k.running--
	switch {
	case t.err == nil && t.stored: // counted from the start
	case t.err == nil:
		k.succeeded++
	case t.failure() != nil:
		k.failed++
	default:
		k.haltedAt = min(k.haltedAt, i)
	}
	k.traceProgress(len(k.tasks), k.succeeded, k.failed)
	k.wake()
}

// failure is nil unless the task has failed in a way that a quorum or onError can get past.
func (t *task) failure() *Failure {
	if failure, ok := errors.AsType[*Failure](t.err); ok && failure.catchable() {
		return failure
	}
	return nil
}
