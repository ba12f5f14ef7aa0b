package pretok

import (
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
)

// FixedLength cuts each piece after every Length characters.
type FixedLength struct{ Length int }

// Split implements stage.PreTokenizer.
func (f *FixedLength) Split(p *stage.Pieces, buf *stage.Buffer, _ bool) {
	starts, ends := buf.Starts[:0], buf.Ends[:0]
	for i, base := range p.Starts {
		starts = append(starts, base)
		count := 0
		for at := range p.S[base:p.Ends[i]] {
			if count == f.Length {
				starts, ends = append(starts, base+uint32(at)), append(ends, base+uint32(at))
				count = 0
			}
			count++
		}
		ends = append(ends, p.Ends[i])
	}
	setPieces(p, buf, starts, ends)
}

// UnicodeScripts cuts where the script changes. Characters without a script stay with
// the piece before them and, as in the reference, are dropped if there is none.
type UnicodeScripts struct {
	Scripts chars.Table // zero for none
}

// Split implements stage.PreTokenizer.
func (u *UnicodeScripts) Split(p *stage.Pieces, buf *stage.Buffer, _ bool) {
	starts, ends := buf.Starts[:0], buf.Ends[:0]
	for i, base := range p.Starts {
		var last uint32
		for at, r := range p.S[base:p.Ends[i]] {
			script := u.Scripts.Get(r)
			if script == 0 || script == last {
				continue
			}
			if last != 0 {
				ends = append(ends, base+uint32(at))
			}
			starts = append(starts, base+uint32(at))
			last = script
		}
		if last != 0 {
			ends = append(ends, p.Ends[i])
		}
	}
	setPieces(p, buf, starts, ends)
	p.Tiled = false
}

// ByteAlphabet respells each byte as its character of the byte-level alphabet.
type ByteAlphabet struct{}

// Split implements stage.PreTokenizer.
func (*ByteAlphabet) Split(p *stage.Pieces, buf *stage.Buffer, _ bool) {
	w := rewrite(p, buf)
	for i, start := range p.Starts {
		for at := start; at < p.Ends[i]; at++ {
			buf.Bytes = utf8.AppendRune(buf.Bytes, format.ByteChar(p.S[at]))
			w.alignTo(at)
		}
		w.endPiece()
	}
	w.finish()
}

// PrefixSpace puts a space before each piece that does not start with one.
type PrefixSpace struct{}

// Split implements stage.PreTokenizer.
func (*PrefixSpace) Split(p *stage.Pieces, buf *stage.Buffer, _ bool) {
	if len(p.Starts) == 1 && p.S[p.Starts[0]] == ' ' {
		return
	}
	w := rewrite(p, buf)
	for i, start := range p.Starts {
		if p.S[start] != ' ' {
			w.insert(" ", start)
		}
		w.keep(start, p.Ends[i])
		w.endPiece()
	}
	w.finish()
}
