package pretty

import (
	"strings"
	"testing"
	"time"

	"github.com/muesli/termenv"

	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
	"palabre/engine/driver"
)

func plain() *Transcript { return NewTranscript(theme.With(termenv.Ascii, false, "en")) }

func TestSpentClaimsNoMoreThanIsKnown(t *testing.T) {
	for want, usage := range map[string]engine.Usage{
		"":                                 {},
		"2 calls":                          {Calls: 2, Partial: true, CostPartial: true},
		"1 call · 950 tokens · $0.0042":    {Calls: 1, InputTokens: 900, OutputTokens: 50, CostUSD: 0.0042},
		"3 calls · 12.3k+ tokens · $1.50+": {Calls: 3, InputTokens: 12300, CostUSD: 1.5, Partial: true, CostPartial: true},
	} {
		if got := plain().Spent(usage); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestStructuredReplyIsShownReadableWithItsReceipt(t *testing.T) {
	transcript, key, cost := plain(), engine.Key{Phase: "judge", Visit: 1}, 0.25
	transcript.Step(engine.Step{Kind: engine.CallEnded, Effect: &engine.Effect{
		Key: key, EndedAt: time.Time{}.Add(65 * time.Second), Usage: &driver.Usage{InputTokens: 2000, CostUSD: &cost},
	}})
	got := strings.Join(transcript.Add(engine.Event{
		Type: "message", Key: key, Agent: "ada", Role: "critic",
		Content: `{"verdict": "revise", "fixes": ["one thing", "another"]}`, Readable: "**verdict**: re\x1b[2Jvise\n\n- one thing\n- another",
	}, 60), "\n")
	want := `
▌ ada  critic
  verdict: revise

  • one thing
  • another
  1m05s · 2k tokens · $0.25`
	if got != want {
		t.Errorf("got:%s", got)
	}
}
