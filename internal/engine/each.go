package engine

import "github.com/tokgen/tokgen/internal/format"

// AppendEach appends the ids of each text between before and after, and to ends the length
// of dst after each. Short texts share a queue, so that their waits for memory overlap.
func (m *Model) AppendEach(dst []uint32, ends []int, texts []string, mode Mode, before, after []uint32) ([]uint32, []int) {
	for ; m.repeats(mode) && len(texts) > 0; texts = texts[1:] {
		dst = append(m.Append(append(dst, before...), texts[0], mode), after...)
		ends = append(ends, len(dst))
	}
	w := m.worker(mode)
	for len(texts) > 0 {
		if w.ends = w.ends[:0]; len(texts[0]) > blockBytes {
			dst = append(w.append(append(dst, before...), texts[0], mode.Continued), after...)
			ends, texts = append(ends, len(dst)), texts[1:]
			continue
		}
		w.ids = w.ids[:0]
		for size := 0; len(texts) > 0 && size < blockBytes && len(texts[0]) <= blockBytes; texts = texts[1:] {
			if texts[0] != "" {
				w.queueSome(texts[0], mode.Continued)
			}
			w.queue.addToken(format.NoID)
			size += len(texts[0]) + len(filler)
		}
		if w.flush(); w.guarded {
			w.guard()
		}
		start := 0
		for _, end := range w.ends {
			if len(before)+len(after) == 0 {
				ends = append(ends, len(dst)+end)
				continue
			}
			dst = append(append(append(dst, before...), w.ids[start:end]...), after...)
			ends, start = append(ends, len(dst)), end
		}
		dst = append(dst, w.ids[start:]...)
	}
	w.ends = w.ends[:0]
	w.release()
	return dst, ends
}
