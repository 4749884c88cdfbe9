// Package parallel spreads work over the cores that GOMAXPROCS allows, which is the one limit on
// threads in a process. How work is cut never depends on that number.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers returns how many goroutines may run at once. Worker numbers are below it.
func Workers() int { return runtime.GOMAXPROCS(0) }

// For calls do for each i below n. Calls with the same worker never overlap, so they can share
// scratch space. It stops early on cancellation or an error, and returns the error of the lowest i.
func For(ctx context.Context, n int, do func(worker, i int) error) error {
	return spread(ctx, Workers(), n, do)
}

// Requests is [For] for work that waits on a network, and so is not bound to the number of cores.
func Requests(ctx context.Context, n int, do func(i int) error) error {
	const atOnce = 16
	return spread(ctx, atOnce, n, func(_, i int) error { return do(i) })
}

func spread(ctx context.Context, workers, n int, do func(worker, i int) error) error {
	var (
		next    atomic.Int64
		running sync.WaitGroup
		mu      sync.Mutex
		failed  = n
		failure error
	)
	for worker := range min(n, workers) {
		running.Go(func() {
			for ctx.Err() == nil {
				i := int(next.Add(1) - 1)
				if i >= n {
					return
				}
				if err := do(worker, i); err != nil {
					next.Store(int64(n))
					mu.Lock()
					if i < failed {
						failed, failure = i, err
					}
					mu.Unlock()
				}
			}
		})
	}
	running.Wait()
	if failure != nil {
		return failure
	}
	return context.Cause(ctx)
}

// Each is [For] for work that only cancellation stops.
func Each(ctx context.Context, n int, do func(worker, i int)) error {
	return For(ctx, n, func(worker, i int) error {
		do(worker, i)
		return nil
	})
}

// Ranges is [Each] over consecutive ranges of the given size that cover 0 to n.
func Ranges(ctx context.Context, n, size int, do func(worker, from, to int)) error {
	return Each(ctx, (n+size-1)/size, func(worker, i int) { do(worker, i*size, min(n, (i+1)*size)) })
}
