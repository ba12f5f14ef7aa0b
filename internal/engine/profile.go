package engine

// A Stage is a part of encoding that Profile reports.
type Stage int

// The stages, in order.
const (
	StageAdded Stage = iota
	StageNormalize
	StageSplit
	StageProbe
	StageMerge
	Stages
)

// Profile encodes docs with an empty cache, and calls lap each time that a stage ends.
func (m *Model) Profile(docs []string, lap func(Stage)) {
	w := newWorker(m, true)
	defer w.cache.Close()
	w.lap = lap
	for _, doc := range docs {
		for done := 0; done < len(doc); {
			done += w.encodeSome(doc[done:], Mode{Continued: done > 0})
		}
	}
}

func (w *worker) mark(s Stage) {
	if w.lap != nil {
		w.lap(s)
	}
}
