package fault

import (
	"cmp"
	"slices"
	"strings"
)

// The stop reasons of the vendors, in lower case and with _ between words.
var (
	finishedReasons = []string{"", "stop", "end_turn", "stop_sequence", "eos", "eos_token", "end", "complete", "completed"}
	lengthReasons   = []string{"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
	refusedReasons  = []string{
		"refusal", "content_filter", "content_filtered", "guardrail_intervened", "sensitive",
		"safety", "recitation", "blocklist", "prohibited_content", "spii", "image_safety",
	}
)

// LengthLimit is why most replies are cut.
const LengthLimit = "length limit"

// ClaudeGoesOn starts the message that Claude Code sends to make its model continue after the length limit.
const ClaudeGoesOn = "Output token limit"

// Ending reads the reason that a vendor gives for the end of a reply. cut is empty for a finished reply, and
// otherwise says why it is not: a reason that is not known here never counts as finished.
func Ending(reason string) (cut string, refused bool) {
	switch word := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(reason)), "-", "_"); {
	case slices.Contains(finishedReasons, word):
		return "", false
	case slices.Contains(lengthReasons, word):
		return LengthLimit, false
	default:
		return cmp.Or(Quote(reason), "unknown"), slices.Contains(refusedReasons, word)
	}
}
