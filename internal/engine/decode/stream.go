package decode

import "unicode/utf8"

// mode is how one sequence is decoded.
type mode struct {
	skipSpecial bool
	raw         bool // invalid bytes are passed on rather than replaced
	eager       bool // characters are passed on as soon as they are complete
}

// A Stream decodes one id at a time. It must not be copied.
type Stream struct {
	mode
	d       *Decoder
	started bool
	// While a token may yet turn out to be the last, the part of it that depends on that
	// is held back.
	ifMore, ifLast string
	partial        mender
	run            byteRun
	links          links

	mended, joined, result []byte
}

// NewStream returns a stream at the start of a sequence.
func (d *Decoder) NewStream(skipSpecial bool) *Stream {
	s := new(Stream)
	s.reset(d, mode{skipSpecial: skipSpecial, eager: true})
	return s
}

func (s *Stream) reset(d *Decoder, m mode) {
	s.d = d
	s.mode = m
	s.partial.bytewise = d.Bytewise
	if len(d.Steps) > 0 {
		s.links.reset(d.Steps, m)
	}
}

// each decodes a whole sequence token by token.
func (s *Stream) each(dst []byte, ids []uint32) ([]byte, bool) {
	known := true
	for _, id := range ids {
		var ok bool
		dst, ok = s.Append(dst, id)
		known = known && ok
	}
	return s.Flush(dst), known
}

// Append appends what id adds to the text. It skips an unknown id and reports false.
func (s *Stream) Append(dst []byte, id uint32) ([]byte, bool) {
	d := s.d
	if !d.keeps(id, s.skipSpecial) {
		return dst, d.Knows(id)
	}
	text := d.Tokens.At(id)
	switch {
	case d.Last != nil:
		dst = s.release(dst, s.ifMore)
		last := d.lastText(id)
		n := sharedPrefix(text, last)
		dst = s.write(dst, text[:n])
		s.ifMore = text[n:]
		s.ifLast = last[n:]
	case d.First != nil && !s.started:
		text = d.firstText(id)
		if text == "" && d.FirstAgain {
			return dst, true
		}
		dst = s.token(dst, id, text)
	default:
		dst = s.token(dst, id, text)
	}
	s.started = true
	return dst, true
}

// Flush appends what is still held back, and starts a new sequence.
func (s *Stream) Flush(dst []byte) []byte {
	if s.d.Last != nil {
		dst = s.release(dst, s.ifLast)
	}
	dst = s.sendRun(dst, true)
	dst = s.send(dst, s.partial.finish())
	s.started = false
	if len(s.d.Steps) == 0 {
		return dst
	}
	s.links.out = dst
	if !s.d.Apart {
		s.links.first().end()
	}
	s.links.first().flush()
	s.links.reset(s.d.Steps, s.mode)
	return s.links.take()
}

// release completes the token that was held back, if there is one.
func (s *Stream) release(dst []byte, rest string) []byte {
	if !s.started {
		return dst
	}
	return s.endToken(s.write(dst, rest))
}

func (s *Stream) token(dst []byte, id uint32, text string) []byte {
	if has(s.d.Bytes, id) {
		s.run.add(text)
		if s.eager {
			dst = s.sendRun(dst, false)
		}
		return dst
	}
	return s.endToken(s.write(s.sendRun(dst, true), text))
}

func (s *Stream) sendRun(dst []byte, over bool) []byte {
	if s.run.idle() {
		return dst
	}
	text, bad := s.run.take(over)
	for range bad {
		dst = s.send(dst, replacement)
	}
	return s.send(dst, text)
}

// write passes on more of the current token.
func (s *Stream) write(dst []byte, text string) []byte {
	switch {
	case !s.d.Lossy || s.raw:
		return s.send(dst, text)
	case len(s.d.Steps) == 0:
		return s.partial.append(dst, text)
	}
	s.mended = s.partial.append(s.mended[:0], text)
	return s.send(dst, view(s.mended))
}

func (s *Stream) send(dst []byte, text string) []byte {
	if len(s.d.Steps) == 0 {
		return append(dst, text...)
	}
	s.links.out = dst
	s.links.first().write(text)
	return s.links.take()
}

func (s *Stream) endToken(dst []byte) []byte {
	if !s.d.Apart {
		return dst
	}
	s.links.out = dst
	s.links.first().end()
	return s.links.take()
}

// sharedPrefix returns the length of the whole characters that a and b start with.
func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return n
}
