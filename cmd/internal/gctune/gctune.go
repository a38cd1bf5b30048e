// Package gctune sets the garbage collector for a process that is mostly short and small.
package gctune

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Apply puts the first garbage collection off from 4 MiB to 16, which most commands never reach.
// The usual pace returns once much is in use, and near 160 MiB the collector trades time for memory.
func Apply() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(160 << 20)
	}
	if os.Getenv("GOGC") == "" {
		restoreWhenLarge(debug.SetGCPercent(400))
	}
}

func restoreWhenLarge(usual int) {
	// Nothing refers to this object, so its cleanup runs after the next collection.
	runtime.AddCleanup(new(*int), func(usual int) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		if live[0].Value.Uint64() > 4<<20 {
			debug.SetGCPercent(usual)
		} else {
			restoreWhenLarge(usual)
		}
	}, usual)
}
