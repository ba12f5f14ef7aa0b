package norm

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/runtime/internal/stage"
	"github.com/tokgen/tokgen/runtime/layout"
	"github.com/tokgen/tokgen/runtime/layout/normfmt"
)

// CharMap replaces each character with a text, which aligns with that character. One
// CharMap does the work of several consecutive normalizers.
type CharMap struct {
	Sieve   Sieve
	Chars   CharTrie
	Pool    layout.Table
	DropBad bool // bad bytes are deleted rather than kept
	// Unfused takes over a text that has a Contextual character.
	Unfused stage.Normalizer
}

// Normalize implements stage.Normalizer.
func (m *CharMap) Normalize(in stage.Text, buf *stage.Buffer, continued bool) stage.Text {
	var n int
	if buf.Bytes, n = m.rewrite(buf.Bytes[:0], in.S); n < len(in.S) {
		return m.Unfused.Normalize(in, buf, continued)
	}
	if in.Align != nil {
		buf.Align = m.align(buf.Align[:0], in)
		return buf.Text(true)
	}
	if string(buf.Bytes) == in.S {
		return in
	}
	return buf.Text(false)
}

// rewrite appends what s becomes, up to its first Contextual character, and returns how
// much of s that is.
func (m *CharMap) rewrite(out []byte, s string) ([]byte, int) {
	sieve := m.Sieve.open()
	i := 0
	for i < len(s) {
		out = slices.Grow(out, len(s)-i)
		n := translate(out[len(out):cap(out)], s[i:], sieve)
		out, i = out[:len(out)+n], i+n
		until := min(i+stretch(n), len(s))
		for i < until && s[i] < normfmt.Stop && sieve[s[i]] < normfmt.Stop {
			out = append(out, sieve[s[i]])
			i++
		}
		if i < until {
			if out, i = m.rewriteEach(out, s, i, until); i < until {
				break
			}
		}
	}
	return out, i
}

// rewriteEach is rewrite without the sieve, for the characters that start from i to
// before until. It returns where it ended.
func (m *CharMap) rewriteEach(out []byte, s string, i, until int) ([]byte, int) {
	sieve, chars := m.Sieve.open(), m.Chars.open()
	for i < until {
		if c := s[i]; c < normfmt.Stop && sieve[c] < normfmt.Stop {
			out = append(out, sieve[c])
			i++
			continue
		}
		entry, size := chars.at(s, i)
		switch {
		case entry == normfmt.Keep && size == 2:
			out = append(out, s[i], s[i+1])
		case entry == normfmt.Keep && size == 3:
			out = append(out, s[i], s[i+1], s[i+2])
		case entry == normfmt.Padded && size == 3:
			out = append(out, ' ', s[i], s[i+1], s[i+2], ' ')
		case entry&normfmt.Contextual != 0:
			return out, i
		default:
			out = m.appendChar(out, entry, s[i:i+size])
		}
		i += size
	}
	return out, i
}

// AppendChar appends what r becomes on its own, and reports whether it does so anywhere.
func (m *CharMap) AppendChar(out []byte, r rune) ([]byte, bool) {
	entry := m.Chars.Get(r)
	return m.appendChar(out, entry, string(r)), entry&normfmt.Contextual == 0
}

func (m *CharMap) appendChar(out []byte, entry uint32, char string) []byte {
	switch kind := entry & normfmt.KindMask; kind {
	case normfmt.Keep:
		if m.drops(char) {
			return out
		}
		return append(out, char...)
	case normfmt.Pooled:
		text := m.Pool.String()[entry>>8:]
		return append(out, text[1:1+int(text[0])]...)
	case normfmt.Padded:
		return append(append(append(out, ' '), char...), ' ')
	case normfmt.Jamo:
		r, _ := utf8.DecodeRuneInString(char)
		l, v, t := normfmt.SplitSyllable(r)
		out = appendJamo(appendJamo(out, l), v)
		if t != 0 {
			out = appendJamo(out, t)
		}
		return out
	default:
		return binary.LittleEndian.AppendUint32(out, entry>>8)[:len(out)+int(kind-normfmt.Inline)]
	}
}

func (m *CharMap) drops(char string) bool {
	return m.DropBad && len(char) == 1 && char[0] >= utf8.RuneSelf
}

// sizeOf returns how many bytes appendChar appends.
func (m *CharMap) sizeOf(entry uint32, char string) int {
	var scratch [16]byte
	if entry&normfmt.KindMask == normfmt.Pooled {
		return int(m.Pool.String()[entry>>8])
	}
	return len(m.appendChar(scratch[:0], entry, char))
}

func (m *CharMap) align(out []stage.Span, in stage.Text) []stage.Span {
	sieve, chars := m.Sieve.open(), m.Chars.open()
	done := 0
	for i := 0; i < len(in.S); {
		if c := in.S[i]; c < normfmt.Stop && sieve[c] < normfmt.Stop {
			i++
			continue
		}
		entry, size := chars.at(in.S, i)
		if entry != normfmt.Keep || size == 1 {
			out = append(out, in.Align[done:i]...)
			out = appendCopies(out, in.Align[i], m.sizeOf(entry, in.S[i:i+size]))
			done = i + size
		}
		i += size
	}
	return append(out, in.Align[done:]...)
}

func appendJamo(out []byte, r rune) []byte {
	return append(out, 0xE1, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
}
