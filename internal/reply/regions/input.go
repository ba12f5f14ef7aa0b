package regions

import (
	"bytes"
	"math/bits"
	"sort"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format/responsefmt"
	"github.com/tokgen/tokgen/internal/reply"
)

// An input is a reply as patterns read it. It is UTF-8, and grows by whole characters and whole
// control tokens. Where ordinary tokens spell a control token, spacers part its characters.
type input struct {
	text   []byte
	spaced bool // it has a spacer

	controls []string
	starts   responsefmt.Bytes // of those
	pending  []byte            // the start of a character or of a control token's spelling
	origin   reply.Origin      // of that
}

func newInput(controls []string) input {
	in := input{controls: controls}
	for _, c := range controls {
		in.starts.Add(c[0])
	}
	return in
}

func (in *input) add(text []byte, origin reply.Origin) {
	if len(text) == 0 {
		return
	}
	if origin != in.origin {
		in.flush()
		in.origin = origin
	}
	if len(in.pending) > 0 {
		in.pending = append(in.pending, text...)
		text = in.pending
	}
	in.pending = append(in.pending[:0], in.admit(text, origin == reply.Control)...)
}

// isPlain reports whether add would take text as it is, whatever follows.
func (in *input) isPlain(text []byte) bool {
	var bits byte
	for _, b := range text {
		bits |= b
		if in.starts.Has(b) {
			return false
		}
	}
	return bits < utf8.RuneSelf || utf8.Valid(text)
}

func (in *input) flush() {
	in.admit(in.pending, true)
	in.pending = in.pending[:0]
}

// admit adds text, and returns the end of it that must wait for more. A last one has none.
func (in *input) admit(text []byte, last bool) (rest []byte) {
	for len(text) > 0 {
		size := 0
		for size < len(text) && text[size] < utf8.RuneSelf && !in.starts.Has(text[size]) {
			size++
		}
		if size == 0 {
			size = in.admitSpecial(text, last)
		} else {
			in.text = reply.Append(in.text, text[:size])
		}
		if size == 0 {
			break
		}
		text = text[size:]
	}
	return text
}

// admitSpecial adds a control token's spelling or a character, and returns its length.
func (in *input) admitSpecial(text []byte, last bool) int {
	size, mayGrow := in.control(text)
	if !last && (mayGrow || !utf8.FullRune(text)) {
		return 0
	}
	if size == 0 {
		r, size := utf8.DecodeRune(text)
		in.text = utf8.AppendRune(in.text, r)
		return size
	}
	for i, b := range text[:size] {
		if in.origin == reply.Ordinary && i > 0 && utf8.RuneStart(b) {
			in.text = append(in.text, responsefmt.Spacer...)
			in.spaced = true
		}
		in.text = append(in.text, b)
	}
	return size
}

// control returns the length of the longest control token that starts text, and whether more text
// may give a longer one.
func (in *input) control(text []byte) (size int, mayGrow bool) {
	if !in.starts.Has(text[0]) {
		return 0, false
	}
	left := in.controls // all start with text[:i] and are longer
	for i, b := range text {
		left = left[sort.Search(len(left), func(n int) bool { return left[n][i] >= b }):]
		left = left[:sort.Search(len(left), func(n int) bool { return left[n][i] > b })]
		if len(left) > 0 && len(left[0]) == i+1 {
			size = i + 1
			left = left[1:]
		}
		if len(left) == 0 {
			return size, false
		}
	}
	return size, true
}

// hasWords reports whether the text from a place on has more than control tokens and white space.
func (in *input) hasWords(at int) bool {
	for at < len(in.text) {
		size, _ := in.control(in.text[at:])
		if size == 0 && !reply.IsSpace(in.text[at]) {
			return true
		}
		at += max(size, 1)
	}
	return false
}

// charSize returns the length of the character or the spacer that starts with a byte.
func charSize(b byte) int {
	if b < utf8.RuneSelf || b == responsefmt.Spacer[0] {
		return 1
	}
	return bits.LeadingZeros8(^b)
}

// plain returns text without spacers.
func plain(text []byte) []byte {
	if bytes.IndexByte(text, responsefmt.Spacer[0]) < 0 {
		return text
	}
	return bytes.ReplaceAll(text, []byte(responsefmt.Spacer), nil)
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
