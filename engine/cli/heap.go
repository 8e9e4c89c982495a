package cli

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/agentpack/rules_agentpack/engine/internal/action"
)

const (
	heapFloorBytes    = 48 << 20
	gradingFloorBytes = 128 << 20 // This holds the trees of a few workbooks of 100,000 cells.
	monorepoBytes     = 64 << 20  // This size is more than the largest single archive keeps live.
	mostRoomBytes     = 96 << 20
	leastGCPercent    = 35
	goHeapFloorUnit   = 4 << 20 // Go starts no collection below this, times GOGC/100.
)

// heapFloor is 0 until the collector is paced.
var heapFloor atomic.Int64

// paceCollector replaces Go's doubling of the heap, which collects all the time in a
// small build and wastes memory on a large archive.
func paceCollector() { raiseHeapFloor(heapFloorBytes) }

// pacedCommand raises the floor for a command that grades. Documents are trees of
// small nodes that stay live, so collecting among them takes long and frees little.
func pacedCommand(makeCommand commandMaker) commandMaker {
	return func(term *terminal) *cobra.Command {
		cmd := makeCommand(term)
		cmd.PreRun = func(*cobra.Command, []string) { raiseHeapFloor(gradingFloorBytes) }
		return cmd
	}
}

// pacedBuilder is pacedCommand for a builder that proves tasks.
func pacedBuilder(build action.Builder) action.Builder {
	return func(ctx context.Context, request *action.Request) (*action.Result, error) {
		raiseHeapFloor(gradingFloorBytes)
		return build(ctx, request)
	}
}

func raiseHeapFloor(floor int64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	before := heapFloor.Load()
	if floor <= before || !heapFloor.CompareAndSwap(before, floor) {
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
	if room := min(live, mostRoomBytes); live > monorepoBytes && live+room > heapFloor.Load() {
		heapFloor.Store(live + room)
	}
	debug.SetGCPercent(int(max(leastGCPercent, (heapFloor.Load()-live)/(live/100))))
}
