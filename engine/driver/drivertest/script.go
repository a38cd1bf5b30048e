package drivertest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"time"

	"palabre/engine/driver"
)

// A Script is what the agent behind a driver does in one case. A stand-in for the agent calls Play,
// and then reports Fail in the agent's own way. A Script can be passed to another process as JSON.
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

	// The fields below are used from revision 2 of the suite on.

	// Stop is why the model stops short, to be reported in the agent's own way. It is empty for a finished reply.
	Stop Stop
	// Lingers is an agent that closes its reply and then calls Linger, before it exits or ends its response.
	Lingers bool
	// Busy is a server that answers the first request with a rate limit that lifts at once.
	Busy bool
}

// A Stop is a reason for a reply to end early.
type Stop string

// The reasons that the suite tries. A stand-in passes StopUnknown on as it is.
const (
	StopLength  Stop = "length"
	StopFilter  Stop = "filter"
	StopUnknown Stop = "a_new_reason"
)

// Linger blocks until the agent may exit.
func (s Script) Linger() {
	if s.Lingers {
		s.wait()
	}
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
