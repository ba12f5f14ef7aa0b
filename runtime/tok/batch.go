package tok

// EncodeBatch returns Encode of each text, using all cores. A huge text is shared among
// them too, cut at proven boundaries. The results of neighbouring texts may share memory
// that is freed only with the last of them; appending to one leaves the others intact.
func (t *Tokenizer) EncodeBatch(texts []string) [][]ID {
	b := batch{t: t, texts: texts, results: make([][]ID, len(texts))}
	b.plan()
	inParallel(len(b.jobs), func(i int, s *scratch) { b.encode(b.jobs[i], s) })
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
	size := jobSize(len(b.texts), func(i int) int { return len(b.texts[i]) })
	room := 0 // in the last job
	for i, text := range b.texts {
		switch {
		case len(text) > 2*size:
			b.planParts(i, size)
			room = 0
			continue
		case room <= 0:
			b.jobs = append(b.jobs, job{first: i})
			room = size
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
		a.parts = append(a.parts, p)
		b.jobs = append(b.jobs, job{part: p})
		start = end
	}
	b.split = append(b.split, a)
}

// encode runs a job in s, whose size need not be known, and allocates only once.
func (b *batch) encode(j job, s *scratch) {
	if p := j.part; p != nil {
		s.ids = b.t.Impl.Engine().Append(s.ids[:0], p.of.text[p.start:p.end], b.t.modeAt(p.start > 0))
		p.deliver(s.ids)
		return
	}
	s.ids, s.ends = b.t.AppendEncodeEach(s.ids[:0], s.ends[:0], b.texts[j.first:j.end])
	ids := append([]ID(nil), s.ids...)
	start := 0
	for i, end := range s.ends {
		b.results[j.first+i] = ids[start:end:end]
		start = end
	}
}

// gather completes the results of the texts that were cut up.
func (b *batch) gather() {
	inParallel(len(b.split), func(i int, _ *scratch) {
		b.results[b.split[i].index] = b.split[i].settle()
	})
	inParallel(len(b.jobs), func(i int, _ *scratch) {
		if p := b.jobs[i].part; p != nil && !p.placed {
			copy(p.of.ids[p.offset:], p.ids)
		}
	})
}
