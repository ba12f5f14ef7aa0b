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
	letters := m.Algorithm.Letters()
	spells := letters.Prefix == "" && letters.Suffix == "" && !m.Vocabulary.Aliased
	if spells && !trims && !m.repeats(mode) && !m.plainSpans {
		first, laid := len(dst), false
		m.borrow(&mode, func(w *worker) {
			w.out = layOutput{idOutput{w}}
			l := &w.laying
			*l = laying{source: text, anchors: l.anchors[:0], spaces: l.spaces[:0], spaced: l.spaced[:0]}
			dst = w.append(dst, text, mode.Continued)
			if !l.rewritten {
				mask, laid = m.maskEndToEnd(mask, dst[first:], &letters, l, ranges)
			}
			l.source = ""
			w.oversized = w.oversized || len(l.spaced) > keptBytes || len(l.anchors) > keptBytes/16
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

// laying is what is known of whether a text's tokens spell it, and so can be laid end to end along
// it. That costs far less than spans.
type laying struct {
	source    string
	done      int    // how much of it has been walked
	spaces    []int  // where a step has put a space in front, which has the span of the character there
	spaced    []byte // the memory for the source with those
	rewritten bool   // a step has made any other change, but for dropping text
	anchors   []anchor
}

// An anchor is a control token and its place in the spaced text. Most ranges start and end near one,
// so the tokens between those need not be laid.
type anchor struct {
	start, end int
	id         uint32
}

// pass moves over a part of the source. It reports false for any other string, even an equal one.
func (l *laying) pass(part string) bool {
	// The pointers are only subtracted.
	at := uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.StringData(l.source)))
	if at >= uintptr(len(l.source)) {
		return false
	}
	l.done = int(at) + len(part)
	return true
}

// text returns the source with its added spaces.
func (l *laying) text() string {
	if len(l.spaces) == 0 {
		return l.source
	}
	done := 0
	for _, at := range l.spaces {
		l.spaced = append(append(l.spaced, l.source[done:at]...), ' ')
		done = at
	}
	l.spaced = append(l.spaced, l.source[done:]...)
	// Safe because the string is dropped before the worker's next call.
	return unsafe.String(unsafe.SliceData(l.spaced), len(l.spaced))
}

// place returns where an offset of the source is in that text.
func (l *laying) place(offset int) int {
	before, _ := slices.BinarySearch(l.spaces, offset)
	return offset + before
}

// layOutput is idOutput, and fills the worker's laying. It gives up on a text that is rewritten.
type layOutput struct{ idOutput }

func (o layOutput) text(text string, align []stage.Span, offset int) {
	l := &o.laying
	if l.rewritten {
		return
	}
	o.queue.own()
	switch p := o.preTokenize(text, align, offset == 0); {
	case len(p.Starts) == 0:
	case l.pass(p.S):
		o.queue.addPieces(p)
	case len(p.S) > 1 && p.S[0] == ' ' && strings.HasPrefix(l.source[l.done:], p.S[1:]) && (same(p.S, text) || o.m.keepsSpaces()):
		l.spaces = append(l.spaces, l.done)
		l.done += len(p.S) - 1
		o.queue.addPieces(p)
	default:
		l.rewritten = true
	}
}

// keepsSpaces reports whether the pre-tokenizers are sure not to drop a space and add another in
// its place. That one would have the span of the next word.
func (m *Model) keepsSpaces() bool {
	if len(m.PreTokenizers) != 1 {
		return false
	}
	_, replaces := m.PreTokenizers[0].(interface{ ReplacesSpaces() })
	return !replaces
}

func (o layOutput) token(text string, align []stage.Span, offset int, match added.Match) {
	l := &o.laying
	spelled := text[match.Start:match.End]
	l.rewritten = l.rewritten || !l.pass(spelled) || len(o.m.Vocabulary.Text.At(match.ID)) != len(spelled)
	// No other id of the text can be taken for this one.
	isUnique := o.m.isBarred(match.ID) && (o.bars || !o.m.SpellsControls)
	if isUnique && !l.rewritten {
		end := l.done + len(l.spaces)
		l.anchors = append(l.anchors, anchor{end - len(spelled), end, match.ID})
	}
	o.idOutput.token(text, align, offset, match)
}

// maskEndToEnd appends the mask of ids without spans. It declines if the tokens do not add up to the text.
func (m *Model) maskEndToEnd(dst []bool, ids []uint32, letters *stage.Letters, l *laying, ranges []int) ([]bool, bool) {
	text := l.text()
	longer := append(dst, make([]bool, len(ids))...) //nolint:gocritic // dst is returned if this declines
	mask := longer[len(dst):]
	ruler := ruler{m: m, letters: letters, ids: ids, text: text, anchors: l.anchors, byLength: len(l.anchors) == 0}
	for ; len(ranges) > 0; ranges = ranges[2:] {
		start, end := l.place(ranges[0]), l.place(ranges[1])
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
	letters    *stage.Letters
	ids        []uint32
	text       string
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
	if r.byLength {
		r.reachByLength(offset)
		return
	}
	laid, before, at := r.laid, r.before, r.at
	letters := r.letters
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

// reachByLength never takes a token for longer than it is, so if the lengths add up then each is right.
func (r *ruler) reachByLength(offset int) {
	const spelledByte = uint32(len("<0x0A>"))
	texts, unknown, lossless := &r.m.Vocabulary.Text, r.letters.Unknown, r.m.Lossless
	offsets := texts.Offsets
	laid, before, at := r.laid, r.before, r.at
	for _, id := range r.ids[laid:] {
		if at >= offset || id == unknown {
			break
		}
		bounds := binary.LittleEndian.Uint64(offsets[4*int(id):])
		size := uint32(bounds>>32) - uint32(bounds)
		if !lossless && size == spelledByte && strings.HasPrefix(texts.At(id), "<0x") {
			if r.letters.Fallback == nil {
				break
			}
			size = 1
		}
		before = at
		at += int(size)
		laid++
	}
	r.laid, r.before, r.at = laid, before, at
}
