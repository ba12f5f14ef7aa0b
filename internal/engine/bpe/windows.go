package bpe

import "slices"

// windowSymbols is how many new symbols each step of appendLong takes.
const windowSymbols = 512

// appendLong appends the ids of any run of symbols, in linear time, and leaves in s.widths
// how many symbols each covers.
//
// A list of tokens is the result of merging exactly when every two neighbours in it, merged
// on their own, stay as they are. So a window can be merged together with the last few
// tokens before it: if the first of those comes out unchanged, it still fits the tokens
// before it, and the whole list is right. Otherwise the window reaches back twice as far.
func (s *scratch) appendLong(p *pairs, ids, symbols []uint32) []uint32 {
	s.widths = s.widths[:0]
	var last []uint32 // the last window, which a run of one character repeats
	var nodes []node  // and its result
	for done := 0; done < len(symbols); {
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
