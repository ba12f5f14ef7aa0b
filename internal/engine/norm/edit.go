package norm

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

func appendText(buf *stage.Buffer, t stage.Text) {
	buf.Bytes = append(buf.Bytes, t.S...)
	if t.Align != nil {
		buf.Align = append(buf.Align, t.Align...)
	}
}

// Prepend puts a text before every segment that is not empty.
type Prepend struct{ Text string }

// Normalize implements stage.Normalizer.
func (p *Prepend) Normalize(in stage.Text, buf *stage.Buffer, continued bool) stage.Text {
	if continued || in.S == "" {
		return in
	}
	buf.Bytes = append(append(buf.Bytes[:0], p.Text...), in.S...)
	if in.Align == nil {
		return buf.Text(false)
	}
	if p.Text == "" { // the reference then takes the first character for an insertion
		_, size := utf8.DecodeRuneInString(in.S)
		buf.Align = append(appendCopies(buf.Align[:0], origin(in), size), in.Spans(size, len(in.S))...)
	} else {
		buf.Align = append(appendSpanOf(buf.Align[:0], in.Align, 0, len(p.Text)), in.Align...)
	}
	return buf.Text(true)
}

// TrimSpace is the Strip normalizer.
type TrimSpace struct{ Left, Right bool }

// Normalize implements stage.Normalizer.
func (t *TrimSpace) Normalize(in stage.Text, _ *stage.Buffer, continued bool) stage.Text {
	start, end := 0, len(in.S)
	for t.Left && !continued && start < end {
		r, size := utf8.DecodeRuneInString(in.S[start:])
		if !normfmt.IsSpace(r) {
			break
		}
		start += size
	}
	for t.Right && start < end {
		r, size := utf8.DecodeLastRuneInString(in.S[:end])
		if !normfmt.IsSpace(r) {
			break
		}
		end -= size
	}
	return in.Slice(start, end)
}

// ReplaceMatches is the Replace normalizer. Content aligns with the character before the
// end of the match.
type ReplaceMatches struct {
	Pattern stage.Matcher
	Content string
}

// Normalize implements stage.Normalizer.
func (r *ReplaceMatches) Normalize(in stage.Text, buf *stage.Buffer, _ bool) stage.Text {
	if in.S == "" {
		return in
	}
	buf.Starts = r.Pattern.AppendMatches(buf.Starts[:0], in.S, buf)
	if len(buf.Starts) == 0 {
		return in
	}
	buf.Bytes, buf.Align = buf.Bytes[:0], buf.Align[:0]
	done := 0
	for m := buf.Starts; len(m) >= 2; m = m[2:] {
		appendText(buf, in.Slice(done, int(m[0])))
		buf.Bytes = append(buf.Bytes, r.Content...)
		done = int(m[1])
		switch {
		case in.Align == nil:
		case done == 0:
			buf.Align = appendCopies(buf.Align, origin(in), len(r.Content))
		default:
			buf.Align = appendSpanOf(buf.Align, in.Align, done-1, len(r.Content))
		}
	}
	appendText(buf, in.Slice(done, len(in.S)))
	return buf.Text(in.Align != nil)
}

// SpaceRuns is ReplaceMatches for the pattern " {2,}", which most SentencePiece models have.
type SpaceRuns struct{ Content string }

// Normalize implements stage.Normalizer.
func (r *SpaceRuns) Normalize(in stage.Text, buf *stage.Buffer, _ bool) stage.Text {
	const word = 8
	s := in.S
	if len(s) > longText && !strings.Contains(s, "  ") {
		return in
	}
	out := buf.Bytes[:0]
	buf.Align = buf.Align[:0]
	var packed [word]byte
	copy(packed[:], r.Content)
	i := 0
	for {
		out = slices.Grow(out, len(s)-i+word)
		n := copySingles(out[len(out):cap(out)], s[i:])
		if n == len(s) {
			buf.Bytes = out
			return in
		}
		if in.Align != nil {
			buf.Align = append(buf.Align, in.Spans(i, i+n)...)
		}
		out = out[:len(out)+n]
		i += n
		if i == len(s) {
			buf.Bytes = out
			return buf.Text(in.Align != nil)
		}
		i = skipSpaces(s, i)
		if len(r.Content) <= word {
			*(*[word]byte)(out[len(out):cap(out)]) = packed
			out = out[:len(out)+len(r.Content)]
		} else {
			out = append(out, r.Content...)
		}
		if i <= len(in.Align) {
			buf.Align = appendCopies(buf.Align, in.Align[i-1], len(r.Content))
		}
	}
}

// skipSpaces returns the end of the run of spaces at s[i].
func skipSpaces(s string, i int) int {
	for ; i+8 <= len(s); i += 8 {
		if others := format.Load64(s[i:i+8]) ^ 0x2020202020202020; others != 0 {
			return i + bits.TrailingZeros64(others)/8
		}
	}
	for i < len(s) && s[i] == ' ' {
		i++
	}
	return i
}

// SpellBytes is the ByteLevel normalizer. It spells bad bytes like any other.
type SpellBytes struct{}

// Normalize implements stage.Normalizer.
func (*SpellBytes) Normalize(in stage.Text, buf *stage.Buffer, _ bool) stage.Text {
	if in.S == "" {
		return in
	}
	out, align := buf.Bytes[:0], buf.Align[:0]
	for i := range len(in.S) {
		n := len(out)
		out = utf8.AppendRune(out, format.ByteChar(in.S[i]))
		if i < len(in.Align) {
			align = appendCopies(align, in.Align[i], len(out)-n)
		}
	}
	buf.Bytes, buf.Align = out, align
	return buf.Text(in.Align != nil)
}
