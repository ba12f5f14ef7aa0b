package bpe

// MergeBothWays returns the ids of up to a wave of short words, from this CPU's kernel and
// from its twin.
func (m *BPE) MergeBothWays(words []string) (kernel, twin [][]uint32) {
	r := m.resolve()
	run := func(merge func(*wave, *pairs)) (ids [][]uint32) {
		w := new(wave)
		for i, word := range words {
			if symbols := r.alphabet.appendSymbols(nil, word); len(symbols) > 1 && !w.loadASCII(r, i, word) {
				w.load(&r.pairs, i, symbols)
			}
		}
		if w.n > 0 {
			merge(w, &r.pairs)
		}
		for _, l := range w.lanes[:w.n] {
			var left []uint32
			for place := 1; place <= int(l.count); place++ {
				if l.alive>>place&1 != 0 {
					left = append(left, l.ids[place])
				}
			}
			ids = append(ids, left)
		}
		return ids
	}
	return run((*wave).merge), run((*wave).mergePortable)
}

const WaveLanes, LaneSymbols = waveLanes, laneSymbols

// AppendHuge merges any word as a huge one is merged.
func (m *BPE) AppendHuge(ids []uint32, word string, stride, keep int) []uint32 {
	return new(scratch).appendHuge(m.resolve(), ids, word, stride, keep)
}
