package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/eval"
	"palabre/engine/internal/spec"
)

// reuse follows a replay of one run's results through a mode that may have changed, up to the phase that a rerun starts from.
// Its methods do nothing on nil, which is what every other run has.
type reuse struct {
	// from holds the names of that phase, as in Key. reachedIn lists the branches that have got there.
	from, reachedIn []string
	// earlier is the replay through the mode as it was. It is nil for that one itself, which goes on to the end.
	earlier *reuse
	// actions holds the action of each visit that was entered, and sent what each of its effects would be given now.
	actions map[Key]string
	sent    map[Key]string
	// about holds what each effect is about: its item, and the commits that it starts from. A result about anything else cannot be reused.
	about map[Key]subject
	edges []edgeRecord
	// stoppedAt names the phase at which the replay first left off.
	stoppedAt string
}

// A subject is what an effect is about. Each field is empty where there is none.
type subject struct{ item, commit, merged string }

func (k Key) visit() Key { return Key{Phase: k.Phase, Branch: k.Branch, Visit: k.Visit} }

// replay returns why the run does not get as far as its stored results should take it, or nil. It changes past.
func (u *reuse) replay(p *Plan, past *history) error {
	u.actions, u.sent, u.about = map[Key]string{}, map[Key]string{}, map[Key]subject{}
	for _, result := range past.results {
		result.Reused = result.Reused || u.earlier != nil
	}
	r := p.runWith(past, nil, Host{})
	r.inspecting, r.reuse = true, u
	top := r.topFrame()
	switch err := top.interpret(context.Background()); {
	case errors.Is(err, ErrSuspend):
		u.stoppedAt = cmp.Or(u.stoppedAt, r.report.Outcome)
		return nil
	case err == nil:
		return fmt.Errorf("with the stored results the run ends at %q, and never enters phase %q; it goes through %s",
			r.report.Outcome, u.from[0], strings.Join(distinct(top.path), ", "))
	case failureOf(err).Kind == kindMisfit:
		return err
	default:
		return fmt.Errorf("with the stored results the run fails in phase %q: %w; rerun from that phase", r.report.Outcome, err)
	}
}

func distinct(names []string) (first []string) {
	for _, name := range names {
		if !slices.Contains(first, name) {
			first = append(first, name)
		}
	}
	return first
}

// kindMisfit is a stored result that the mode can no longer take. No run ever has it.
const kindMisfit driver.Kind = "misfit"

func misfit(key Key, format string, args ...any) error {
	return failf(kindMisfit, "the stored result of phase %q cannot be reused: %s; rerun from %s", key.Place(), fmt.Sprintf(format, args...), key.Phase)
}

func (u *reuse) enter(f *frame) error {
	if u == nil {
		return nil
	}
	if slices.Contains(u.from, f.key.Phase) {
		u.reachedIn = append(u.reachedIn, f.name)
		if u.earlier != nil {
			u.stoppedAt = cmp.Or(u.stoppedAt, f.key.Phase)
			return ErrSuspend
		}
	}
	u.actions[f.key.visit()] = f.phase.Action
	hasResults := !slices.Contains([]string{"", spec.ActionEnd, spec.ActionCall, spec.ActionBranches}, f.phase.Action)
	if stored := f.past.results[f.key]; stored != nil && hasResults && stored.Action != f.phase.Action {
		return misfit(f.key, "it is that of the action %s, and the phase now has %s", stored.Action, f.phase.Action)
	}
	if f.isItem && f.phase.Call != nil {
		return u.checkSubject(f.key, subject{item: itemText(f.item)})
	}
	return nil
}

func subjectOf(f *frame, item any) subject {
	about := subject{item: itemText(item)}
	if f.state != nil {
		about.commit = f.state.Commit
	}
	return about
}

// itemText is empty for an agent, since a reply names its own author and a rerun may seat another.
func itemText(item any) string {
	if _, isAgent := agentOf(item); isAgent {
		return ""
	}
	return eval.Text(item)
}

// checkSubject keeps a verdict from passing to another item, and a check from passing for another commit.
func (u *reuse) checkSubject(key Key, now subject) error {
	key.Attempt = 0
	u.about[key] = now
	if u.earlier == nil {
		return nil
	}
	switch was, known := u.earlier.about[key]; {
	case !known:
	case was.item != now.item:
		return misfit(key, "it is about the item %.60q, and that place in the list now holds %.60q", was.item, now.item)
	case was.commit != "" && was.commit != now.commit:
		return misfit(key, "it is about other files than the workspace now holds at that point")
	case was.merged != now.merged:
		return misfit(key, "the phase now merges other work")
	}
	return nil
}

// before returns what the phase's effect is about. It is called before that effect's result has moved the workspace on.
func (u *reuse) before(f *frame) subject {
	if u == nil {
		return subject{}
	}
	return subjectOf(f, f.item)
}

