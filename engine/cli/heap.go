package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	heapFloorBytes  = 48 << 20
	monorepoBytes   = 64 << 20 // This is more than the largest single archive keeps live.
	leastGCPercent  = 35
	goHeapFloorUnit = 4 << 20 // Go starts no collection below this, times GOGC/100.
)

// paceCollector replaces Go's doubling of the heap, which collects all the time in a
// small build and wastes memory on a large archive.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(heapFloorBytes)
	}
}

// pace lets the heap grow freely up to the floor, and by a third of what is live
// beyond it. A monorepo's graph raises the floor, since marking it is slow.
func pace(floor int) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int(sample[0].Value.Uint64()), goHeapFloorUnit)
	if live > monorepoBytes {
		floor = max(floor, 2*live)
	}
	debug.SetGCPercent(max(leastGCPercent, (floor-live)/(live/100)))
	// The cleanup of an unreachable object runs after the next collection.
	runtime.AddCleanup(new([32]byte), pace, floor)
}
