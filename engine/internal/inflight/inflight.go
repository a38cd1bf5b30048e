// Package inflight bounds the memory that the output of running calls takes, all together.
//
// Each call has its own limit, but many calls near that limit would fill the machine. So when
// the total is high, only the largest call reads on. The others wait, and lose nothing.
package inflight

import (
	"context"
	"sync"
	"time"
)

const (
	// mostInAll is the total past which calls wait. A call that holds no more than small never does.
	mostInAll = 24 << 20
	small     = 1 << 20
)

// Memory belongs to the process, so all runs share one count.
var (
	mu    sync.Mutex
	total int64
	// large holds the meters that have passed small.
	large = map[*Meter]bool{}
)

// A Meter counts the bytes that one call has received. The zero value is ready for use.
type Meter struct{ size int64 }

// Add counts n more bytes, and waits until the call may read on or ctx is done.
// It calls waiting often in that time, so that the wait is not taken for the agent's silence.
func (m *Meter) Add(ctx context.Context, n int, waiting func()) {
	for mustWait := m.add(n); mustWait; mustWait = m.add(0) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(10 * time.Millisecond):
			waiting()
		}
	}
}

func (m *Meter) add(n int) (mustWait bool) {
	mu.Lock()
	defer mu.Unlock()
	m.size += int64(n)
	total += int64(n)
	if m.size <= small {
		return false
	}
	large[m] = true
	for other := range large {
		if total > mostInAll && other.size > m.size {
			return true
		}
	}
	return false
}

// Close gives the call's share back.
func (m *Meter) Close() {
	mu.Lock()
	defer mu.Unlock()
	total -= m.size
	m.size = 0
	delete(large, m)
}
