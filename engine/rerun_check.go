package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"palabre/engine/internal/eval"
)

// This file decides whether a stored result can be reused by the mode as it is now.

// A basis is what an effect is about. Each field is empty where there is none.
type basis struct{ item, commit, merged string }

func basisOf(f *frame, item any) basis {
	about := basis{item: itemText(item)}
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

// checkBasis keeps a verdict from passing to another item, and a check from passing for another commit.
func (u *reuse) checkBasis(key Key, now basis) error {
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
func (u *reuse) before(f *frame) basis {
	if u == nil {
		return basis{}
	}
	return basisOf(f, f.item)
}

func (u *reuse) checkMerge(f *frame) error {
	if u == nil {
		return nil
	}
	about := basisOf(f, nil)
	commits, err := f.commitsToMerge()
	about.merged = strings.Join(commits, " ")
	return cmp.Or(err, u.checkBasis(f.key, about))
}

// checkReplies reads each stored reply as if it had just come, under today's schemas and requirements.
func (u *reuse) checkReplies(a *fanOut, about basis) error {
	if u == nil {
		return nil
	}
	for _, s := range a.slots {
		if s.reply == nil {
			continue
		}
		about.item = itemText(s.item)
		if err := u.checkBasis(s.key, about); err != nil {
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

func (u *reuse) checkProgram(f *frame, stored *Effect, about basis) error {
	if u == nil {
		return nil
	}
	if err := u.checkBasis(f.key, about); err != nil {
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
	if err := u.checkBasis(f.key, basisOf(f, nil)); err != nil || u.earlier == nil {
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
