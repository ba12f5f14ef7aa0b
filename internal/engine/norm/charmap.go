package norm

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// CharMap replaces each character with a text, which aligns with that character. One
// CharMap does the work of several consecutive normalizers.
type CharMap struct {
	Sieve   Sieve
	Chars   chars.Table
	Pool    format.Table
	Narrow  format.Table // see normfmt.NarrowEntries
	DropBad bool         // bad bytes are deleted rather than kept
	// Unfused takes over a text that has a Contextual character.
	Unfused stage.Normalizer
}

// Normalize implements stage.Normalizer.
func (m *CharMap) Normalize(in stage.Text, buf *stage.Buffer, continued bool) stage.Text {
	if m.spares(in) {
		return in
	}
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

// spares reports whether in is so long that a copy would show in memory, and needs none.
func (m *CharMap) spares(in stage.Text) bool {
	return len(in.S) > longText && !in.AlignsAll() && m.keeps(in.S)
}

// keeps reports whether every character of s stays as it is, wherever it stands.
func (m *CharMap) keeps(s string) bool {
	sieve := (*sieveTable)(m.Sieve)
	for i := 0; i < len(s); {
		if c := s[i]; c < normfmt.Stop && sieve[c] == c {
			i++
			continue
		}
		entry, size := m.Chars.At(s, i)
		if entry != normfmt.Keep || m.drops(s[i:i+size]) {
			return false
		}
		i += size
	}
	return true
}

// rewrite appends what s becomes, up to its first Contextual character, and returns how
// much of s that is.
func (m *CharMap) rewrite(out []byte, s string) ([]byte, int) {
	sieve := (*sieveTable)(m.Sieve)
	i := 0
	ahead := 0
	for {
		out = slices.Grow(out, len(s)-i)
		n := translate(out[len(out):cap(out)], s[i:], sieve)
		out = out[:len(out)+n]
		i += n
		for ; len(s)-i <= lookahead; i++ {
			if i == len(s) {
				return out, i
			}
			if s[i]|sieve[s[i]&0x7F] >= normfmt.Stop {
				break
			}
			out = append(out, sieve[s[i]])
		}
		ahead = stretch(ahead, n)
		if m.DropBad { // its sieve passes only ASCII
			ahead = maxUnsieved
		}
		var next int
		if out, next = m.rewriteCommon(out, s, i, min(i+ahead, len(s))); next > i {
			i = next
			continue
		}
		table := &m.Chars
		entry, size := table.At(s, i)
		if entry&normfmt.Contextual != 0 {
			return out, i
		}
		out = m.appendChar(out, entry, s[i:i+size])
		i += size
	}
}

// rewriteCommon is rewrite without the sieve, for the characters from s[i] to about
// s[until]. It returns where it ended, which is earlier at a rare kind of character, near
// the end of s, and where ASCII resumes.
func (m *CharMap) rewriteCommon(out []byte, s string, i, until int) ([]byte, int) {
	const word = 8
	until = min(until, len(s)-word+1)
	if i >= until {
		return out, i
	}
	out = slices.Grow(out, normfmt.MaxInline*(until-i)+word)
	narrow := (*[4 * normfmt.NarrowEntries]byte)(m.Narrow)
	table := &m.Chars
	dst := out[:cap(out)]
	o := len(out)
	w := format.Load64(s[i : i+8])
	for {
		var text uint64
		var n, size int
		if w&0xC0C0F0 == 0x8080E0 {
			r := rune(w&0x0F<<12 | w>>2&0xFC0 | w>>16&0x3F)
			if r < 0x800 || r>>11 == 0xD800>>11 {
				break
			}
			if entry := table.Get(r); entry == normfmt.Keep {
				text, n = w, 3
			} else if entry == normfmt.Padded {
				text, n = ' '|w&0xFFFFFF<<8|' '<<32, 5
			} else {
				text, n = uint64(entry>>8), int(byte(entry)-normfmt.Inline)
				if n > normfmt.MaxInline {
					break
				}
			}
			size = 3
		} else {
			// Alphabets mix characters of one and two bytes at random, so do not branch on that.
			two := -(w >> 7 & 1)
			index := w&0x7F&^two | (utf8.RuneSelf+(w&0x1F<<6|w>>8&0x3F))&two
			entry := binary.LittleEndian.Uint32(narrow[4*index:])
			text, n = uint64(entry>>8), int(byte(entry)-normfmt.Inline)
			size = 1 + int(two&1)
			if (w&0xC0E0^0x80C0)&two != 0 || n > normfmt.MaxInline {
				break
			}
		}
		binary.LittleEndian.PutUint64(dst[o:o+word], text)
		o += n
		i += size
		if i >= until {
			break
		}
		if w = format.Load64(s[i : i+8]); w&highBits == 0 {
			break
		}
	}
	return dst[:o], i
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
	sieve := (*sieveTable)(m.Sieve)
	table := &m.Chars
	done := 0
	for i := 0; i < len(in.Align); {
		if c := in.S[i]; c < normfmt.Stop && sieve[c] < normfmt.Stop {
			i++
			continue
		}
		entry, size := table.At(in.S, i)
		if entry != normfmt.Keep || size == 1 {
			out = append(out, in.Align[done:i]...)
			out = appendCopies(out, in.Align[i], m.sizeOf(entry, in.S[i:i+size]))
			done = i + size
		}
		i += size
	}
	return append(out, in.Spans(done, len(in.S))...)
}

func appendJamo(out []byte, r rune) []byte {
	return append(out, 0xE1, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
}
