package pretok

import "github.com/tokgen/tokgen/internal/engine/stage"

// A rewriter builds a new text in a step's buffer, piece by piece and without gaps. The
// offsets that its methods take are those of the old text.
type rewriter struct {
	p   *stage.Pieces
	buf *stage.Buffer
}

func rewrite(p *stage.Pieces, buf *stage.Buffer) rewriter {
	buf.Bytes, buf.Align = buf.Bytes[:0], buf.Align[:0]
	buf.Ends = append(buf.Ends[:0], 0)
	return rewriter{p, buf}
}

func (w rewriter) keep(start, end uint32) {
	w.buf.Bytes = append(w.buf.Bytes, w.p.S[start:end]...)
	if w.p.Align != nil {
		w.buf.Align = append(w.buf.Align, w.p.Spans(int(start), int(end))...)
	}
}

// insert adds s, which takes the place in the original text of the byte at source.
func (w rewriter) insert(s string, source uint32) {
	w.buf.Bytes = append(w.buf.Bytes, s...)
	w.alignTo(source)
}

// alignTo gives the bytes that have no span yet that of the byte at source.
func (w rewriter) alignTo(source uint32) {
	for int(source) < len(w.p.Align) && len(w.buf.Align) < len(w.buf.Bytes) {
		w.buf.Align = append(w.buf.Align, w.p.Align[source])
	}
}

func (w rewriter) endPiece() { w.buf.Ends = append(w.buf.Ends, uint32(len(w.buf.Bytes))) }

// finish replaces the text and its pieces. It leaves buf.Starts free for the caller.
func (w rewriter) finish() {
	cuts := w.buf.Ends
	w.p.Text = w.buf.Text(w.p.Align != nil)
	w.p.Starts, w.p.Ends = cuts[:len(cuts)-1], cuts[1:]
	w.p.Tiled = true
}
