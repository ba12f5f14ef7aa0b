// Package stream cuts input of any length into blocks that can be handled apart.
package stream

import (
	"io"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/tokgen/tokgen/internal/engine/chars"
)

// MaxUncut is the most bytes that may lie between two cuts.
const MaxUncut = 64 << 20

// ErrTooLong reports input that cannot be cut within MaxUncut. It is a constant so that
// package tok can export it with no work at start-up.
const ErrTooLong = constantError("tok: over 64 MiB of text without a place where this tokenizer can cut it")

type constantError string

func (e constantError) Error() string { return string(e) }

const (
	firstRead     = 4 << 10   // a short input costs little memory
	fullRead      = 256 << 10 // a block and its ids stay in the processor's cache
	maxEmptyReads = 100
)

// A CutFunc returns the last place where text may be cut, or 0. It has found none in
// text[:seen] before, and must not scan all that again.
type CutFunc func(text string, seen int) int

// A Cutter reads blocks that end where Cut says.
type Cutter struct {
	From io.Reader
	Cut  CutFunc

	carry []byte // read, and after the last cut
	size  int    // of the next read
	ended bool
	err   error
}

// Next reads the next block into buf's memory. It returns as soon as it can cut, so a
// slow source is not kept waiting. Only the last block may be empty.
func (c *Cutter) Next(buf []byte) (block []byte, last bool, err error) {
	buf = append(buf[:0], c.carry...)
	c.carry = c.carry[:0]
	for c.err == nil {
		seen := len(buf)
		buf = c.read(buf)
		if c.ended {
			return buf, true, nil
		}
		if cut := c.Cut(String(buf), seen); cut > 0 {
			c.carry = append(c.carry, buf[cut:]...)
			return buf[:cut], false, nil
		}
		if len(buf) == MaxUncut+utf8.UTFMax {
			c.err = ErrTooLong
		}
	}
	return nil, false, c.err
}

// read appends at least one byte to buf or sets c.ended or c.err. It stops one character
// past MaxUncut, since a cut can depend on the character after it.
func (c *Cutter) read(buf []byte) []byte {
	c.size = max(c.size, firstRead)
	size := min(c.size, MaxUncut+utf8.UTFMax-len(buf))
	if cap(buf)-len(buf) < size {
		buf = slices.Grow(buf, min(size+len(buf), MaxUncut+utf8.UTFMax-len(buf)))
	}
	for range maxEmptyReads {
		n, err := c.From.Read(buf[len(buf):][:size])
		if c.ended = err == io.EOF; !c.ended {
			c.err = err
		}
		if n == size {
			c.size = min(2*c.size, fullRead)
		}
		if n > 0 || err != nil {
			return buf[:len(buf)+n]
		}
	}
	c.err = io.ErrNoProgress
	return buf
}

// AtBoundaries cuts at a tokenizer's proven boundaries, given its PrevBoundary.
func AtBoundaries(prev func(text string, upTo int) int) CutFunc {
	return func(text string, seen int) int {
		// A character that has not arrived whole would pass for bad bytes.
		for i := max(len(text)-utf8.UTFMax+1, 0); i < len(text); i++ {
			if !utf8.FullRuneInString(text[i:]) {
				text = text[:i]
			}
		}
		from := chars.Start(text, max(seen-2*utf8.UTFMax, 0))
		if cut := prev(text[from:], len(text)-from); cut > 0 {
			return from + cut
		}
		return 0
	}
}

// String views b as a string. It is safe as long as nothing keeps the string once b is
// written again, and encoding keeps no part of its text.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
