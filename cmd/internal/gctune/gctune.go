// Package gctune sets the garbage collector for a process that is mostly short and small.
package gctune

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is the garbage that may pile up between two collections of a small heap. Most commands never make that much.
const headroom = 16 << 20

// Apply makes collections rare while little is in use. A large heap gets the usual pace,
// and near 160 MiB the collector trades time for memory.
func Apply() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(160 << 20)
	}
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// pace sets the collector for the heap that is live, now and after each collection.
func pace(live uint64) {
	debug.SetGCPercent(int(min(max(100*headroom/(live+1), 100), 400)))
	// Nothing refers to this object, so its cleanup runs after the next collection.
	runtime.AddCleanup(new(*int), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
