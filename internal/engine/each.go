package engine

import "github.com/tokgen/tokgen/internal/format"

// AppendEach appends the ids of each text between before and after, and to ends the length
// of dst after each. The misses of all texts wait for each other.
func (m *Model) AppendEach(dst []uint32, ends []int, texts []string, mode Mode, before, after []uint32) ([]uint32, []int) {
	if m.repeats(mode) {
		for _, text := range texts {
			dst = append(m.Append(append(dst, before...), text, mode), after...)
			ends = append(ends, len(dst))
		}
		return dst, ends
	}
	if len(texts) == 0 {
		return dst, ends
	}
	m.borrow(&mode, func(w *worker) {
		own := w.ids
		w.out = idOutput{w}
		dst = append(dst, before...)
		w.ids, w.ends = dst, ends
		w.before, w.after = before, after
		w.encodeEach(texts, mode.Continued)
		dst, ends = w.ids, w.ends
		w.ids, w.ends = own, nil
		w.before, w.after = nil, nil
	})
	dst = append(dst, after...)
	return dst, append(ends, len(dst))
}

// encodeEach puts a token between each two texts, whose ids are those after one and before the next.
func (w *worker) encodeEach(texts []string, continued bool) {
	for i, text := range texts {
		if i > 0 {
			w.queue.addToken(format.NoID)
		}
		long := len(text) > shortBytes
		if long {
			w.flush() // an empty queue borrows a block's offsets, where any other copies them
		}
		for continued := continued; text != ""; continued = true {
			text = text[w.walkSome(text, continued):]
			if long {
				w.flush()
			}
		}
		if w.queue.size() >= blockBytes {
			w.flush()
		}
	}
	w.settle()
}
