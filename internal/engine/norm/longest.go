package norm

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/trie"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// LongestMatch is SentencePiece's character map as that library applies it.
type LongestMatch struct {
	Units format.Table // a darts-clone trie, whose values are offsets into Texts
	Texts format.Table // each ends with NUL
	Keep  format.Table // a trie of the texts that no rule touches, if there are any
}

// Normalize implements stage.Normalizer.
func (m *LongestMatch) Normalize(in stage.Text, buf *stage.Buffer, _ bool) stage.Text {
	buf.Bytes, buf.Align = buf.Bytes[:0], buf.Align[:0]
	done := 0
	flush := func(end int) {
		buf.Bytes = append(buf.Bytes, in.S[done:end]...)
		if in.Align != nil {
			buf.Align = append(buf.Align, in.Spans(done, end)...)
		}
	}
	for i := 0; i < len(in.S); {
		if kept := m.kept(in.S[i:]); kept > 0 {
			i += kept
			continue
		}
		text, size := m.Match(in.S[i:])
		if size == 0 {
			_, size = utf8.DecodeRuneInString(in.S[i:])
			i += size
			continue
		}
		flush(i)
		buf.Bytes = append(buf.Bytes, text...)
		if i < len(in.Align) {
			buf.Align = appendCopies(buf.Align, stage.Span{Start: in.Align[i].Start, End: in.At(i + size - 1).End}, len(text))
		}
		i += size
		done = i
	}
	if done == 0 {
		return in
	}
	flush(len(in.S))
	return buf.Text(in.Align != nil)
}

func (m *LongestMatch) kept(s string) (size int) {
	if keep := trie.Nodes(m.Keep); len(keep) > 0 {
		_, size = keep.Longest(keep.Root(), s)
	}
	return size
}

// Match returns the replacement for the longest key that starts s, and that key's size.
func (m *LongestMatch) Match(s string) (text string, size int) {
	var value uint32
	node := normfmt.DartsOffset(m.unit(0))
	for i := 0; i < min(len(s), normfmt.MaxDartsKey) && s[i] != 0; i++ {
		unit := m.unit(node ^ uint32(s[i]))
		if unit&normfmt.DartsLabel != uint32(s[i]) {
			break
		}
		node ^= uint32(s[i]) ^ normfmt.DartsOffset(unit)
		if unit&normfmt.DartsHasLeaf != 0 {
			value, size = m.unit(node)&normfmt.DartsValue, i+1
		}
	}
	if size == 0 || int(value) >= len(m.Texts) {
		return "", 0
	}
	text, _, _ = strings.Cut(m.Texts.String()[value:], "\x00")
	return text, size
}

// StartsKey reports whether a key that is longer than s starts with it.
func (m *LongestMatch) StartsKey(s string) bool {
	if len(s) >= normfmt.MaxDartsKey {
		return false
	}
	node := normfmt.DartsOffset(m.unit(0))
	for i := range len(s) {
		unit := m.unit(node ^ uint32(s[i]))
		if s[i] == 0 || unit&normfmt.DartsLabel != uint32(s[i]) {
			return false
		}
		node ^= uint32(s[i]) ^ normfmt.DartsOffset(unit)
	}
	for label := uint32(1); label <= 0xFF; label++ {
		if m.unit(node^label)&normfmt.DartsLabel == label {
			return true
		}
	}
	return false
}

// unit is zero outside the trie, which matches no byte.
func (m *LongestMatch) unit(i uint32) uint32 {
	if i >= uint32(len(m.Units)/4) {
		return 0
	}
	return binary.LittleEndian.Uint32(m.Units[4*i:])
}
