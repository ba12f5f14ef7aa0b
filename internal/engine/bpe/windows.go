package bpe

import "slices"

const (
	// windowSymbols is how many new symbols each step of appendLong takes.
	windowSymbols = 512

	hugeWord    = 1 << 20 // bytes
	strideBytes = 64 << 10
	keptTokens  = 256
)

// appendLong appends the ids of any run of symbols, in linear time, and leaves in s.widths
// how many symbols each covers.
//
// A list of tokens is the result of merging exactly when every two neighbours in it, merged
// on their own, stay as they are. So a window can be merged together with the last few
// tokens before it: if the first of those comes out unchanged, it still fits the tokens
// before it, and the whole list is right. Otherwise the window reaches back twice as far.
func (s *scratch) appendLong(p *pairs, ids, symbols []uint32) []uint32 {
	s.widths = s.widths[:0]
	return s.extend(p, ids, symbols, 0)
}

// extend is appendLong once symbols[:done] are merged, into the last len(s.widths) of ids.
func (s *scratch) extend(p *pairs, ids, symbols []uint32, done int) []uint32 {
	var last []uint32 // the last window, which a run of one character repeats
	var nodes []node  // and its result
	for done < len(symbols) {
		end := min(done+windowSymbols, len(symbols))
		for redo := 2; ; redo *= 2 {
			kept := max(len(s.widths)-redo, 0)
			var id, width uint32
			for len(s.widths) > kept {
				id, width = ids[len(ids)-1], s.widths[len(s.widths)-1]
				ids = ids[:len(ids)-1]
				s.widths = s.widths[:len(s.widths)-1]
				done -= int(width)
			}
			if window := symbols[done:end]; !slices.Equal(window, last) {
				last = window
				nodes = s.heap.run(p, window)
			}
			if kept == 0 || nodes[0].id == id && nodes[0].width == width {
				break
			}
		}
		for i := 0; i < len(nodes); i += int(nodes[i].width) {
			ids = append(ids, nodes[i].id)
			s.widths = append(s.widths, nodes[i].width)
		}
		done = end
	}
	return ids
}

// appendHuge appends the ids of a word in no memory but theirs. It makes symbols a stride at a time,
// and keeps only those of the last tokens. The first of those must come out unchanged, as in appendLong.
func (s *scratch) appendHuge(r *resolved, ids []uint32, word string, stride, keep int) []uint32 {
	first := len(ids)
	s.symbols, s.widths = s.symbols[:0], s.widths[:0]
	splits := r.alphabet.splits(word)
	for at := (cursor{}); at.offset < len(word); {
		done := len(s.symbols)
		passed := at.offset
		end := min(passed+stride, len(word))
		if splits {
			s.symbols = r.alphabet.appendSymbolsTo(s.symbols, word, &at, end)
		} else {
			s.symbols = r.alphabet.appendPlainTo(s.symbols, nil, word, &at, end)
		}
		if passed > 0 && cap(ids)-len(ids) < len(s.symbols) {
			// Expect the rest to be like the start, since each growth leaves a copy behind.
			rest := float64(len(ids)-first) / float64(passed) * float64(len(word)-passed)
			ids = append(make([]uint32, 0, len(ids)+max(int(1.05*rest), len(ids)/4)+2*len(s.symbols)), ids...)
		}
		oldest := len(ids) - len(s.widths)
		var id, width uint32
		if oldest > first {
			id, width = ids[oldest], s.widths[0]
		}
		ids = s.extend(&r.pairs, ids, s.symbols, done)
		if oldest > first && (ids[oldest] != id || s.widths[0] != width) {
			s.symbols = r.alphabet.appendSymbols(s.symbols[:0], word)
			return s.appendLong(&r.pairs, ids[:first], s.symbols)
		}
		s.forget(keep)
	}
	return ids
}

// forget drops the widths and symbols of all but the last tokens.
func (s *scratch) forget(keep int) {
	s.widths = slices.Delete(s.widths, 0, max(len(s.widths)-keep, 0))
	covered := 0
	for _, width := range s.widths {
		covered += int(width)
	}
	s.symbols = append(s.symbols[:0], s.symbols[len(s.symbols)-covered:]...)
}
