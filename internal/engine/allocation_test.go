// Under the race detector, slices.Grow allocates its room twice.

//go:build !race

package engine_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestOneCallTakesLittleMemory(t *testing.T) {
	const size = 1 << 20
	prose, word := strings.Repeat("Some more words. ", size/17), strings.Repeat("these", size/5)
	for _, name := range []string{"gpt2", "llama2", "bert", "t5"} {
		s := load(t, name)
		result := 20 * uint64(s.Count(prose))
		assert.Less(t, allocated(func() { s.EncodeSpans(prose) }), result*3/2+4*size, name)
		assert.Less(t, allocated(func() { s.CountUpTo(word, 100) }), uint64(10*size), name)
		assert.Less(t, allocated(func() { s.Truncate(word, 100) }), uint64(10*size), name)
		assert.Less(t, allocated(func() { s.TruncateLeft(word, 100) }), uint64(10*size), name)
	}
}
