package engine

import (
	"math"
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

// A worker is the memory of one call in progress. It serves any model, and between calls it
// points to none.
type worker struct {
	m       *Model
	cache   *cache.Cache
	lasting bool
	older   *worker // the lasting worker that was made before this one
	busy    atomic.Bool
	buffers
}

// buffers is the part of a worker that belongs to a call, or grows with the text.
type buffers struct {
	out       output
	ids       []uint32 // what has been resolved; often the caller's slice
	oversized bool     // a block was so long that these buffers should not be kept

	// For the forecast of one text's ids.
	first              int // where they start in ids
	size               int // its bytes, or zero for no forecast
	unwalked, unprobed int // those that are not in the queue yet, and those that are

	// each.go
	ends          []int    // where in ids each text ended
	before, after []uint32 // around each

	// walk.go
	raw, normalized []added.Match
	normalizers     stage.Buffer
	preTokenizers   stage.Buffer
	identity        []stage.Span
	pieces          stage.Pieces

	queue  queue
	cutter junction.Cutter

	// lookup.go and unknown.go
	reader    cache.Reader
	inContext bool         // the misses are fragments of the queue's pieces, and may depend on those
	repeats   [][2]uint32  // the misses whose word has come before in the batch, each with its first
	recent    [2048]uint16 // indexes into queries, by hash; stale ones do no harm
	queries   []vocab.Query
	words     stage.Words
	model     stage.Buffer
	piece     encodedPiece // context.go

	// control.go
	parses          bool // control tokens are matched
	bars            bool // the algorithm might yield a control id, and must not
	untrustedRanges []int
	passed          int // how much of the text is queued

	yield func(*stage.Pieces) // pieces.go

	// count.go
	counted int // the ids so far, some of them proven but not made
	most    int // how many are of interest

	// spans.go
	encoding post.Encoding // the caller's, while the call lasts
	source   string
	within   []stage.Span
	found    post.Encoding // the memory of AddedAround and AppendMasked
	word     int           // the index of the next piece or added token

	laying laying // mask.go

	lap func(ended phase, items int) // nil unless profiling
}

// workers lends them. One for each processor lasts for good, so that a warm call allocates
// nothing even after a collection. A sync.Pool keeps each on the processor that used it last.
var workers struct {
	newest atomic.Pointer[worker] // of the lasting workers; without concurrent calls, the only one
	shared atomic.Bool            // calls have overlapped
	near   sync.Pool              // of lasting workers
	spare  sync.Pool              // of the others
}

// borrow runs job with a worker for m, which goes back even if job panics.
func (m *Model) borrow(mode *Mode, job func(*worker)) {
	w := workers.newest.Load()
	if w == nil || workers.shared.Load() || !w.claim() {
		w = sharedWorker()
	}
	finished := false
	defer func() { w.release(finished) }()
	w.cache = m.cache.Load()
	if w.cache == nil {
		w.cache = m.addCache()
	}
	w.begin(m, mode)
	job(w)
	finished = true
}

func (w *worker) begin(m *Model, mode *Mode) {
	w.m = m
	w.most, w.counted = math.MaxInt, 0
	w.parses = mode.ParseSpecial
	w.bars = m.SpellsControls && (!mode.ParseSpecial || len(mode.UntrustedRanges) > 0)
	if len(mode.UntrustedRanges) > 0 {
		w.untrustedRanges = mode.UntrustedRanges
		w.passed = 0
	}
}

func (w *worker) claim() bool { return w.busy.CompareAndSwap(false, true) }

func sharedWorker() *worker {
	p := &workers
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
	w := &worker{lasting: count < runtime.GOMAXPROCS(0), older: newest}
	w.busy.Store(true)
	if w.lasting && !p.newest.CompareAndSwap(newest, w) {
		return sharedWorker()
	}
	return w
}

// release gives w back. After a call that did not finish, its buffers may hold half of a batch.
func (w *worker) release(finished bool) {
	if w.oversized || !finished {
		w.buffers = buffers{}
	}
	w.m, w.cache = nil, nil
	w.untrustedRanges = nil
	w.pieces.S = "" // it may be the caller's text
	if !w.lasting {
		workers.spare.Put(w)
		return
	}
	w.busy.Store(false)
	if workers.shared.Load() {
		workers.near.Put(w)
	}
}

// smallCache bounds the cache of the small profile.
const smallCache = 1 << 20

func (m *Model) newCache() *cache.Cache {
	if m.Small {
		return cache.New(m.Vocabulary.Text.Len(), smallCache)
	}
	return cache.New(m.Vocabulary.Text.Len(), cache.MaxSize)
}

// addCache gives m its cache, which gives its memory back once m is unreachable.
func (m *Model) addCache() *cache.Cache {
	if c := m.newCache(); m.cache.CompareAndSwap(nil, c) {
		runtime.AddCleanup(m, (*cache.Cache).Close, c)
	}
	return m.cache.Load()
}
