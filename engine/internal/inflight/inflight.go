// Package inflight bounds the memory that the output of running calls takes, all together.
//
// Each call has its own limit, but many calls near that limit would fill the machine. So when
// the total is high, a call waits for any larger one that is still growing fast, and loses nothing.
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
	// A call that takes longer than this to grow by small holds up no other, whose time limit still runs.
	slowGrowth = 500 * time.Millisecond
)

// Memory belongs to the process, so all runs share one count.
var (
	mu    sync.Mutex
	total int64
	// large holds the meters that have passed small.
	large = map[*Meter]bool{}
)

// A Meter counts the bytes that one call has received. The zero value is ready for use.
type Meter struct {
	size int64
	// grewAt is when size last passed a multiple of small, or the call last had to wait.
	grewAt time.Time
}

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
	if (m.size+int64(n))/small > m.size/small {
		m.grewAt = time.Now()
	}
	m.size += int64(n)
	total += int64(n)
	if m.size <= small {
		return false
	}
	large[m] = true
	for other := range large {
		if total > mostInAll && other.size > m.size && time.Since(other.grewAt) < slowGrowth {
			m.grewAt = time.Now()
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
