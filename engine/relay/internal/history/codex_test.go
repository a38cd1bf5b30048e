package history

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const message = "Is it safe? " + nonce

func event(kind, turn, more string) string {
	return fmt.Sprintf(`{"type":"event_msg","payload":{"type":%q,"thread_id":%q,"turn_id":%q%s}}`, kind, testID, turn, more)
}

func item(kind, turn, text string) string {
	return event("item_completed", turn, fmt.Sprintf(`,"item":{"type":%q,"phase":"final_answer","content":[{"text":%q}]}`, kind, text))
}

func input(text, metadata string) string {
	return fmt.Sprintf(`{"type":"response_item","payload":{"type":"message","role":"user","content":[{"text":%q}],`+
		`"internal_chat_message_metadata_passthrough":{%s}}}`, text, metadata)
}

func complete(turn, reply string) string {
	return event("task_complete", turn, fmt.Sprintf(`,"last_agent_message":%q`, reply))
}

const header = `{"type":"session_meta","payload":{"id":"` + testID + `"}}` + "\n"

// follow returns a Tail that starts after the header, and a way to rewrite its file.
func follow(t *testing.T) (*Tail, func(whole string)) {
	c := store(t, header)
	tail, err := Follow(c)
	if err != nil {
		t.Fatal(err)
	}
	return tail, func(whole string) {
		if err := os.WriteFile(c.Path, []byte(whole), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCorrelation(t *testing.T) {
	start, in, echo := event("task_started", "t", ""), input(message, `"turn_id":"t"`), item("UserMessage", "t", message)
	final, end := item("AgentMessage", "t", "Yes."), complete("t", "Yes.")
	other := strings.Join([]string{event("task_started", "u", ""), item("UserMessage", "u", "hi"), item("AgentMessage", "u", "No."), complete("u", "No.")}, "\n")
	for _, c := range []struct {
		reason string
		lines  []string
	}{
		{"correlated-final", []string{start, in, echo, final, end}},
		{"correlated-final", []string{other, start, in, echo, final, end, other}},
		{"correlated-final", []string{start, input("<environment_context>", ""), input("# AGENTS.md instructions for /p", ""), in, echo, final, end}},
		{"correlated-final", []string{start, in, echo, input("a skill", `"content_item_kinds":["skills.body"]`), final, end}},
		{"correlated-final", []string{start, `{"type":"new_kind","payload":{"id":7}}`, in, echo, final, end}},
		{"correlated-final", []string{start, in, echo, strings.ReplaceAll(item("AgentMessage", "t", "Looking.")+"\n"+final, "final_answer", ""), end}},
		{"envelope-not-observed", []string{other}},
		{"turn-binding-not-observed", []string{start, in}},
		{"final-or-completion-not-observed", []string{start, in, echo, final}},
		{"usage-limit", []string{start, in, echo, event("task_complete", "t", `,"error":{"codex_error_info":"usage_limit_exceeded"}`)}},
		{"completion-error", []string{start, in, echo, final, event("task_complete", "t", `,"error":{"codex_error_info":{"http":500}}`)}},
		{"turn-failed-or-cancelled", []string{start, in, echo, event("turn_aborted", "t", "")}},
		{"unsuccessful-completion", []string{start, in, echo, end}},
		{"envelope-altered", []string{start, input(message+" and more", ""), echo, final, end}},
		{"duplicate-envelope", []string{start, in, echo, in, final, end}},
		{"multiple-users-in-turn", []string{start, item("UserMessage", "t", "first this"), in, echo, final, end}},
		{"multiple-users-in-turn", []string{start, input("<environment_context>", `"turn_id":"t","content_item_kinds":["user.text"]`), in, echo, final, end}},
		{"user-input-during-turn", []string{start, in, echo, item("UserMessage", "u", "stop"), final, end}},
		{"unbound-concurrent-user", []string{start, in, echo, input("<environment_context>", ""), final, end}},
		{"foreign-thread-event", []string{start, in, echo, strings.Replace(final, testID, "another", 1), end}},
		{"invalid-event-order", []string{in, echo, final, end}},
		{"invalid-event-order", []string{start, final, in, echo, end}},
		{"multiple-finals-or-completions", []string{start, in, echo, final, final, end}},
		{"completion-text-mismatch", []string{start, in, echo, final, complete("t", "No.")}},
		{"identity-mismatch", []string{`{"type":"session_meta","payload":{"id":"another"}}`}},
		{"invalid-utf8", []string{"\"\xff\""}},
		{"invalid-json-line", []string{start, in, "{"}},
		{"invalid-record", []string{"[]"}},
	} {
		tail, write := follow(t)
		write(header + strings.Join(c.lines, "\n") + "\n")
		got := tail.Correlate(message, nonce)
		if got.Reason != c.reason || (got.Text == "Yes.") != (c.reason == "correlated-final") {
			t.Errorf("got %s (%q), want %s, for\n%s", got.Reason, got.Text, c.reason, strings.Join(c.lines, "\n"))
		}
	}
}

func TestTailWaitsForWholeLinesAndNoticesAReplacement(t *testing.T) {
	if _, err := Follow(store(t, header+"{")); !errors.Is(err, ErrPartialLine) {
		t.Errorf("Follow in the middle of a line: %v", err)
	}
	tail, write := follow(t)
	line := input(message, "") + "\n"
	for _, step := range []struct {
		whole, reason string
		seen          bool
	}{
		{header + line[:len(line)-9], "envelope-not-observed", false},
		{header + line, "turn-binding-not-observed", true},
		{strings.ToUpper(header) + line, "history-replaced", true},
	} {
		write(step.whole)
		if got := tail.Correlate(message, nonce); got.Reason != step.reason || got.Seen != step.seen {
			t.Errorf("got %+v, want %s", got, step.reason)
		}
	}
}

func TestSettingsChangedSinceTheLastTurnWin(t *testing.T) {
	entry := func(access, path string) string { return fmt.Sprintf(`{"access":%q,"path":{"path":%q}}`, access, path) }
	const root, tmp = `{"access":"read","path":{"value":{"kind":"root"}}}`, `{"access":"write","path":{"value":{"kind":"slash_tmp"}}}`
	for _, c := range []struct {
		entries []string
		want    Sandbox
	}{
		{[]string{root}, Sandbox{Type: "read-only"}},
		{
			[]string{root, entry("write", "/p"), entry("write", "/cache"), tmp, entry("read", "/p/.git")},
			Sandbox{Type: "workspace-write", NetworkAccess: new(true), WritableRoots: []string{"/cache"}, ExcludeTmpdir: true},
		},
		// Rounding these to a standard sandbox would widen them.
		{[]string{root, entry("write", "/p/docs")}, Sandbox{}},
		{[]string{root, entry("write", "/p"), entry("deny", "/p/.env")}, Sandbox{}},
		{[]string{entry("write", "/p")}, Sandbox{}},
	} {
		settings, err := Codex("").Settings(store(t,
			`{"type":"turn_context","payload":{"model":"old","sandbox_policy":{"type":"danger-full-access"}}}`,
			event("thread_settings_applied", "", `,"thread_settings":{"model":"new","cwd":"/p","permission_profile":`+
				`{"type":"managed","network":"enabled","file_system":{"entries":[`+strings.Join(c.entries, ",")+`]}}}`),
			input("what is a turn_context?", "")))
		if diff := cmp.Diff(c.want, settings.StandardSandbox()); err != nil || settings.Model != "new" || diff != "" {
			t.Errorf("%v: model %q, error %v\n%s", c.entries, settings.Model, err, diff)
		}
	}
}
