// Package parallel has the project's one parallel loop. A panic in any of its goroutines
// reaches the caller, so that Bazel's worker can fail that one request and go on.
package parallel

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each calls work with 0 to n-1 on at most jobs goroutines, of which the caller's
// is one. Indexes are handed out in order, so work may wait for a lower index.
// A panic in work ends the loop and is raised again in the caller, which can
// then recover from it.
func Each(n, jobs int, work func(int)) {
	var next atomic.Int64
	var panicked atomic.Pointer[string]
	drain := func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if work(i); panicked.Load() != nil {
				return
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(n, jobs) - 1 {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}

// Try is Each for work that can fail. It starts nothing new after a failure, and
// returns the error of the lowest index, which is the same in every run.
func Try(n, jobs int, work func(int) error) error {
	errs := make([]error, n)
	var failedAt atomic.Int64
	failedAt.Store(int64(n))
	Each(n, jobs, func(i int) {
		if int64(i) > failedAt.Load() {
			return
		}
		if errs[i] = work(i); errs[i] != nil {
			failedAt.Store(int64(i))
		}
	})
	return cmp.Or(errs...)
}

// Ahead starts work beside the caller, and returns what waits for its result, or raises its panic.
func Ahead[T any](work func() T) func() T {
	wait := sync.OnceValue(work)
	go func() {
		defer func() { _ = recover() }()
		wait()
	}()
	return wait
}
