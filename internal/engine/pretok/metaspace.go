package pretok

import (
	"strings"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

// Metaspace marks the starts of words with one character.
//
// The reference turns spaces into its marker. When the vocabulary is respelled instead,
// Marker is the space and From is the file's marker, which few texts hold.
type Metaspace struct {
	From, Marker  string // each one character; From is empty if they would be the same
	Always, First bool   // which pieces are made to start with Marker
	Cut           bool   // every Marker starts a piece
}

// Split implements stage.PreTokenizer.
func (m *Metaspace) Split(p *stage.Pieces, buf *stage.Buffer, first bool) {
	if len(p.Starts) != 1 || !p.Tiled || m.lacksMarker(p, 0, first) || m.indexFrom(p.S) >= 0 {
		m.mark(p, buf, first)
	}
	if m.Cut && len(p.Starts) > 0 {
		m.cut(p, buf)
	}
}

func (m *Metaspace) indexFrom(s string) int {
	if m.From == "" {
		return -1
	}
	return strings.Index(s, m.From)
}

// lacksMarker reports whether a marker is to be put before piece i.
func (m *Metaspace) lacksMarker(p *stage.Pieces, i int, first bool) bool {
	start := p.Starts[i]
	first = first && start == 0
	if p.Align != nil {
		first = p.At(int(start)).Start == 0
	}
	if wanted := m.Always || m.First && first; !wanted {
		return false
	}
	piece := p.S[start:p.Ends[i]]
	return !strings.HasPrefix(piece, m.Marker) && (m.From == "" || !strings.HasPrefix(piece, m.From))
}

func (m *Metaspace) mark(p *stage.Pieces, buf *stage.Buffer, first bool) {
	w := rewrite(p, buf)
	for i, at := range p.Starts {
		if m.lacksMarker(p, i, first) {
			w.insert(m.Marker, at)
		}
		end := p.Ends[i]
		for n := m.indexFrom(p.S[at:end]); n >= 0; n = m.indexFrom(p.S[at:end]) {
			w.keep(at, at+uint32(n))
			at += uint32(n + len(m.From))
			w.insert(m.Marker, at-1)
		}
		w.keep(at, end)
		w.endPiece()
	}
	w.finish()
}

// cut starts a piece at every marker. The pieces are tiled.
func (m *Metaspace) cut(p *stage.Pieces, buf *stage.Buffer) {
	cuts := startCuts(buf)
	for i, start := range p.Starts {
		// A marker that opens a piece has its cut already.
		from, end := start+1, p.Ends[i]
		if m.Marker == " " {
			cuts = appendSpaces(cuts, p.S[from:end], from)
		} else {
			cuts = appendIndexes(cuts, p.S[from:end], m.Marker, from)
		}
		cuts = append(cuts, end)
	}
	setCuts(p, buf, cuts)
}

// appendIndexes appends base plus the offset of each char in text.
func appendIndexes(dst []uint32, text, char string, base uint32) []uint32 {
	for {
		n := strings.Index(text, char)
		if n < 0 {
			return dst
		}
		dst = append(dst, base+uint32(n))
		text, base = text[n+len(char):], base+uint32(n+len(char))
	}
}
