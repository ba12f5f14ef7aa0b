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
			dst = w.append(dst, text, mode.Continued)
			w.source = ""
			laid = !w.rewritten
		})
		ids := dst[first:]
		longer := slices.Grow(mask, len(ids))[:len(mask)+len(ids)]
		if laid && m.maskEndToEnd(longer[len(mask):], ids, text, ranges) {
			return dst, longer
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
	o.idOutput.token(text, align, offset, match)
}

func isPartOf(part, whole string) bool {
	// The pointers are only compared.
	return uintptr(unsafe.Pointer(unsafe.StringData(part)))-uintptr(unsafe.Pointer(unsafe.StringData(whole))) < uintptr(len(whole))
}

// maskEndToEnd fills mask without spans. It declines if the tokens do not add up to the text.
func (m *Model) maskEndToEnd(mask []bool, ids []uint32, text string, ranges []int) bool {
	clear(mask)
	ruler := ruler{m: m, ids: ids, text: text}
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
		for i := first; i < ruler.laid; i++ {
			mask[i] = true
		}
	}
	ruler.reach(len(text))
	return ruler.at == len(text) && ruler.laid == len(ids)
}

// A ruler lays tokens along a text.
type ruler struct {
	m          *Model
	ids        []uint32
	text       string
	laid       int // how many of ids
	before, at int // where the last of those starts and ends
}

// reach lays tokens until they reach an offset, or one is not the text that it would cover.
func (r *ruler) reach(offset int) {
	laid, before, at := r.laid, r.before, r.at
	if r.m.Lossless {
		offsets := r.m.Vocabulary.Text.Offsets
		for ; at < offset && laid < len(r.ids); laid++ {
			bounds := binary.LittleEndian.Uint64(offsets[4*r.ids[laid]:])
			before = at
			at += int(uint32(bounds>>32) - uint32(bounds))
		}
		r.laid, r.before, r.at = laid, before, at
		return
	}
	letters := r.m.Algorithm.Letters()
	for ; at < min(offset, len(r.text)) && laid < len(r.ids); laid++ {
		id := r.ids[laid]
		token := r.m.Vocabulary.Text.At(id)
		if letters.Fallback != nil && binary.LittleEndian.Uint32(letters.Fallback[4*int(r.text[at]):]) == id {
			token = r.text[at : at+1]
		}
		if id == letters.Unknown || token == "" || !strings.HasPrefix(r.text[at:], token) {
			break
		}
		before = at
		at += len(token)
	}
	r.laid, r.before, r.at = laid, before, at
}
