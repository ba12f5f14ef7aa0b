package decode

import (
	"strings"

	"github.com/tokgen/tokgen/internal/format"
)

// AlphabetBytes turns each token that is spelled wholly in the byte-level alphabet into
// the bytes that it stands for.
type AlphabetBytes struct{}

func (*AlphabetBytes) write(l *link, text string) { l.hold(text) }

func (*AlphabetBytes) end(l *link) {
	l.kept = l.kept[:0]
	for _, r := range view(l.held) {
		b, ok := format.CharByte(r)
		if !ok {
			l.next.finish(view(l.held))
			return
		}
		l.kept = append(l.kept, b)
	}
	l.next.finish(view(l.kept))
}

// MendText makes each token valid UTF-8, as ByteLevel does.
type MendText struct{}

func (*MendText) write(l *link, text string) {
	l.partial.keepsBad = l.raw
	l.kept = l.partial.append(l.kept[:0], text)
	l.next.write(view(l.kept))
}

func (*MendText) end(l *link) { l.next.finish(l.partial.finish()) }

// FallbackBytes turns each run of tokens such as <0xE2> into one token or, if its bytes
// are not valid UTF-8, into a U+FFFD for each.
type FallbackBytes struct{}

const (
	bytePrefix    = "<0x"
	byteTokenSize = len("<0x00>")
)

// Byte returns the byte that token stands for, if it stands for one.
func (*FallbackBytes) Byte(token string) (byte, bool) {
	if len(token) != byteTokenSize || !strings.HasPrefix(token, bytePrefix) || token[5] != '>' {
		return 0, false
	}
	high, low := hexDigit(token[3]), hexDigit(token[4])
	if token[3] == '+' { // the reference's parser takes a sign
		high = 0
	}
	return byte(high<<4 | low), high >= 0 && low >= 0
}

func hexDigit(c byte) int {
	if c >= 'a' && c <= 'f' {
		c -= 'a' - 'A'
	}
	return strings.IndexByte("0123456789ABCDEF", c)
}

func (f *FallbackBytes) write(l *link, text string) {
	if !l.decided {
		text = l.hold(text)
		if len(text) <= byteTokenSize && strings.HasPrefix(bytePrefix, text[:min(len(text), len(bytePrefix))]) {
			return
		}
		l.decided = true
		f.flush(l)
	}
	l.next.write(text)
}

func (f *FallbackBytes) end(l *link) {
	if l.decided {
		l.next.end()
		return
	}
	b, ok := f.Byte(view(l.held))
	if !ok {
		f.flush(l)
		l.next.finish(view(l.held))
		return
	}
	l.held[0] = b
	l.run.add(view(l.held[:1]))
	if l.eager {
		f.send(l, false)
	}
}

func (f *FallbackBytes) flush(l *link) {
	f.send(l, true)
	f.close(l)
}

func (f *FallbackBytes) send(l *link, over bool) {
	whole := view(l.run.bytes)
	text, bad := l.run.take(over)
	if l.raw {
		text = whole
		bad = 0
	}
	l.open = l.open || text != ""
	l.next.write(text)
	for range bad {
		f.close(l)
		l.next.finish(replacement)
	}
}

func (*FallbackBytes) close(l *link) {
	if l.open {
		l.open = false
		l.next.end()
	}
}
