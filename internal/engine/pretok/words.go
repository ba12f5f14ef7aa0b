package pretok

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// MarkedWords is WhitespaceSplit followed by a Metaspace that puts a space before every
// piece. Where spaces are the only white space, each word already has its marker before
// it, so the text only has to be cut.
type MarkedWords struct {
	Metaspace Metaspace
}

// Split implements stage.PreTokenizer.
func (m *MarkedWords) Split(p *stage.Pieces, buf *stage.Buffer, first bool) {
	// A marker's span is that of the word's first character, not that of the space.
	if p.Align != nil || len(p.Starts) != 1 || !p.Tiled || hasOtherSpace(p.S) || m.Metaspace.indexFrom(p.S) >= 0 {
		splitWords(p, stage.Scratch[stage.Buffer](buf))
		m.Metaspace.Split(p, buf, first)
		return
	}
	// The text is copied even if it starts with a space: handing the same string back would
	// promise that its alignment is unchanged.
	buf.Bytes = append(append(buf.Bytes[:0], ' '), strings.TrimPrefix(p.S, " ")...)
	p.Text = buf.Text(false)
	cutWords(p, buf, append(appendSpaces(buf.Starts[:0], p.S, 0), uint32(len(p.S))))
}

// cutWords makes p's pieces the stretches between cuts, except those that are a lone
// space. It reuses the memory of cuts.
func cutWords(p *stage.Pieces, buf *stage.Buffer, cuts []uint32) {
	ends := slices.Grow(buf.Ends[:0], len(cuts))[:len(cuts)]
	n := 0
	start := cuts[0]
	for _, end := range cuts[1:] {
		cuts[n], ends[n] = start, end
		if end-start > 1 {
			n++
		}
		start = end
	}
	setPieces(p, buf, cuts[:n], ends[:n])
	p.Tiled = n == len(cuts)-1
}

func splitWords(p *stage.Pieces, buf *stage.Buffer) {
	starts, ends := buf.Starts[:0], buf.Ends[:0]
	for i, base := range p.Starts {
		inWord := false
		for at, r := range p.S[base:p.Ends[i]] {
			switch space := normfmt.IsSpace(r); {
			case space && inWord:
				ends = append(ends, base+uint32(at))
				inWord = false
			case !space && !inWord:
				starts = append(starts, base+uint32(at))
				inWord = true
			}
		}
		if inWord {
			ends = append(ends, p.Ends[i])
		}
	}
	setPieces(p, buf, starts, ends)
	p.Tiled = false
}

// hasOtherSpace reports whether text holds white space besides U+0020.
func hasOtherSpace(text string) bool {
	for {
		i := indexSpaceLead(text)
		if i < 0 {
			return false
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if normfmt.IsSpace(r) {
			return true
		}
		text = text[i+size:]
	}
}

// ReplacesSpaces tells the engine that a space in the result is not the one that the text had there.
func (*MarkedWords) ReplacesSpaces() {}
