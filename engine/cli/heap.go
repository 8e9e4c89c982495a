package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	heapFloorBytes  = 48 << 20
	leastGCPercent  = 35
	goHeapFloorUnit = 4 << 20 // Go starts no collection below this, times GOGC/100
)

// paceCollector lets the heap grow freely up to a floor, and only by about a
// third beyond what is live after that. Go's default of doubling collects all
// the time in a small build, and wastes memory in a large one.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	base := max(int(live[0].Value.Uint64()), goHeapFloorUnit)
	debug.SetGCPercent(max(leastGCPercent, (heapFloorBytes-base)/(base/100)))
	// The cleanup of an unreachable object runs after the next collection.
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{})
}
