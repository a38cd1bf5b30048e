package guard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/bans"
)

// recordGeminiStopReason makes Gemini write its model's stop reason to a file, since it reports a success whatever the reason.
// --record-responses is exact, but would switch off the admin controls of a Google login.
// With such a login, telemetry is used instead, unless the user already has it on.
func (s *Setting) recordGeminiStopReason(user geminiUser, path string) {
	switch {
	case !user.signsInWithGoogle:
		s.Args = append(s.Args, "--record-responses="+path)
	case !user.hasTelemetry:
		s.Env = append(s.Env, "GEMINI_TELEMETRY_ENABLED=true", "GEMINI_TELEMETRY_TARGET=local", "GEMINI_TELEMETRY_OUTFILE="+path,
			"GEMINI_TELEMETRY_USE_COLLECTOR=false", "GEMINI_TELEMETRY_LOG_PROMPTS=false")
		s.Parting = 10 * time.Second // it writes the telemetry as it exits
	}
	s.stopReason = func() string {
		// A wrapper may have ignored what we asked for.
		if !exists(path) {
			return ""
		}
		return lastGeminiReason(bans.Read(path))
	}
}

// A geminiRecord is a recorded response, or an entry of the telemetry.
type geminiRecord struct {
	Method   string
	Response []struct {
		Candidates []struct{ FinishReason string }
	}
	Attributes struct {
		Event   string `json:"event.name"`
		Role    string
		Reasons []string `json:"finish_reasons"`
	}
}

func lastGeminiReason(records []byte) string {
	reason := "unknown"
	for decoder := json.NewDecoder(bytes.NewReader(records)); ; {
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return reason
		}
		switch r := call.Decode[geminiRecord](raw); {
		case r.Method == "generateContentStream":
			reason = "unknown"
			for _, chunk := range r.Response {
				if len(chunk.Candidates) > 0 {
					reason = cmp.Or(chunk.Candidates[0].FinishReason, reason)
				}
			}
		case r.Attributes.Event == "gemini_cli.api_response" && cmp.Or(r.Attributes.Role, "main") == "main":
			// Each piece of the reply has one, which is "stop" where the server gave none.
			reason = cmp.Or(slices.DeleteFunc(r.Attributes.Reasons, func(word string) bool { return word == "stop" })...)
		}
	}
}
