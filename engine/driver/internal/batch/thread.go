package batch

import (
	"errors"
	"regexp"

	"palabre/engine/driver"
	"palabre/engine/internal/lazy"
)

// UUID is the form of Claude Code's and Codex's ids. Both would take any other word as a title.
var UUID = lazy.Regexp(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// From returns the Conversation of the thread's previous turn, or "".
func (t *Turn) From() string {
	if t.Request.Thread == nil {
		return ""
	}
	return t.Request.Thread.From
}

// Fork tells whether id is well formed, and if so notes that the CLI will be told to fork that conversation.
func (t *Turn) Fork(id string, form *regexp.Regexp) bool {
	t.forked = form.MatchString(id)
	return t.forked
}

// Prompt is the text to send. It depends on Fork.
func (t *Turn) Prompt() string {
	if t.forked {
		return t.Request.Thread.Prompt
	}
	return t.Request.Prompt
}

// Keep names the conversation in the reply, if the request has a thread.
func (t *Turn) Keep(conversation string) {
	if t.Request.Thread != nil {
		t.Reply.Conversation = conversation
	}
}

// couldNotFork tells whether a fork failed before the model answered, and not for a reason that a new conversation would meet too.
// The words are not read: a conversation can be gone, archived, damaged or too long, or the release too old.
func (t *Turn) couldNotFork(err error) bool {
	failed, ok := errors.AsType[*driver.Error](err)
	return ok && failed.Kind == driver.KindNonZeroExit && failed.Details.Signal == "" && t.forked && !t.answered && t.retryCause == ""
}
