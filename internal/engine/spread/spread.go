// Package spread runs independent work on all cores.
package spread

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A Queue hands each of a loop's jobs to one worker.
type Queue struct {
	size   int64
	taken  atomic.Int64
	others sync.WaitGroup
}

// Jobs yields the number of each job that no other worker has taken.
func (q *Queue) Jobs(yield func(job int) bool) {
	for {
		job := q.taken.Add(1) - 1
		if job >= q.size || !yield(int(job)) {
			return
		}
	}
}

// Share calls work once for each worker, to take the jobs 0 to n-1 from a queue, and waits for
// them all. There are no more workers than jobs. Worker 0 is the caller's own goroutine, so a
// single job starts no other.
func Share(workers, n int, work func(worker int, q *Queue)) {
	if n == 0 {
		return
	}
	q := &Queue{size: int64(n)}
	for worker := 1; worker < min(workers, n); worker++ {
		q.others.Add(1)
		go q.help(worker, work) // WaitGroup.Go would allocate twice
	}
	work(0, q)
	q.others.Wait()
}

func (q *Queue) help(worker int, work func(int, *Queue)) {
	work(worker, q)
	q.others.Done() // not deferred: after a panic, the caller must not go on with a part of the results
}

// Ranges calls run for ranges of at most size that cover 0 to n, in any order.
func Ranges(n, size int, run func(from, to int)) {
	Among(runtime.GOMAXPROCS(0), n, size, func(_, from, to int) { run(from, to) })
}

// Among is Ranges for so many workers, each of which has one range at a time.
func Among(workers, n, size int, run func(worker, from, to int)) {
	Share(workers, (n+size-1)/size, func(worker int, q *Queue) {
		for job := range q.Jobs {
			from := job * size
			run(worker, from, min(from+size, n))
		}
	})
}

// Start runs f beside the caller. The function that it returns waits for the result.
func Start[T any](f func() T) func() T {
	result := sync.OnceValue(f)
	go result()
	return result
}
