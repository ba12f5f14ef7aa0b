package engine

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/vocab"
)

// A cache starts tiny, so that a program that encodes one sentence pays for no more.
var (
	fastSizes  = cache.Sizes{10, 17, 18} // up to 8 MiB of entries and 4 MiB of spill
	smallSizes = cache.Sizes{10, 14}     // 768 KiB in all
)

// A worker is the memory of one call in progress.
type worker struct {
	m         *Model
	lasting   bool
	older     *worker // the lasting worker that was made before this one
	preloaded bool
	busy      atomic.Bool
	cache     cache.Cache
	buffers
}

// buffers is the part of a worker that grows with the text.
type buffers struct {
	ids       []uint32 // the output of encodeSome
	oversized bool     // a block was so long that these buffers should not be kept

	// walk.go
	raw, normalized []added.Match
	steps           []stage.Buffer // one for each normalizer, then each pre-tokenizer
	identity        []stage.Span
	pieces          stage.Pieces
	special         bool

	queue  queue
	cutter junction.Cutter

	// lookup.go
	answers []answer
	direct  []uint32    // the ids that the word table gave
	unknown []uint32    // the first miss of each word that the cache does not hold
	recent  [512]uint16 // indexes into unknown, by hash; stale ones do no harm
	queries []vocab.Query
	words   stage.Words
	model   stage.Buffer
	piece   encodedPiece // context.go

	// spans.go
	out      *post.Encoding // nil on the ids-only path, else &encoding
	encoding post.Encoding
	source   string
	within   []stage.Span

	lap func(phase) // nil unless profiling
}

func newWorker(m *Model, lasting bool) *worker {
	w := &worker{m: m, lasting: lasting}
	if lasting && !m.Small {
		w.cache.Init(fastSizes, true)
	} else {
		w.cache.Init(smallSizes, false)
	}
	w.reset()
	w.busy.Store(true)
	return w
}

func (w *worker) reset() {
	w.buffers = buffers{steps: make([]stage.Buffer, len(w.m.Normalizers)+len(w.m.PreTokenizers))}
}

// A pool lends workers. One for each processor lasts for good, because a collection would
// otherwise drop its warm cache. A sync.Pool keeps each on the processor that used it last.
type pool struct {
	newest atomic.Pointer[worker] // of the lasting workers; without concurrent calls, the only one
	shared atomic.Bool            // calls have overlapped
	near   sync.Pool              // of lasting workers
	spare  sync.Pool              // of the others
}

func (p *pool) get(m *Model) *worker {
	if w := p.newest.Load(); w != nil && !p.shared.Load() && w.claim() {
		return w
	}
	return p.getShared(m)
}

func (w *worker) claim() bool { return w.busy.CompareAndSwap(false, true) }

func (p *pool) getShared(m *Model) *worker {
	if w, ok := p.near.Get().(*worker); ok && w.claim() {
		return w
	}
	newest, count := p.newest.Load(), 0
	if newest != nil && !p.shared.Load() {
		p.shared.Store(true)
	}
	for w := newest; w != nil; w, count = w.older, count+1 {
		if !w.busy.Load() && w.claim() {
			return w
		}
	}
	// More calls than processors are in progress only when some were pre-empted.
	if w, ok := p.spare.Get().(*worker); ok {
		return w
	}
	w := newWorker(m, count < runtime.GOMAXPROCS(0))
	if w.older = newest; w.lasting && !p.newest.CompareAndSwap(newest, w) {
		return p.getShared(m)
	}
	return w
}

func (p *pool) put(w *worker) {
	if w.oversized {
		w.reset()
	}
	w.pieces.S = "" // it may be the caller's text
	if !w.lasting {
		p.spare.Put(w)
		return
	}
	w.busy.Store(false)
	if p.shared.Load() {
		p.near.Put(w)
	}
}
