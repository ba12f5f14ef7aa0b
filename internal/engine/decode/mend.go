package decode

import "unicode/utf8"

const replacement = "\uFFFD"

// A mender makes a stream of bytes valid UTF-8. Each longest stretch that begins a
// character without completing it becomes one U+FFFD, and so does any other bad byte.
type mender struct {
	held [utf8.UTFMax]byte // the beginning of a character
	n    int
	// keepsBad leaves bad bytes as they are, so that only characters are put together.
	keepsBad bool
	// bytewise gives each byte of such a stretch its own U+FFFD, as SentencePiece does.
	bytewise bool
}

// checkedAtOnce is how much text is validated in one go, in the hope that it can be copied.
const checkedAtOnce = 512

func (m *mender) append(dst []byte, text string) []byte {
	for len(text) > 0 {
		n := min(len(text), checkedAtOnce)
		for back := 1; back < utf8.UTFMax && n < len(text) && !utf8.RuneStart(text[n]); back++ {
			n--
		}
		if m.n == 0 && valid(text[:n]) {
			dst = append(dst, text[:n]...)
		} else {
			for i := range n {
				dst = m.appendByte(dst, text[i])
			}
		}
		text = text[n:]
	}
	return dst
}

func (m *mender) appendByte(dst []byte, b byte) []byte {
	m.held[m.n] = b
	m.n++
	char := m.held[:m.n]
	if !utf8.FullRune(char) {
		return dst
	}
	m.n = 0
	if utf8.Valid(char) {
		return append(dst, char...)
	}
	if len(char) == 1 {
		return append(dst, m.bad(1)...)
	}
	// b broke off the character before it, but may begin one.
	return m.appendByte(append(dst, m.bad(len(char)-1)...), b)
}

// bad returns what stands for the first n held bytes.
func (m *mender) bad(n int) string {
	if m.keepsBad {
		return view(m.held[:n])
	}
	if m.bytewise {
		return (replacement + replacement + replacement)[:n*len(replacement)]
	}
	return replacement
}

// finish returns what stands for a character that the stream ends in.
func (m *mender) finish() string {
	if m.n == 0 {
		return ""
	}
	n := m.n
	m.n = 0
	return m.bad(n)
}

// A byteRun collects consecutive byte-fallback tokens. If together they are not valid
// UTF-8, each of them becomes U+FFFD.
type byteRun struct {
	bytes   []byte
	tokens  int // added since the last take; a stripped one has no byte
	spoiled bool
}

func (r *byteRun) add(text string) {
	r.bytes = append(r.bytes, text...)
	r.tokens++
}

func (r *byteRun) idle() bool { return r.tokens == 0 && !r.spoiled }

// take returns either text, which is valid until the next add, or a number of U+FFFD. It
// is called when the run is over, and may be called after every add before that.
func (r *byteRun) take(over bool) (text string, bad int) {
	if !over && !r.spoiled && !utf8.FullRune(r.bytes) {
		return "", 0
	}
	if r.spoiled || !utf8.Valid(r.bytes) {
		bad = r.tokens
		r.spoiled = !over
	} else {
		text = view(r.bytes)
	}
	r.bytes = r.bytes[:0]
	r.tokens = 0
	return text, bad
}
