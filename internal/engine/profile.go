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
	phaseMerge
	phases
)

// StageTime is the time spent in one stage of encoding.
type StageTime struct {
	Name string
	Time time.Duration
}

// Profile encodes docs with an empty cache and says where the time went. Reading the clock
// adds to each stage a little for every segment.
//
// A splitter classifies as it goes, so that part is timed in a second pass and subtracted.
// Only a bit-parallel splitter's is; for any other it counts as splitting.
func (m *Model) Profile(docs []string) []StageTime {
	var spent [phases]time.Duration
	var last time.Duration
	w, start := &worker{cache: m.newCache()}, time.Now()
	w.begin(m, &Mode{})
	w.out = idOutput{w}
	defer w.cache.Close()
	w.lap = func(p phase) {
		now := time.Since(start)
		spent[p], last = spent[p]+now-last, now
	}
	for _, doc := range docs {
		for done := 0; done < len(doc); {
			done += w.encodeSome(doc[done:], done > 0)
		}
	}
	classify := min(m.timeClassify(docs), spent[phaseSplit])
	return []StageTime{
		{"added", spent[phaseAdded]},
		{"normalize", spent[phaseNormalize]},
		{"classify", classify},
		{"split", spent[phaseSplit] - classify},
		{"probe", spent[phaseProbe]},
		{"merge", spent[phaseMerge]},
	}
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

func (w *worker) mark(p phase) {
	if w.lap != nil {
		w.lap(p)
	}
}
