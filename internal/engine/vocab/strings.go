// Package vocab maps between ids and token text.
package vocab

import (
	"encoding/binary"

	"github.com/tokgen/tokgen/internal/format"
)

// Strings holds one string for each id from zero up.
type Strings struct {
	Offsets format.Table // a uint32 for each id, then the end of the last string
	Bytes   format.Table
}

// Len returns the number of strings.
func (s *Strings) Len() int { return len(s.Offsets)/4 - 1 }

// At returns the string for id, which must be below Len.
func (s *Strings) At(id uint32) string {
	bounds := binary.LittleEndian.Uint64(s.Offsets[4*int(id):])
	return s.Bytes.String()[uint32(bounds) : bounds>>32]
}