func (u *reuse) checkMerge(f *frame) error {
	if u == nil {
		return nil
	}
	about := subjectOf(f, nil)
	commits, err := f.commitsToMerge()
	about.merged = strings.Join(commits, " ")
	return cmp.Or(err, u.checkSubject(f.key, about))
}

// lacksResult lets the new run go on where the earlier one had stopped. Anywhere else, that would pay for more than was asked.
func (u *reuse) lacksResult(f *frame) error {
	// A branch beside this one may have got to the phase while this one had failed.
	sameLine := func(branch string) bool {
		return strings.HasPrefix(branch, f.name) || strings.HasPrefix(f.name, branch)
	}
	if u.earlier != nil && slices.ContainsFunc(u.earlier.reachedIn, sameLine) {
		return failf(kindMisfit, "phase %q now comes before %q, and has no stored result for all that it does; rerun from %s", f.key.Place(), u.from[0], f.key.Phase)
	}
	u.stoppedAt = cmp.Or(u.stoppedAt, f.key.Phase)
	return ErrSuspend
}

// takeEdge reports whether it has kept the edge. The new run follows the routes as they are now.
func (u *reuse) takeEdge(edge edgeRecord) bool {
	if u != nil {
		u.edges = append(u.edges, edge)
	}
	return u != nil
}

// checkReplies reads each stored reply as if it had just come, under today's schemas and requirements.
func (u *reuse) checkReplies(a *fanOut, about subject) error {
	if u == nil {
		return nil
	}
	for _, s := range a.slots {
		if s.reply == nil {
			continue
		}
		about.item = itemText(s.item)
		if err := u.checkSubject(s.key, about); err != nil {
			return err
		}
		prompt, _, err := a.prompt(s)
		u.sent[s.reply.Key] = prompt
		if u.earlier == nil {
			continue
		}
		if err != nil {
			return err
		}
		hadTrailer := s.reply.Trailer != nil && a.spec.Trailer != nil
		if hadTrailer && s.reply.Text != string(s.reply.Trailer) {
			s.reply.Text += "\n" + string(s.reply.Trailer)
		}
		s.reply.Output, s.reply.Trailer = nil, nil
		if reason := a.checkReply(s, s.reply); reason != "" {
			return misfit(s.key, "the reply of %s does not fit: %s", s.reply.Agent, reason)
		}
		if hadTrailer && s.reply.Trailer == nil {
			return misfit(s.key, "the trailer of %s does not fit its schema", s.reply.Agent)
		}
	}
	return nil
}

func (u *reuse) checkProgram(f *frame, stored *Effect, about subject) error {
	if u == nil {
		return nil
	}
	if err := u.checkSubject(f.key, about); err != nil {
		return err
	}
	program, err := f.program(stored.Key)
	u.sent[stored.Key] = fmt.Sprintf("%#v", program)
	if err != nil || f.phase.Output == nil {
		return err
	}
	if stored.Output, err = programOutput(program, *stored.Program, f.phase.Output); err != nil {
		return misfit(f.key, "%v", err)
	}
	return nil
}

func (u *reuse) checkCommand(f *frame, stored *Effect) error {
	if u == nil || stored.Command == nil {
		return nil
	}
	u.sent[f.key], _ = f.env.Render(f.phase.Prompt) // one that fails now differs from what it was
	if err := u.checkSubject(f.key, subjectOf(f, nil)); err != nil || u.earlier == nil {
		return err
	}
	command, err := f.accept(*stored.Command)
	if err != nil {
		return misfit(f.key, "%v", err)
	}
	stored.Command = &command
	return nil
}

func (u *reuse) noteRelay(f *frame) {
	if u != nil {
		// Fields or a message that fail now differ from what they were.
		fields, _ := f.evaluate(f.phase.Relay)
		message, _ := f.env.Render(f.phase.Prompt)
		u.sent[f.key] = eval.Text(fields) + message
	}
}

// changedPhases names those whose reused results answer something else than they would be given now.
func (u *reuse) changedPhases() (names []string) {
	for key, sent := range u.sent {
		if was, known := u.earlier.sent[key]; known && was != sent {
			names = append(names, key.Phase)
		}
	}
	return names
}

// keeps reports whether a record with that key belongs to a visit that was replayed.
func (u *reuse) keeps(key Key) bool {
	_, entered := u.actions[key.visit()]
	return entered
}

// checkBatches refuses to reuse only some of the programs that share a commit.
func (u *reuse) checkBatches(past *history) error {
	for _, result := range past.changes {
		if u.keeps(result.Key) && slices.ContainsFunc(result.Batch, func(key Key) bool { return !u.keeps(key) }) {
			fork, _, _ := strings.Cut(result.Phase, "/")
			return fmt.Errorf("the changes of phase %q are in one commit with those of a program that is to run again; rerun from %s", result.Place(), fork)
		}
	}
	return nil
}
