package tok

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A job is long enough to be worth handing over, and short enough for its text and ids
// to stay in the processor's cache.
const (
	minJobSize = 16 << 10
	maxJobSize = 128 << 10
	textCost   = 32 // the fixed work for one text, as bytes
)

// EncodeBatch returns Encode of each text, using all cores. A huge text is shared among
// them too, cut at proven boundaries. The results of neighbouring texts may share memory
// that is freed only with the last of them; appending to one leaves the others intact.
func (t *Tokenizer) EncodeBatch(texts []string) [][]ID {
	b := batch{t: t, texts: texts, results: make([][]ID, len(texts))}
	b.plan()
	inParallel(len(b.jobs), func(i int, scratch []ID) []ID { return b.encode(b.jobs[i], scratch[:0]) })
	if len(b.split) > 0 {
		b.gather()
	}
	return b.results
}

type batch struct {
	t       *Tokenizer
	texts   []string
	results [][]ID
	jobs    []job
	split   []*assembly // of the texts that are cut up
}

// A job is the texts from first up to end, or else one part of a text.
type job struct {
	first, end int
	part       *part
}

func (b *batch) plan() {
	total := 0
	for _, text := range b.texts {
		total = min(total+len(text)+textCost, 1<<30)
	}
	size := min(max(total/(16*runtime.GOMAXPROCS(0)), minJobSize), maxJobSize)
	room := 0 // in the last job
	for i, text := range b.texts {
		switch {
		case len(text) > 2*size:
			b.planParts(i, size)
			room = 0
			continue
		case room <= 0:
			b.jobs, room = append(b.jobs, job{first: i}), size
		}
		b.jobs[len(b.jobs)-1].end = i + 1
		room -= len(text) + textCost
	}
}

func (b *batch) planParts(i, size int) {
	a := &assembly{index: i, text: b.texts[i]}
	a.before, a.after = b.t.template()
	for start := 0; start < len(a.text); {
		end := start + b.t.blockEnd(a.text[start:], size)
		p := &part{of: a, start: start, end: end}
		a.parts, b.jobs, start = append(a.parts, p), append(b.jobs, job{part: p}), end
	}
	b.split = append(b.split, a)
}

// encode runs a job in scratch, whose size need not be known, and allocates only once.
func (b *batch) encode(j job, scratch []ID) []ID {
	if p := j.part; p != nil {
		scratch = b.t.Impl.Engine().Append(scratch, p.of.text[p.start:p.end], b.t.modeAt(p.start > 0))
		p.deliver(scratch)
		return scratch
	}
	results := b.results[j.first:j.end]
	for i, text := range b.texts[j.first:j.end] {
		start := len(scratch)
		scratch = b.t.AppendEncode(scratch, text)
		results[i] = scratch[start:] // only for its length
	}
	ids := append([]ID(nil), scratch...)
	for i, result := range results {
		n := len(result)
		results[i], ids = ids[:n:n], ids[n:]
	}
	return scratch
}

// gather completes the results of the texts that were cut up.
func (b *batch) gather() {
	inParallel(len(b.split), func(i int, _ []ID) []ID {
		b.results[b.split[i].index] = b.split[i].settle()
		return nil
	})
	inParallel(len(b.jobs), func(i int, _ []ID) []ID {
		if p := b.jobs[i].part; p != nil && !p.placed {
			copy(p.of.ids[p.offset:], p.ids)
		}
		return nil
	})
}

// inParallel calls do for 0 to n-1 on all cores, the caller's included. Each call gets
// the scratch memory that its goroutine's last call returned.
func inParallel(n int, do func(i int, scratch []ID) []ID) {
	var next atomic.Int64
	work := func() {
		var scratch []ID
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			scratch = do(int(i), scratch)
		}
	}
	var others sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
