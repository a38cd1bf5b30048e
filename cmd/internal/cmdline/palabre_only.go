package cmdline

import (
	"fmt"
	"slices"
	"strings"

	"palabre/engine"
)

// The ways out that several features share.
const (
	leaveOut       = "leave it out, and say what you need in the message"
	startYourself  = "start the conversation in its own CLI, then find it with `palabre relay list`"
	useImplement   = "`palabre implement` has agents make a change in a private copy"
	readNextAnswer = "leave it out, and read later turns in the conversation itself"
	useAsk         = "relay to a Claude Code or Codex conversation, or put a new question with `palabre ask`"
)

// A palabreOnly is a flag or an action of Palabre's `relay` that is not here. docs/migration.md lists them.
type palabreOnly struct{ written, wayOut string }

var palabreOnlyFlags = []palabreOnly{
	{"--new", startYourself}, {"--dir", startYourself},
	{"--write", useImplement},
	{"--check", "`palabre relay list` shows which conversations exist and are open"},
	{"--follow", readNextAnswer}, {"--then-follow", readNextAnswer},
	{"--copy", useAsk}, {"--model", "leave it out: a conversation keeps its own model"},
	{"--github", leaveOut}, {"--participant", leaveOut}, {"--reference", leaveOut}, {"--exchange", leaveOut}, {"--no-reply-format", leaveOut},
}

var palabreOnlyActions = []palabreOnly{
	{"recent", "the exports are the *.relay.md files in the config's outputDir, .palabre by default"},
	{"open", "open the conversation in Codex yourself, then relay with --open"},
	{"publish", "post the report with `gh`, or use --task review --pr URL"},
	{"approve-write", useImplement}, {"run-write", useImplement},
}

// refusePalabreOnly names what a line asks of Palabre's `relay` that is not here.
// Otherwise a flag would pass for a typo, and an action would be sent as the message.
func (l *Line) refusePalabreOnly() {
	if !l.IsStrict() || strings.TrimPrefix(l.Word, engine.BuiltinPrefix) != "relay" {
		return
	}
	// After --to, the word is a message.
	beforeTo := l.groups
	if at := slices.IndexFunc(l.groups, func(g group) bool { return g.name == "to" }); at >= 0 {
		beforeTo = l.groups[:at]
	}
	for _, action := range palabreOnlyActions {
		isFirstWord := len(l.Words) > len(l.literal) && l.Words[0] == action.written
		if isFirstWord && slices.ContainsFunc(beforeTo, func(g group) bool { return slices.Contains(g.words, action.written) }) {
			l.fail(action.refusal())
		}
	}
	for _, flag := range palabreOnlyFlags {
		if slices.ContainsFunc(l.groups, func(g group) bool { return "--"+g.name == flag.written }) {
			l.fail(flag.refusal())
		}
	}
}

func (p palabreOnly) refusal() error {
	return fmt.Errorf("`relay %s` is a Palabre feature that is not in this program; %s", p.written, p.wayOut)
}
