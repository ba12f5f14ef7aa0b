package scan

import (
	"unsafe"

	"github.com/tokgen/tokgen/runtime/layout"
)

// A Classifier maps characters to the atoms of one partition of Unicode.
type Classifier struct {
	Table layout.Table
}

// Classify returns the atoms of text followed by Slack End bytes. It reuses the memory
// of buf, whose contents it ignores.
func (c *Classifier) Classify(buf []byte, text string) []byte {
	if cap(buf) < len(text)+Slack {
		buf = make([]byte, len(text)+len(text)/4+Slack)
	}
	buf = buf[:len(text)+Slack]
	// Safe because the bytes are only read.
	classifyPortable(buf, unsafe.Slice(unsafe.StringData(text), len(text)), c.Table.Bytes())
	for i := range Slack {
		buf[len(text)+i] = End
	}
	return buf
}

// Atom returns the atom of a code point.
func (c *Classifier) Atom(r rune) byte { return atomOf(c.Table.Bytes(), uint32(r)) }
