package engine

import "github.com/tokgen/tokgen/internal/format"

// AppendEach appends the ids of each text between before and after, and to ends the length
// of dst after each. Short texts share a queue, so that their waits for memory overlap.
func (m *Model) AppendEach(dst []uint32, ends []int, texts []string, mode Mode, before, after []uint32) ([]uint32, []int) {
	if m.repeats(mode) {
		for _, text := range texts {
			dst = append(m.Append(append(dst, before...), text, mode), after...)
			ends = append(ends, len(dst))
		}
		return dst, ends
	}
	m.borrow(&mode, func(w *worker) {
		w.out = idOutput{w}
		for len(texts) > 0 {
			if len(texts[0]) > blockBytes {
				dst = append(w.append(append(dst, before...), texts[0], mode.Continued), after...)
				ends = append(ends, len(dst))
				texts = texts[1:]
				continue
			}
			texts = texts[w.encodeShort(texts, mode.Continued):]
			dst, ends = w.appendTexts(dst, ends, before, after)
			w.ends = w.ends[:0]
		}
	})
	return dst, ends
}

// encodeShort sets w.ids and w.ends for the short texts that fill a block, and returns their number.
func (w *worker) encodeShort(texts []string, continued bool) int {
	w.ids = w.ids[:0]
	n := 0
	for size := 0; n < len(texts) && size < blockBytes && len(texts[n]) <= blockBytes; n++ {
		if texts[n] != "" {
			w.walkSome(texts[n], continued)
		}
		w.queue.addToken(format.NoID)
		size += len(texts[n]) + len(filler)
	}
	w.flush()
	return n
}

// appendTexts appends what encodeShort found.
func (w *worker) appendTexts(dst []uint32, ends []int, before, after []uint32) ([]uint32, []int) {
	if len(before)+len(after) == 0 {
		for _, end := range w.ends {
			ends = append(ends, len(dst)+end)
		}
		return append(dst, w.ids...), ends
	}
	start := 0
	for _, end := range w.ends {
		dst = append(append(append(dst, before...), w.ids[start:end]...), after...)
		ends = append(ends, len(dst))
		start = end
	}
	return dst, ends
}
