package reasoning

import (
	"strings"
	"testing"
	"unicode/utf8"
)

var separated = map[string]string{
	"<think>Hmm.</think>Yes.":                                        "Yes.",
	"\n<THINK> Hmm,\n```\nso.\n</THINK>\n\nYes.\n":                   "Yes.",
	"<thinking>\n{\"a\": 1}\n</thinking>{\"a\": 2}":                  `{"a": 2}`,
	"<think>Hmm.</thinking> Yes.":                                    "Yes.",
	"<think></think><think>Again.</think>\nYes.":                     "Yes.",
	"<think>It ends at `</think>`, so {}.</think>Yes.":               "Yes.",
	"<think>Hmm.</think>```\n</think>\n```":                          "```\n</think>\n```",
	"<think>Hmm.</think>Strip `</think>` first.":                     "Strip `</think>` first.",
	"Looking.\n<think>\nHmm.\n</think>\nYes.":                        "Looking.\n\nYes.",
	"Sure. <think>\n{}\n</think>Yes.":                                "Sure. Yes.",
	"Sure.<think>Hmm.</think> Yes.":                                  "Sure. Yes.",
	"[THINK]Hmm.[/THINK]Yes.":                                        "Yes.",
	"◁think▷Hmm.◁/think▷Yes.":                                        "Yes.",
	"<|channel|>analysis<|message|>Hmm.<|channel|>final<|message|>Y": "Y",
	"<think>Only this.</think>":                                      "",
}

// The chat template has opened these.
var neverOpened = map[string]string{
	"Hmm.\n</think>\n\nYes.":                     "Yes.",
	"{\"a\": 1}\n</think>{\"a\": 2}":             `{"a": 2}`,
	"{\"a\": 1}</thinking> {\"a\": 2}":           `{"a": 2}`,
	"so that is it</think>Yes.":                  "Yes.",
	"That is it. </think> Yes.":                  "Yes.",
	"```json\n{}\n```</think>Yes.":               "Yes.",
	"They ask about <think> tags.\n</think>Yes.": "Yes.",
	"<think>A.</think>B.\n</think>\nYes.":        "Yes.",
}

var talkedAbout = []string{
	"Like this:\n```xml\n<think>\nHmm.\n</think>\n```\nSee?",
	"Like this:\n~~~~\n~~~\n</think>\n~~~~",
	"1. ```\n   </think>\n   ```",
	"Like this:\n\n    <think>\n    </think>",
	"It said:\n> </think>",
	"`<think>` opens it and `.</think>` or ``a`</think>`` closes it.",
	"Models wrap it in <think>some words</think> tags.",
	"Cut at the </think> tag (</think>), or at '</think>'.",
	"Two tags:\n<think> starts a block.",
	"It opens with <think>\nand so on.",
	`{"why": "a \" then.</think>{}", "more": "<think>"}`,
	"Here:\n{\"why\": \"broken \\| x.</think>{}\"}",
	"  No tag [at] <all>.\n",
}

func TestStrip(t *testing.T) {
	for _, cases := range []map[string]string{separated, neverOpened} {
		for reply, want := range cases {
			if got, unfinished := Strip(reply); got != want || unfinished {
				t.Errorf("%q: got %q, %v", reply, got, unfinished)
			}
		}
	}
	for _, reply := range talkedAbout {
		if got, unfinished := Strip(reply); got != reply || unfinished {
			t.Errorf("%q: got %q, %v", reply, got, unfinished)
		}
	}
	for reply, want := range map[string]string{
		"<think>\n{\"a\": 1}":          "",
		"<think>":                      "",
		"{\"a\": 1}\n<think>But wait,": `{"a": 1}`,
	} {
		if got, unfinished := Strip(reply); got != want || !unfinished {
			t.Errorf("%q: got %q, %v", reply, got, unfinished)
		}
	}
}

func stream(reply string, pieceLength int) string {
	var filter Filter
	var shown strings.Builder
	for rest := []rune(reply + "\n"); len(rest) > 0; {
		n := min(len(rest), pieceLength)
		shown.WriteString(filter.Next(string(rest[:n])))
		rest = rest[n:]
	}
	return strings.TrimSpace(shown.String())
}

func TestFilterShowsOnlyTheAnswer(t *testing.T) {
	for _, length := range []int{1, 3, 1000} {
		for reply, want := range separated {
			if got := stream(reply, length); got != want {
				t.Errorf("%q in pieces of %d: got %q", reply, length, got)
			}
		}
		for _, reply := range talkedAbout {
			if got := stream(reply, length); got != strings.TrimSpace(reply) {
				t.Errorf("%q in pieces of %d: got %q", reply, length, got)
			}
		}
	}
	if got := new(Filter).Next("See [this] <b>"); got != "See [this] <b>" {
		t.Errorf("a line that is under way gave %q", got)
	}
}

func FuzzStrip(f *testing.F) {
	for _, cases := range []map[string]string{separated, neverOpened} {
		for reply := range cases {
			f.Add(reply, uint8(2))
		}
	}
	f.Fuzz(func(t *testing.T, reply string, pieceLength uint8) {
		if !utf8.ValidString(reply) || len(reply) > maxLineBytes {
			t.Skip("drivers give whole characters")
		}
		answer, _ := Strip(reply)
		if shown := stream(reply, int(pieceLength)+1); !strings.HasSuffix(shown, strings.TrimSpace(answer)) {
			t.Fatalf("showed %q, and the answer is %q", shown, answer)
		}
	})
}
