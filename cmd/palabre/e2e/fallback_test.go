//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/cmd/palabre/e2e/sandbox"
)

func TestFallback(t *testing.T) {
	for out, standIn := range map[string]string{"codex": "claude", "claude": "codex"} {
		for _, failure := range []modelserver.Failure{modelserver.UsageLimit, modelserver.BadKey} {
			t.Run(fmt.Sprint(out, "/", failure), func(t *testing.T) {
				s := sandbox.New(t, func(r modelserver.Request) modelserver.Reply {
					if string(r.Protocol) == out {
						return modelserver.Reply{Fail: failure}
					}
					return signed(r)
				}, out, standIn)
				configure(s, fmt.Sprintf(`%q: {"type": %[1]q, "role": "critic", "fallback": %q}, %[2]q: {"type": %[2]q, "role": "scout"}`, out, standIn))
				all := run(t, s, 0, "ask", subject, "--agents", out)
				warnings, summaries := all.of("warning"), all.of("summary-message")
				if len(warnings) == 0 || !strings.HasPrefix(warnings[0].Message, standIn+" takes over from "+out) || summaries[0].Agent != standIn {
					t.Errorf("got %+v", all)
				}
			})
		}
	}
}

// Codex names only a time of day, three hours from now, so the wait must be longer than two.
func TestAResetIsReadFromCodex(t *testing.T) {
	s := sandbox.New(t, modelserver.Fail(modelserver.UsageLimit), "codex")
	all := run(t, s, 1, "ask", subject, "--agents", "codex", "--wait-for-limit", "2h")
	if warnings := all.of("warning"); len(warnings) != 1 || !strings.Contains(warnings[0].Message, "the usage limit of codex resets at") {
		t.Errorf("got %+v", all)
	}
}
