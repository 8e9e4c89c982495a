package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/agentpack/rules_agentpack/starlark"
)

const (
	heapFloorBytes  = 48 << 20
	monorepoBytes   = 64 << 20 // more than the largest single archive keeps live
	monorepoFiles   = 500      // BUILD and .bzl files
	leastGCPercent  = 35
	goHeapFloorUnit = 4 << 20 // Go starts no collection below this, times GOGC/100
)

// pacer replaces Go's doubling of the heap, which collects all the time in a
// small build and wastes memory on a large archive.
type pacer struct {
	floor     int
	filesRead atomic.Int64
}

func paceCollector() *pacer {
	p := &pacer{floor: heapFloorBytes}
	if os.Getenv("GOGC") == "" {
		p.pace()
	}
	return p
}

// pace lets the heap grow freely up to the floor, and by a third of what is live
// beyond it. A monorepo's graph raises the floor, since marking it is slow.
func (p *pacer) pace() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int(sample[0].Value.Uint64()), goHeapFloorUnit)
	if live > monorepoBytes || p.filesRead.Load() > monorepoFiles {
		p.floor = max(p.floor, 2*live)
	}
	debug.SetGCPercent(max(leastGCPercent, (p.floor-live)/(live/100)))
	// The cleanup of an unreachable object runs after the next collection.
	runtime.AddCleanup(new([32]byte), (*pacer).pace, p)
}

// pacedDisk tells the pacer how large a workspace is turning out to be.
type pacedDisk struct {
	starlark.Disk
	pacer *pacer
}

func (d pacedDisk) ReadFile(path string) ([]byte, error) {
	d.pacer.filesRead.Add(1)
	return d.Disk.ReadFile(path)
}
