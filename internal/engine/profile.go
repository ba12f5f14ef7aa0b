package engine

import (
	"time"

	"github.com/tokgen/tokgen/internal/engine/bitsplit"
)

// A phase is a part of encoding that Profile reports.
type phase int

const (
	phaseAdded phase = iota
	phaseNormalize
	phaseSplit
	phaseProbe
	phaseRecall // with the word table and storing
	phaseMerge
	phaseSplice
	phases
)

// StageTime is the time spent in one stage of encoding.
type StageTime struct {
	Name string
	Time time.Duration
}

// A Profile says where the time of encoding went, and how the cache did.
type Profile struct {
	Stages []StageTime

	Pieces     int // that were looked up
	Misses     int // those that the probe did not answer
	Merged     int // those that the algorithm had to encode
	MergeCalls int
	MissTime   time.Duration // for all that follows the probe
}

// Profile warms an empty cache with some texts, and then encodes docs. Reading the clock adds to
// each stage a little for every segment.
//
// A splitter classifies as it goes, so that part is timed in a second pass and subtracted.
// Only a bit-parallel splitter's is; for any other it counts as splitting.
func (m *Model) Profile(warm, docs []string) Profile {
	w := &worker{cache: m.newCache()}
	defer w.cache.Close()
	w.begin(m, &Mode{})
	w.out = idOutput{w}
	var ids []uint32
	for _, doc := range warm {
		ids = w.append(ids[:0], doc, false)
	}

	var p Profile
	var spent [phases]time.Duration
	var last time.Duration
	start := time.Now()
	w.lap = func(ended phase, items int) {
		now := time.Since(start)
		spent[ended] += now - last
		last = now
		switch ended {
		case phaseProbe:
			p.Pieces += items
		case phaseRecall:
			p.Misses += items
		case phaseMerge:
			p.Merged += items
			p.MergeCalls++
		}
	}
	for _, doc := range docs {
		ids = w.append(ids[:0], doc, false)
	}
	classify := min(m.timeClassify(docs), spent[phaseSplit])
	p.MissTime = spent[phaseRecall] + spent[phaseMerge]
	p.Stages = []StageTime{
		{"added", spent[phaseAdded]},
		{"normalize", spent[phaseNormalize]},
		{"classify", classify},
		{"split", spent[phaseSplit] - classify},
		{"probe", spent[phaseProbe]},
		{"recall", spent[phaseRecall]},
		{"merge", spent[phaseMerge]},
		{"splice", spent[phaseSplice]},
	}
	return p
}

func (m *Model) timeClassify(docs []string) (spent time.Duration) {
	var atoms []byte
	for _, step := range m.PreTokenizers {
		if s, ok := step.(*bitsplit.BitSplitter); ok {
			start := time.Now()
			for _, doc := range docs {
				atoms = s.Classifier.Classify(atoms, doc)
			}
			spent += time.Since(start)
		}
	}
	return spent
}

// mark ends a phase.
func (w *worker) mark(p phase) { w.markCount(p, 0) }

// markCount ends a phase that dealt with so many items.
func (w *worker) markCount(p phase, items int) {
	if w.lap != nil {
		w.lap(p, items)
	}
}
