// Package tables builds the read-only data of a generated package.
//
// It serves package gen and makes no promise of a stable interface.
package tables

import (
	"encoding/binary"
	"slices"

	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format"
)

// Numbers returns a table of numbers.
func Numbers[T uint16 | uint32 | uint64 | float64](values []T) format.Table {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // they have a fixed size
	return format.NewTable(data)
}

// Strings returns one string for each id.
func Strings(values []string) vocab.Strings {
	offsets := make([]uint32, 1, len(values)+1)
	var data []byte
	for _, s := range values {
		data = append(data, s...)
		offsets = append(offsets, uint32(len(data)))
	}
	return vocab.Strings{Offsets: Numbers(offsets), Bytes: format.NewTable(data)}
}

// IDSet returns a table with a bit for each of ids, which stops after the last.
func IDSet(ids []uint32) format.Table {
	if len(ids) == 0 {
		return nil
	}
	bits := make([]byte, slices.Max(ids)/8+1)
	for _, id := range ids {
		bits[id/8] |= 1 << (id % 8)
	}
	return format.NewTable(bits)
}
