package scan

import (
	"unsafe"

	"github.com/tokgen/tokgen/internal/format"
)

// A Classifier maps characters to the atoms of one partition of Unicode.
type Classifier struct {
	Table   format.Table
	Kernels *Kernels `blob:"-"` // nil in the generator
}

// Classify returns the atoms of text followed by Slack End bytes. It reuses the memory
// of buf up to its capacity, and ignores its contents.
func (c *Classifier) Classify(buf []byte, text string) []byte {
	size := len(text) + Slack + scratchSize
	if cap(buf) < size {
		buf = make([]byte, size+min(size/4, maxHeadroom))
	}
	// Safe because the bytes are only read.
	src := unsafe.Slice(unsafe.StringData(text), len(text))
	if kernel := c.Kernels.best(); kernel != nil {
		kernel.classify(buf[:size], src, c.Table)
	} else {
		classifyPortable(buf[:size], src, c.Table)
	}
	copy(buf[len(text):size], ends)
	return buf[:len(text)+Slack]
}

// Atom returns the atom of a code point.
func (c *Classifier) Atom(r rune) byte { return atomOf(c.Table, uint32(r)) }

// maxHeadroom bounds what a buffer gets beyond its need, to spare the next text a new one.
const maxHeadroom = 1 << 20

const (
	ends16 = "\x7F\x7F\x7F\x7F\x7F\x7F\x7F\x7F\x7F\x7F\x7F\x7F\x7F\x7F\x7F\x7F"
	ends   = ends16 + ends16 + ends16 + ends16 + ends16 + ends16 + ends16 + ends16
)
