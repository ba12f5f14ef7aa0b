package worker

import (
	"runtime"
	"slices"
	"strconv"
)

// The sizes of a Long's parts.
const (
	WarmBytes  = 50e6
	TimedBytes = 20e6
	ShortTexts = 10_000
)

// batchDocuments makes a few megabytes. A result of tens would mostly measure its page faults.
const batchDocuments = 400

// A Long is the input of the warm regimes. No part repeats another.
type Long struct {
	Warm, Timed    []string // documents
	Short, Grouped []string // short texts
}

// SplitLong finds the parts in texts, which holds one after the other.
func SplitLong(texts []string) Long {
	warm := 0
	for size := 0; size < WarmBytes; warm++ {
		size += len(texts[warm])
	}
	grouped := len(texts) - ShortTexts
	short := grouped - ShortTexts
	return Long{texts[:warm], texts[warm:short], texts[short:grouped], texts[grouped:]}
}

// BatchOn names the figure of a Batch task on so many cores.
func BatchOn(cores int) string { return Batch + "-" + strconv.Itoa(cores) }

func (t Tokenizer[ID]) warm(long Long) []Figure {
	t.pass(Unseen, long.Warm)
	return []Figure{
		t.pass(Steady, long.Timed),
		t.pass(Short, long.Short),
		Speed(Grouped, long.Grouped, func() { t.Grouped(long.Grouped) }),
	}
}

func (t Tokenizer[ID]) batch(long Long) Figure {
	pass := func(texts []string) {
		for batch := range slices.Chunk(texts, batchDocuments) {
			t.Batch(batch)
		}
	}
	pass(long.Warm)
	return Speed(BatchOn(runtime.GOMAXPROCS(0)), long.Timed, func() { pass(long.Timed) })
}
