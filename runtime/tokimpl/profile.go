package tokimpl

import (
	"time"

	"github.com/tokgen/tokgen/internal/engine"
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
func Profile(m *Model, docs []string) []StageTime {
	var spent [engine.Stages]time.Duration
	var last time.Duration
	start := time.Now()
	m.Profile(docs, func(s engine.Stage) {
		now := time.Since(start)
		spent[s], last = spent[s]+now-last, now
	})
	classify := min(timeClassify(m, docs), spent[engine.StageSplit])
	return []StageTime{
		{"added", spent[engine.StageAdded]},
		{"normalize", spent[engine.StageNormalize]},
		{"classify", classify},
		{"split", spent[engine.StageSplit] - classify},
		{"probe", spent[engine.StageProbe]},
		{"merge", spent[engine.StageMerge]},
	}
}

func timeClassify(m *Model, docs []string) (spent time.Duration) {
	var atoms []byte
	for _, step := range m.PreTokenizers {
		if s, ok := step.(*BitSplitter); ok {
			start := time.Now()
			for _, doc := range docs {
				atoms = s.Classifier.Classify(atoms, doc)
			}
			spent += time.Since(start)
		}
	}
	return spent
}
