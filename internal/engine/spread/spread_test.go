package spread

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRangesCoverEachItemOnce(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		for _, n := range []int{0, 1, 3, 4, 1000} {
			visits := make([]int, n)
			Among(workers, n, 3, func(worker, from, to int) {
				assert.Less(t, worker, workers)
				assert.LessOrEqual(t, to-from, 3)
				for i := from; i < to; i++ {
					visits[i]++
				}
			})
			assert.Equal(t, slices.Repeat([]int{1}, n), visits)
		}
	}
}

func TestWorkersRunAtOnceAndAreNoMoreThanTheJobs(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(3)
	calls := make([]int, 5)
	Share(5, 3, func(worker int, _ *Queue) {
		calls[worker]++
		arrived.Done()
		arrived.Wait()
	})
	assert.Equal(t, []int{1, 1, 1, 0, 0}, calls)
}

func TestTheCallerIsAWorker(t *testing.T) {
	// Only a panic in this goroutine can be recovered here.
	assert.Panics(t, func() { Share(4, 1, func(int, *Queue) { panic("in the caller") }) })
}
