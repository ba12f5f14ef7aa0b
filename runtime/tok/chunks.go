package tok

import (
	"errors"
	"strconv"
)

// Chunks returns advancing windows that cover all of text, cut as by Truncate. Each
// one's own Count is within size, and it repeats about overlap tokens of the one before,
// or fewer where the next character needs the room. Empty text has no chunks.
//
// The template's tokens count against size, and not towards overlap. It is an error if
// they and the overlap leave no room, or if a single character does not fit.
func (t *Tokenizer) Chunks(text string, size, overlap int) ([]Span, error) {
	return t.windows(text, size, overlap, nil)
}

// windows makes chunks or, with a breaker, passages.
func (t *Tokenizer) windows(text string, size, overlap int, b *breaker) ([]Span, error) {
	fixed := t.templateSize()
	if err := checkChunking(size, overlap, fixed); err != nil {
		return nil, err
	}
	var chunks []Span
	for last := (Span{}); last.End < len(text); {
		next, ok := t.nextChunk(text, last, size-fixed, overlap, b != nil)
		if !ok {
			m := meter{t: t, text: text}
			char := text[last.End:m.nextCut(last.End)]
			return nil, chunkSizeError(size, "is too small for the character at byte "+
				strconv.Itoa(last.End)+", which needs "+strconv.Itoa(t.Count(char))+" tokens")
		}
		if b != nil && next.End < len(text) {
			next.End = b.end(next, last.End, size)
		}
		chunks = append(chunks, next)
		last = next
	}
	return chunks, nil
}

// nextChunk finds a window that starts in last, or at its end, and reaches beyond it.
func (t *Tokenizer) nextChunk(text string, last Span, budget, overlap int, atWord bool) (Span, bool) {
	for ; ; overlap /= 2 {
		back := meter{t: t, text: text[last.Start:last.End], budget: overlap, backward: true}
		start := last.End - back.longest()
		if atWord {
			start = t.wordStart(text, start, last.End)
		}
		if start > last.Start || last.End == 0 {
			rest := meter{t: t, text: text[start:], budget: budget}
			end := start + rest.longest()
			// Leave no scrap that would have fitted. Asking for every chunk would take
			// quadratic time on text without boundaries.
			nearEnd := start == 0 || len(text)-end <= end-start+wordReach
			if end < len(text) && nearEnd && rest.allFits() {
				end = len(text)
			}
			if end > last.End {
				return Span{Start: start, End: end}, true
			}
		}
		if start == last.End {
			return Span{}, false
		}
	}
}

func checkChunking(size, overlap, fixed int) error {
	switch {
	case size <= 0:
		return chunkSizeError(size, "is not positive")
	case size <= fixed:
		return chunkSizeError(size, "leaves no room beside the template's "+strconv.Itoa(fixed)+" tokens")
	case overlap < 0:
		return errors.New("tok: chunk overlap " + strconv.Itoa(overlap) + " is negative")
	case overlap >= size-fixed:
		return errors.New("tok: chunk overlap " + strconv.Itoa(overlap) + " must be less than the " +
			strconv.Itoa(size-fixed) + " tokens of text in a chunk, or chunks could not advance")
	}
	return nil
}

func chunkSizeError(size int, why string) error {
	return errors.New("tok: chunk size " + strconv.Itoa(size) + " " + why)
}
