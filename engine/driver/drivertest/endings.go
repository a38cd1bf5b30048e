package drivertest

import (
	"strings"

	"palabre/engine/driver"
)

func cut(t *trial)           { t.wantCut(StopLength) }
func unknownEnding(t *trial) { t.wantCut(StopUnknown) }

func (t *trial) wantCut(stop Stop) {
	const half = "I agree, except"
	reply, err := t.ask(t.Context(), t.open(Script{Pieces: []string{half}, Stop: stop}), driver.Request{Prompt: "Hello?"})
	if err != nil || reply.Text != half || reply.Cut == "" {
		t.Errorf("got %+v, %v; want the text, and why it is cut", reply, err)
	}
	t.cfg.AllowEmptyOutput = true
	t.wantFailure(t.Context(), Script{Stop: stop}, driver.KindEmptyOutput)
}

func refused(t *trial) {
	t.wantFailure(t.Context(), Script{Pieces: []string{"I agree, except"}, Stop: StopFilter}, driver.KindRefused)
}

// lingers cannot end unless the driver stops waiting once the reply is whole.
func lingers(t *trial) {
	t.wantReply(t.open(Script{Pieces: []string{"Done."}, Lingers: true, Gate: t.gate()}), driver.Request{Prompt: "Hello?"}, "Done.")
}

// reasoning shows that tags reach the engine, which alone takes reasoning out and sees when it is unfinished.
func reasoning(t *trial) {
	pieces := []string{"<think>", "A draft: {}"}
	t.wantReply(t.open(Script{Pieces: pieces}), driver.Request{Prompt: "Hello?"}, strings.Join(pieces, ""))
}

func busy(t *trial) {
	t.wantReply(t.open(Script{Pieces: []string{"Done."}, Busy: true}), driver.Request{Prompt: "Hello?"}, "Done.")
}

func silence(t *trial) {
	t.cfg.IdleTimeoutMs = 80
	if details := t.wantFailure(t.Context(), Script{Silent: true, Gate: t.gate()}, driver.KindIdleTimeout); details.IdleTimeoutMs != 80 {
		t.Errorf("details: %+v", details)
	}
}
