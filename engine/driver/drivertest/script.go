package drivertest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"time"

	"palabre/engine/driver"
)

// A Script is what the agent behind a driver does in one case. A stand-in for the agent calls Play,
// and then reports Fail in the agent's own way. A Script survives JSON, so it can go to another process.
type Script struct {
	// Pieces are the reply, to be sent one by one.
	Pieces []string
	// Echo replaces Pieces with a receipt for the model and the prompt that arrived.
	Echo bool
	// Silent is an agent that never says anything.
	Silent bool
	// Fail is empty, KindUsageLimit, KindAuthFailed, or KindUnknown for a crash.
	Fail driver.Kind
	// Gate is a file. While it exists, the agent stays silent or holds back its second piece.
	Gate string
}

// Play passes each piece of the reply to send at the time when it is due.
func (s Script) Play(model, prompt string, send func(piece string)) {
	if s.Echo {
		send(receipt(model, prompt))
	}
	for i, piece := range s.Pieces {
		if i == 1 {
			s.wait()
		}
		send(piece)
	}
	if s.Silent {
		s.wait()
	}
}

func (s Script) wait() {
	for _, err := os.Stat(s.Gate); err == nil; _, err = os.Stat(s.Gate) {
		time.Sleep(5 * time.Millisecond)
	}
}

func receipt(model, prompt string) string {
	return fmt.Sprintf("%s got %x", model, sha256.Sum256([]byte(prompt)))
}
