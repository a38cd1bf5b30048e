package drivertest

import (
	"strings"

	"palabre/engine/driver"
)

func cut(t *caseRun)           { t.wantCut(StopLength) }
func unknownEnding(t *caseRun) { t.wantCut(StopUnknown) }

func (t *caseRun) wantCut(stop Stop) {
	const half = "I agree, except"
	reply, err := t.ask(t.Context(), t.open(Script{Pieces: []string{half}, Stop: stop}), driver.Request{Prompt: "Hello?"})
	if err != nil || reply.Text != half || reply.Cut == "" {
		t.Errorf("got %+v, %v; want the text, and why it is cut", reply, err)
	}
	t.cfg.AllowEmptyOutput = true
	t.wantFailure(t.Context(), Script{Stop: stop}, driver.KindEmptyOutput)
}

func refused(t *caseRun) {
	t.wantFailure(t.Context(), Script{Pieces: []string{"I agree, except"}, Stop: StopFilter}, driver.KindRefused)
}

// lingers cannot end unless the driver stops waiting once the reply is whole.
func lingers(t *caseRun) {
	t.wantReply(t.open(Script{Pieces: []string{"Done."}, Lingers: true, Gate: t.gate()}), driver.Request{Prompt: "Hello?"}, "Done.")
}

// reasoning shows that tags reach the engine. Only the engine strips reasoning and detects when it is unfinished.
func reasoning(t *caseRun) {
	pieces := []string{"<think>", "A draft: {}"}
	t.wantReply(t.open(Script{Pieces: pieces}), driver.Request{Prompt: "Hello?"}, strings.Join(pieces, ""))
}

func busy(t *caseRun) {
	t.wantReply(t.open(Script{Pieces: []string{"Done."}, Busy: true}), driver.Request{Prompt: "Hello?"}, "Done.")
}

func silence(t *caseRun) {
	t.cfg.IdleTimeoutMs = 80
	if details := t.wantFailure(t.Context(), Script{Silent: true, Gate: t.gate()}, driver.KindIdleTimeout); details.IdleTimeoutMs != 80 {
		t.Errorf("details: %+v", details)
	}
}
