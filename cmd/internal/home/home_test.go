package home

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/muesli/termenv"

	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/tui"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
)

func TestHandOverWithoutSummaryKeepsTheSixLatestReplies(t *testing.T) {
	sc := &screens{Screen: &tui.Screen{Theme: theme.With(termenv.Ascii, false, "en")}}
	report := &engine.Report{Topic: "Cache?"}
	for agent := range strings.FieldsSeq("one two three four five six seven") {
		report.Transcript = append(report.Transcript, engine.Message{Phase: "talk", Agent: agent, Text: strings.Repeat("é", 9000)})
		report.Effects = append(report.Effects, &engine.Effect{Key: engine.Key{Phase: "talk"}, Agent: agent})
	}
	report.Effects = append(report.Effects, &engine.Effect{Key: engine.Key{Phase: "sum"}, Agent: "failed", Failure: &engine.Failure{}})
	got := sc.chatSubject(report)
	if !strings.HasPrefix(got, "Cache?\n\nLatest replies:\n\ntwo (") || !strings.Contains(got, "seven (") || utf8.RuneCountInString(got) > 20000 {
		t.Errorf("%d characters: %.80q", utf8.RuneCountInString(got), got)
	}
}

func TestSplitWords(t *testing.T) {
	if diff := cmp.Diff([]string{"a", "b c", "l'été", `C:\x`, "open end"}, splitWords(` a "b c" l'été  C:\x 'open end`)); diff != "" {
		t.Error(diff)
	}
}

func TestEquivalentCommandSurvivesAShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || runtime.GOOS == "windows" {
		t.Skip("no POSIX shell")
	}
	sc := &screens{}
	mode, _, err := sc.runner.Catalog().Mode("ask")
	if err != nil {
		t.Fatal(err)
	}
	const subject = "-v or $HOME, isn't\n`it` *?"
	req := runner.NewRequest(mode)
	req.Inputs = map[string]any{"subject": subject, "summary": false, "quorum": 1}
	req.Seats["panel"] = []engine.Pick{{Agent: "ada", Model: "qwen3:8b"}, {Agent: "bob"}, {Role: "scout"}}
	req.Files = []string{"a b.txt"}
	out, err := exec.Command("sh", "-c", `palabre() { printf '%s|' "$@"; }; `+sc.commandLineOf(req)).Output()
	want := "run|--mode|ask|--subject=" + subject + "|--no-summary|--quorum|1|--seat|panel=ada:qwen3:8b,bob|--ask-role|scout|--files|a b.txt|"
	if err != nil || string(out) != want {
		t.Errorf("got %q, %v", out, err)
	}
}
