// Package spread runs independent work on all cores.
package spread

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Ranges calls run for ranges of at most size that cover 0 to n, in any order.
func Ranges(n, size int, run func(from, to int)) {
	Among(runtime.GOMAXPROCS(0), n, size, func(_, from, to int) { run(from, to) })
}

// Among is Ranges for so many workers, each of which has one range at a time.
func Among(workers, n, size int, run func(worker, from, to int)) {
	var next atomic.Int64
	var all sync.WaitGroup
	for worker := range min(workers, (n+size-1)/size) {
		all.Go(func() {
			for from := int(next.Add(1)-1) * size; from < n; from = int(next.Add(1)-1) * size {
				run(worker, from, min(from+size, n))
			}
		})
	}
	all.Wait()
}

// Start runs f beside the caller. The function that it returns waits for the result.
func Start[T any](f func() T) func() T {
	result := sync.OnceValue(f)
	go result()
	return result
}
