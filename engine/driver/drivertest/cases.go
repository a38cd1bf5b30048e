package drivertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"palabre/engine/driver"
)

type testCase struct {
	name     string
	revision int
	run      func(*caseRun)
}

func cases() []testCase {
	return []testCase{
		{"reply", 1, reply}, {"clean", 1, clean}, {"stream", 1, stream}, {"schema", 1, schema},
		{"prompt", 1, prompt}, {"concurrent", 1, concurrent},
		{"empty", 1, empty}, {"too-large", 1, tooLarge}, {"crash", 1, crash}, {"usage-limit", 1, usageLimit}, {"bad-key", 1, badKey},
		{"timeout", 1, timeout}, {"deadline", 1, deadline}, {"cancel", 1, cancel},
		{"cut", 2, cut}, {"unknown-ending", 2, unknownEnding}, {"refused", 2, refused}, {"lingers", 2, lingers},
		{"reasoning", 2, reasoning}, {"busy", 2, busy}, {"silence", 2, silence},
	}
}

// reply also shows that OnProgress may be nil, and that a reply that mentions limits is not a failure.
func reply(t *caseRun) {
	const want = "Add a rate limit.\n\n    Déjà vu: \"usage limit\" <b> 🙂"
	d := t.open(Script{Pieces: strings.SplitAfter(want, "rate ")})
	if checker, ok := d.(driver.Checker); ok {
		if err := checker.Check(t.Context(), ""); err != nil {
			t.Errorf("Check: %v", err)
		}
	}
	if got, err := d.Ask(t.Context(), driver.Request{Prompt: "Hello?"}); err != nil || got.Text != want || got.Cut != "" {
		t.Errorf("got %q, %v; want %q", got.Text, err, want)
	}
}

func clean(t *caseRun) {
	d := t.open(Script{Pieces: []string{"\n \x1b[3", "1mred\x1b[0m\a\r", "\nnext\x1b]0;title\a \n"}})
	t.wantReply(d, driver.Request{Prompt: "Hello?"}, "red\nnext")
}

// stream cannot end unless the first piece is passed on before the agent finishes.
func stream(t *caseRun) {
	t.cfg.TimeoutMs = 30_000
	script, streamed := Script{Pieces: []string{"first ", "second"}, Gate: t.gate()}, ""
	t.wantReply(t.open(script), driver.Request{Prompt: "Hello?", OnProgress: func(p driver.Progress) {
		streamed += p.Text
		if streamed != "" {
			os.Remove(script.Gate)
		}
	}}, "first second")
	if strings.TrimSpace(streamed) != "first second" {
		t.Errorf("streamed %q", streamed)
	}
}

func schema(t *caseRun) {
	const want = `{"verdict":"accept"}`
	schema := json.RawMessage(`{"type":"object","required":["verdict"],"properties":{"verdict":{"enum":["accept","revise"]}}}`)
	t.wantReply(t.open(Script{Pieces: []string{want}}), driver.Request{Prompt: "Hello?", Schema: schema}, want)
}

func prompt(t *caseRun) {
	d := t.open(Script{Echo: true})
	req := driver.Request{Prompt: strings.Repeat("Ça va? \"$(true)\" `x` %PATH% \\n 🙂\n", 300) + "end"}
	t.wantReply(d, req, receipt(ownModel, req.Prompt))
	req.Model = "other-model"
	t.wantReply(d, req, receipt(req.Model, req.Prompt))
}

func concurrent(t *caseRun) {
	d := t.open(Script{Echo: true})
	var calls sync.WaitGroup
	for i := range 4 {
		req := driver.Request{Prompt: fmt.Sprint("Call ", i)}
		calls.Go(func() { t.wantReply(d, req, receipt(ownModel, req.Prompt)) })
	}
	calls.Wait()
}

func empty(t *caseRun) {
	blank := Script{Pieces: []string{" \x1b[0m\n"}}
	t.wantFailure(t.Context(), blank, driver.KindEmptyOutput)
	t.cfg.AllowEmptyOutput = true
	t.wantReply(t.open(blank), driver.Request{Prompt: "Hello?"}, "")
}

func tooLarge(t *caseRun) {
	t.cfg.MaxOutputBytes = 10_000
	flood := Script{Pieces: []string{strings.Repeat("flood ", 10_000)}}
	if details := t.wantFailure(t.Context(), flood, driver.KindOutputTooLarge); details.MaxOutputBytes != 10_000 {
		t.Errorf("details: %+v", details)
	}
}

// crash shows that half a reply is never taken for a whole one.
func crash(t *caseRun) {
	t.wantFailure(t.Context(), Script{Pieces: []string{"I agree, except"}, Fail: driver.KindUnknown},
		driver.KindNonZeroExit, driver.KindHTTPError, driver.KindUnknown)
}

func usageLimit(t *caseRun) {
	t.wantFailure(t.Context(), Script{Fail: driver.KindUsageLimit}, driver.KindUsageLimit)
}

func badKey(t *caseRun) {
	t.wantFailure(t.Context(), Script{Fail: driver.KindAuthFailed}, driver.KindAuthFailed)
}

func timeout(t *caseRun) {
	t.cfg.TimeoutMs = 80
	if details := t.wantFailure(t.Context(), Script{Silent: true, Gate: t.gate()}, driver.KindTimeout); details.TimeoutMs != 80 {
		t.Errorf("details: %+v", details)
	}
}

// deadline shows that a context's deadline replaces the configured timeout, also when it is later.
func deadline(t *caseRun) {
	t.cfg.TimeoutMs = 1
	ctx, stop := context.WithTimeout(t.Context(), 80*time.Millisecond)
	defer stop()
	t.wantFailure(ctx, Script{Silent: true, Gate: t.gate()}, driver.KindTimeout)
	if ctx.Err() == nil {
		t.Error("the configured timeout applied")
	}
}

func cancel(t *caseRun) {
	ctx, stop := context.WithCancel(t.Context())
	time.AfterFunc(80*time.Millisecond, stop)
	t.wantFailure(ctx, Script{Silent: true, Gate: t.gate()}, driver.KindCancelled)
	t.wantFailure(ctx, Script{Pieces: []string{"too late"}}, driver.KindCancelled)
}
