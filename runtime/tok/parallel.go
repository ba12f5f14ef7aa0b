package tok

import (
	"runtime"
	"sync"

	"github.com/tokgen/tokgen/internal/engine/spread"
)

// scratch is the memory that a goroutine keeps from one job to the next.
type scratch struct {
	ids  []ID
	ends []int
	text []byte
}

var scratches sync.Pool

func borrowScratch() *scratch {
	if s, ok := scratches.Get().(*scratch); ok {
		return s
	}
	return new(scratch)
}

func (s *scratch) release() {
	if max(4*cap(s.ids), cap(s.text)) <= 16*maxJobSize {
		scratches.Put(s)
	}
}

// inParallel calls do for 0 to n-1 on all cores, the caller's included.
func inParallel(n int, do func(i int, s *scratch)) {
	spread.Share(runtime.GOMAXPROCS(0), n, func(_ int, q *spread.Queue) {
		s := borrowScratch()
		for i := range q.Jobs {
			do(i, s)
		}
		s.release()
	})
}

// A job is long enough to be worth handing over, and short enough for its text and ids
// to stay in the processor's cache.
const (
	minJobSize = 16 << 10
	maxJobSize = 128 << 10
	textCost   = 32 // the fixed work for one text, as bytes
)

// jobSize returns how much of n items to give to one job.
func jobSize(n int, size func(i int) int) int {
	total := 0
	for i := range n {
		total = min(total+min(size(i), 1<<29)+textCost, 1<<30)
	}
	return min(max(total/(16*runtime.GOMAXPROCS(0)), minJobSize), maxJobSize)
}

// divide appends the first of n items in each job, and then n.
func divide(bounds []int, n int, size func(i int) int) []int {
	full := jobSize(n, size)
	room := 0 // in the last job
	for i := range n {
		if room <= 0 {
			bounds = append(bounds, i)
			room = full
		}
		room -= size(i) + textCost
	}
	return append(bounds, n)
}
