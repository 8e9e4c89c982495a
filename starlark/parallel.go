package starlark

import (
	"context"
	"runtime"
	"sync"

	"github.com/agentpack/rules_agentpack/internal/parallel"
)

// workers is how many goroutines to use. The work is bound by the processor.
func workers(jobs int) int {
	if jobs <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return min(jobs, runtime.GOMAXPROCS(0))
}

// forEach calls work for each index below n, in parallel, until ctx ends.
func forEach(ctx context.Context, jobs, n int, work func(int)) {
	parallel.Each(n, workers(jobs), func(i int) {
		if ctx.Err() == nil {
			work(i)
		}
	})
}

// traverse calls work for start and for all that work hands to visit, in parallel, until ctx ends.
// It goes level by level, so that a few goroutines do it all, and keep their grown stacks.
func traverse[T any](ctx context.Context, jobs int, start T, work func(item T, visit func(T))) {
	for level := []T{start}; len(level) > 0; {
		var mutex sync.Mutex
		var next []T
		visit := func(item T) {
			mutex.Lock()
			defer mutex.Unlock()
			next = append(next, item)
		}
		forEach(ctx, jobs, len(level), func(i int) { work(level[i], visit) })
		level = next
	}
}
