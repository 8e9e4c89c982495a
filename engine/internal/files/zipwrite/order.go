package zipwrite

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/agentpack/rules_agentpack/internal/parallel"
)

// How far workers may run ahead of the result that is due.
const (
	maxWaitingResults = 1024
	maxWaitingBytes   = 4 << 20
)

// inOrder runs work for 0 to count-1 in parallel, and emit on each result in
// order. work also returns how many bytes its result holds on to.
//
// Whichever worker finishes the result that is due does the emitting. With
// thousands of tiny files, waking a separate writer for each costs more than
// compressing it.
func inOrder[T any](ctx context.Context, count, workerCount int,
	work func(*worker, int) (T, int, error), emit func(int, T) error,
) error {
	type slot struct {
		result T
		bytes  int
		err    error
		ready  bool
	}
	var (
		mutex              sync.Mutex
		moved              = sync.NewCond(&mutex)
		slots              = make([]slot, min(count, maxWaitingResults))
		next, due, waiting int
		emitting           bool
		failure            error
	)
	drain := func() {
		emitting = true
		for failure == nil && due < count && slots[due%len(slots)].ready {
			index, taken := due, slots[due%len(slots)]
			slots[due%len(slots)] = slot{}
			mutex.Unlock()
			err := taken.err
			if err == nil {
				err = ctx.Err()
			}
			if err == nil {
				err = emit(index, taken.result)
			}
			mutex.Lock()
			due, waiting, failure = due+1, waiting-taken.bytes, cmp.Or(failure, err)
			moved.Broadcast()
		}
		emitting = false
	}
	run := func(int) {
		worker := new(worker)
		defer worker.release()
		// After a panic in work or emit, the other workers must not wait for its result.
		defer func() {
			if cause := recover(); cause != nil {
				mutex.Lock()
				defer mutex.Unlock()
				failure = errors.New("a worker panicked")
				moved.Broadcast()
				panic(cause)
			}
		}()
		mutex.Lock()
		for failure == nil && next < count {
			if next-due >= len(slots) || waiting > maxWaitingBytes {
				moved.Wait()
				continue
			}
			index := next
			next++
			mutex.Unlock()
			result, bytes, err := work(worker, index)
			mutex.Lock()
			slots[index%len(slots)] = slot{result, bytes, err, true}
			waiting += bytes
			if !emitting {
				drain()
			}
		}
		mutex.Unlock()
	}
	parallel.Each(min(workerCount, count), workerCount, run)
	return failure
}
