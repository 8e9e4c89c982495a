// Package heap paces the garbage collector. Go's doubling of the heap collects all the time in
// a small build, and wastes memory on a large archive. GOGC, if it is set, takes over.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	usualFloorBytes = 48 << 20
	largeHeapBytes  = 64 << 20 // This size is more than the largest single archive keeps live.
	mostRoomBytes   = 96 << 20
	leastGCPercent  = 35
	goHeapFloorUnit = 4 << 20 // Go starts no collection below this, times GOGC/100.
)

// floorBytes is 0 until the collector is paced.
var floorBytes atomic.Int64

// This runs before the large libraries fill their tables, which would cost every start two collections.
func init() { RaiseFloor(usualFloorBytes) }

// RaiseFloor lets the heap grow to this many bytes with no collection.
func RaiseFloor(floor int64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	before := floorBytes.Load()
	if floor <= before || !floorBytes.CompareAndSwap(before, floor) {
		return
	}
	if before == 0 {
		paceAfterEachCollection(struct{}{})
	} else {
		pace()
	}
}

func paceAfterEachCollection(struct{}) {
	pace()
	// The cleanup of an unreachable object runs after the next collection.
	runtime.AddCleanup(new([32]byte), paceAfterEachCollection, struct{}{})
}

// pace lets the heap grow freely up to the floor, and by a third of what is live
// beyond it. A monorepo's graph or a large document raises the floor, since marking it is slow.
func pace() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), goHeapFloorUnit)
	if room := min(live, mostRoomBytes); live > largeHeapBytes && live+room > floorBytes.Load() {
		floorBytes.Store(live + room)
	}
	debug.SetGCPercent(int(max(leastGCPercent, (floorBytes.Load()-live)/(live/100))))
}
