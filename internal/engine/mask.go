package engine

import (
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// AppendMasked is Append, and appends to mask for each id whether its span overlaps one of the
// ranges. Those are starts and ends in turn, in the order of their starts. If trimmed is set,
// the spans are as the post-processor leaves them.
func (m *Model) AppendMasked(dst []uint32, mask []bool, text string, mode Mode, ranges []int, trimmed bool) ([]uint32, []bool) {
	trims := trimmed && m.Post.Trims()
	if !trims && !m.repeats(mode) && !m.Vocabulary.Aliased && !m.plainSpans {
		first, laid := len(dst), false
		m.borrow(&mode, func(w *worker) {
			w.out = layOutput{idOutput{w}}
			w.source = text
			w.rewritten = false
			w.anchors = w.anchors[:0]
			dst = w.append(dst, text, mode.Continued)
			w.source = ""
			if !w.rewritten {
				mask, laid = m.maskEndToEnd(mask, dst[first:], text, w.anchors, ranges)
			}
		})
		if laid {
			return dst, mask
		}
		dst = dst[:first]
	}
	m.borrow(&mode, func(w *worker) {
		w.oversized = len(text) > keptBytes
		w.found.Reset()
		w.encoding = w.found
		w.appendSpans(text, mode.Continued)
		w.found, w.encoding = w.encoding, post.Encoding{}
		e := &w.found
		if m.repeats(mode) {
			m.Post.RepeatLast(e, len(e.IDs), mode.Template)
		}
		if trims {
			m.Post.Trim(text, post.Slot{}, e.Spans, e.Blanks)
		}
		dst = append(dst, e.IDs...)
		mask = appendOverlaps(mask, e.Spans, ranges)
	})
	return dst, mask
}

func appendOverlaps(mask []bool, spans []stage.Span, ranges []int) []bool {
	mask = slices.Grow(mask, len(spans))
	for _, span := range spans {
		for len(ranges) > 0 && span.Start >= ranges[1] {
			ranges = ranges[2:]
		}
		mask = append(mask, len(ranges) > 0 && span.End > ranges[0])
	}
	return mask
}

// layOutput is idOutput for a text whose tokens are to be laid end to end along it. It gives up
// once a step has rewritten any of the text.
type layOutput struct{ idOutput }

func (o layOutput) text(text string, align []stage.Span, offset int) {
	if o.rewritten = o.rewritten || !isPartOf(text, o.source); o.rewritten {
		return
	}
	o.queue.own()
	p := o.preTokenize(text, align, offset == 0)
	o.rewritten = !same(p.S, text)
	if !o.rewritten && len(p.Starts) > 0 {
		o.queue.addPieces(p)
	}
}

func (o layOutput) token(text string, align []stage.Span, offset int, match added.Match) {
	o.rewritten = o.rewritten || !isPartOf(text, o.source) || len(o.m.Vocabulary.Text.At(match.ID)) != match.End-match.Start
	// No other id of the text can be taken for this one.
	isUnique := o.m.isBarred(match.ID) && (o.bars || !o.m.SpellsControls)
	if isUnique && !o.rewritten {
		at := offsetIn(text, o.source)
		o.anchors = append(o.anchors, anchor{int(at) + match.Start, int(at) + match.End, match.ID})
	}
	o.idOutput.token(text, align, offset, match)
}

// An anchor is a control token and its place in the text. Most ranges start and end near one, so the
// tokens between those need not be laid.
type anchor struct {
	start, end int
	id         uint32
}

func isPartOf(part, whole string) bool { return offsetIn(part, whole) < uintptr(len(whole)) }

func offsetIn(part, whole string) uintptr {
	// The pointers are only compared.
	return uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.StringData(whole)))
}

// maskEndToEnd appends the mask of ids without spans. It declines if the tokens do not add up to the text.
func (m *Model) maskEndToEnd(dst []bool, ids []uint32, text string, anchors []anchor, ranges []int) ([]bool, bool) {
	longer := append(dst, make([]bool, len(ids))...) //nolint:gocritic // dst is returned if this declines
	mask := longer[len(dst):]
	ruler := ruler{m: m, ids: ids, text: text, anchors: anchors, letters: m.Algorithm.Letters()}
	ruler.byLength = m.Lossless && len(anchors) == 0
	for ; len(ranges) > 0; ranges = ranges[2:] {
		start, end := ranges[0], ranges[1]
		if end <= ruler.at && ruler.before < end {
			// It ends in or with the token that was laid last.
			mask[ruler.laid-1] = mask[ruler.laid-1] || start < ruler.at
		}
		if end <= ruler.at {
			continue
		}
		ruler.reach(start)
		first := ruler.laid
		if ruler.at > start {
			first--
		}
		ruler.reach(end)
		setAll(mask[first:ruler.laid])
	}
	ruler.reach(len(text))
	if ruler.stuck || ruler.at != len(text) || ruler.laid != len(ids) {
		return dst, false
	}
	return longer, true
}

func setAll(mask []bool) {
	if len(mask) > 0 {
		mask[0] = true
	}
	for done := 1; done < len(mask); done *= 2 {
		copy(mask[done:], mask[:done])
	}
}

// A ruler lays tokens along a text.
type ruler struct {
	m          *Model
	ids        []uint32
	text       string
	letters    stage.Letters
	anchors    []anchor // that are still ahead
	byLength   bool     // the sum of all lengths is check enough
	stuck      bool     // a token was not the text that it would cover
	laid       int      // how many of ids
	before, at int      // where the last of those starts and ends
}

// leap goes to the last anchor that starts at an offset or before it.
func (r *ruler) leap(offset int) {
	for ; len(r.anchors) > 0 && r.anchors[0].start <= offset; r.anchors = r.anchors[1:] {
		a := r.anchors[0]
		between := slices.Index(r.ids[r.laid:], a.id)
		if between < 0 || a.start < r.at {
			r.stuck = true
			return
		}
		r.laid += between
		if a.start > r.at {
			r.before, r.at = a.start-1, a.start
		}
		if a.start == offset {
			return
		}
		r.laid++
		r.before, r.at = a.start, a.end
	}
}

// reach lays tokens until they reach an offset, or one is not the text that it would cover.
func (r *ruler) reach(offset int) {
	r.leap(offset)
	laid, before, at := r.laid, r.before, r.at
	if r.byLength {
		offsets := r.m.Vocabulary.Text.Offsets
		for ; at < offset && laid < len(r.ids); laid++ {
			bounds := binary.LittleEndian.Uint64(offsets[4*r.ids[laid]:])
			before = at
			at += int(uint32(bounds>>32) - uint32(bounds))
		}
		r.laid, r.before, r.at = laid, before, at
		return
	}
	letters := &r.letters
	for ; at < min(offset, len(r.text)) && laid < len(r.ids); laid++ {
		id := r.ids[laid]
		token := r.m.Vocabulary.Text.At(id)
		if letters.Fallback != nil && binary.LittleEndian.Uint32(letters.Fallback[4*int(r.text[at]):]) == id {
			token = r.text[at : at+1]
		}
		if id == letters.Unknown || token == "" || !strings.HasPrefix(r.text[at:], token) {
			r.stuck = true
			break
		}
		before = at
		at += len(token)
	}
	r.laid, r.before, r.at = laid, before, at
}
