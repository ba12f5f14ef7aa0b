// Package decode turns ids back into text.
//
// The generator runs the leading decoders of a chain on every token and stores the
// results. For the usual chains that is all of it, and decoding is copying. What depends
// on a token's neighbours is left to Steps.
package decode

import (
	"bytes"
	"encoding/binary"
	"strings"
	"sync"
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format"
)

// Decoder is a file's chain of decoders.
type Decoder struct {
	// Tokens has each token's text in the middle of a sequence, and nothing for a gap.
	Tokens vocab.Strings
	// At most one of First and Last is set.
	First, Last *EndTexts
	// FirstAgain makes the next token the first, when First gives a token no text.
	FirstAgain    bool
	Gaps, Special IDSet
	// No id from PlainFrom up to PlainTo is special.
	PlainFrom, PlainTo uint32

	// Apart gives Steps the tokens one by one. Otherwise they are joined into one, which
	// Lossy or Bytes may first have to make valid.
	Apart    bool
	Lossy    bool  // any token may hold part of a character
	Bytewise bool  // each byte of a broken character is then replaced, not all with one U+FFFD
	Bytes    IDSet // the tokens that each stand for a byte; no token is then empty
	Steps    DecodeChain
}

// An IDSet has a bit for each id. It may stop after its last member.
type IDSet = format.Table

func has(s IDSet, id uint32) bool {
	return id/8 < uint32(len(s)) && s[id/8]>>(id%8)&1 != 0
}

// EndTexts gives the text of a token at one end of a sequence. That is its text in the
// middle without a space on the outer side, unless it is listed here.
type EndTexts struct {
	IDs   format.Table // ascending uint32s
	Texts vocab.Strings
}

func (e *EndTexts) listed(id uint32) (string, bool) {
	ids := e.IDs
	for lo, hi := 0, len(ids)/4; lo < hi; {
		mid := (lo + hi) / 2
		switch at := binary.LittleEndian.Uint32(ids[4*mid:]); {
		case at == id:
			return e.Texts.At(uint32(mid)), true
		case at < id:
			lo = mid + 1
		default:
			hi = mid
		}
	}
	return "", false
}

func (d *Decoder) firstText(id uint32) string {
	if text, ok := d.First.listed(id); ok {
		return text
	}
	return strings.TrimPrefix(d.Tokens.At(id), " ")
}

func (d *Decoder) lastText(id uint32) string {
	if text, ok := d.Last.listed(id); ok {
		return text
	}
	return strings.TrimSuffix(d.Tokens.At(id), " ")
}

// Knows reports whether id is a token.
func (d *Decoder) Knows(id uint32) bool { return id < uint32(d.Tokens.Len()) && !has(d.Gaps, id) }

// IsSpecial reports whether id is a token that decoding may skip.
func (d *Decoder) IsSpecial(id uint32) bool { return has(d.Special, id) }

// AppendMiddle appends the bytes that a known id stands for between two other tokens.
func (d *Decoder) AppendMiddle(dst []byte, id uint32) []byte {
	if !d.Steps.changesTokens() {
		return append(dst, d.Tokens.At(id)...)
	}
	// The rest of the chain has to run, so see what the id adds between two plain tokens.
	plain := d.PlainFrom
	for plain+1 < d.PlainTo && (plain == id || strings.Trim(d.Tokens.At(plain), "abcdefghijklmnopqrstuvwxyz") != "" || d.Tokens.At(plain) == "") {
		plain++
	}
	alone, _ := d.Append(nil, []uint32{plain}, false)
	two, _ := d.Append(nil, []uint32{plain, plain}, false)
	three, _ := d.Append(nil, []uint32{plain, id, plain}, false)
	after := bytes.TrimPrefix(two, alone)
	if len(after) == 0 { // repeats are dropped
		after = alone
	}
	return append(dst, bytes.TrimSuffix(bytes.TrimPrefix(three, alone), after)...)
}

// keeps reports whether id takes part in decoding.
func (d *Decoder) keeps(id uint32, skipSpecial bool) bool {
	return d.Knows(id) && (!skipSpecial || !has(d.Special, id))
}

// streams lends working memory to calls that decode a whole sequence.
var streams sync.Pool

func (d *Decoder) borrow(m mode) *Stream {
	s, ok := streams.Get().(*Stream)
	if !ok {
		s = new(Stream)
	}
	s.reset(d, m)
	return s
}

// Append appends the bytes of ids, with no replacement characters, and writes nothing
// past them. It skips unknown ids, and reports whether there were none.
func (d *Decoder) Append(dst []byte, ids []uint32, skipSpecial bool) (out []byte, known bool) {
	if len(d.Steps) == 0 {
		return d.join(dst, ids, skipSpecial, false)
	}
	s := d.borrow(mode{skipSpecial: skipSpecial, raw: true})
	defer streams.Put(s)
	if d.Apart {
		return s.each(dst, ids)
	}
	s.joined, known = d.join(s.joined[:0], ids, skipSpecial, true)
	return s.Flush(s.write(dst, view(s.joined))), known
}

// maxBorrowed is the most ids that Text decodes in borrowed memory. Past it, measuring
// the result first is cheaper than copying it, and leaves no large buffer behind.
const maxBorrowed = 1 << 15

// Text is like Append, but returns the reference's text, which is valid UTF-8.
func (d *Decoder) Text(ids []uint32, skipSpecial bool) (text string, known bool) {
	m := mode{skipSpecial: skipSpecial}
	if len(ids) > maxBorrowed {
		var s Stream
		s.reset(d, m)
		out, known := s.text(ids)
		return view(out), known
	}
	s := d.borrow(m)
	out, known := s.text(ids)
	text = string(out)
	streams.Put(s)
	return text, known
}

// text decodes a whole sequence into the stream's own memory.
func (s *Stream) text(ids []uint32) (out []byte, known bool) {
	d := s.d
	if !d.Apart {
		s.joined, known = d.join(s.joined[:0], ids, s.skipSpecial, true)
		sound := !d.Lossy && len(d.Bytes) == 0 || valid(view(s.joined))
		if sound && len(d.Steps) == 0 {
			return s.joined, known
		}
		if sound || d.Lossy {
			s.result = s.Flush(s.write(s.result[:0], view(s.joined)))
			return s.result, known
		}
	}
	s.result, known = s.each(s.result[:0], ids)
	return s.result, known
}

// view returns b as a string.
func view(b []byte) string {
	// Safe because callers drop either the string or b before b is written again.
	return unsafe.String(unsafe.SliceData(b), len(b))
}
