package store

import (
	"math"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

// Megatron's index has a header and then three arrays: each sequence's length as an int32, its
// place in bytes as an int64, and as int64s the first sequence of each document and their count.
// Here a document is one sequence.
const (
	indexEnding     = ".idx"
	indexMagic      = "MMIDIDX\x00\x00" + "\x01\x00\x00\x00\x00\x00\x00\x00" // with the version
	indexHeaderSize = int64(len(indexMagic)) + 1 + 8 + 8

	megatronInt32  = 4
	megatronUint16 = 8
)

func megatronFormat() format {
	return format{
		files: []file{
			{binEnding, "the ids of a dataset of the kind megatron", isMegatron},
			{indexEnding, "the index of a dataset of the kind megatron", hasIndex},
		},
		narrow: uint16IDs,
		wide:   int32IDs,
		// The index could count more documents, but Megatron shuffles their numbers as int32s.
		most: limits{documents: math.MaxInt32, length: math.MaxInt32},
		start: func(files atomicfile.Set, width int, _ bool) layout {
			return megatron{idArray{files[0], 0, width}, files[1]}
		},
	}
}

type megatron struct {
	ids   idArray
	index *atomicfile.File
}

func (m megatron) write(r *Run, scratch *[]byte) error {
	if err := m.ids.put(r.ids, r.before.tokens, scratch); err != nil {
		return err
	}
	lengths := resize(scratch, 4*len(r.ends))[:0]
	for length := range r.lengths {
		lengths = le.AppendUint32(lengths, uint32(length))
	}
	_, err := m.index.WriteAt(lengths, indexHeaderSize+4*r.before.documents)
	return err
}

// finish reads the lengths back, since the other arrays have no place until all are counted.
func (m megatron) finish(total counts) error {
	const step = 1 << 14
	n := total.documents
	placesAt := indexHeaderSize + 4*n
	firstsAt := placesAt + 8*n
	buffer := make([]byte, 20*step)
	var place uint64
	for done := int64(0); done < n; done += step {
		count := min(step, n-done)
		lengths := buffer[:4*count]
		places := buffer[4*step:][:8*count]
		firsts := buffer[12*step:][:8*count]
		if _, err := m.index.ReadAt(lengths, indexHeaderSize+4*done); err != nil {
			return err
		}
		for i := range count {
			le.PutUint64(places[8*i:], place)
			le.PutUint64(firsts[8*i:], uint64(done+i))
			place += uint64(m.ids.width) * uint64(le.Uint32(lengths[4*i:]))
		}
		if _, err := m.index.WriteAt(places, placesAt+8*done); err != nil {
			return err
		}
		if _, err := m.index.WriteAt(firsts, firstsAt+8*done); err != nil {
			return err
		}
	}
	if _, err := m.index.WriteAt(le.AppendUint64(nil, uint64(n)), firstsAt+8*n); err != nil {
		return err
	}
	_, err := m.index.WriteAt(m.header(n), 0)
	return err
}

func (m megatron) header(documents int64) []byte {
	code := byte(megatronInt32)
	if m.ids.width == 2 {
		code = megatronUint16
	}
	header := append([]byte(indexMagic), code)
	header = le.AppendUint64(header, uint64(documents))
	return le.AppendUint64(header, uint64(documents+1))
}

func hasIndex(name string) bool {
	return string(peek(name+indexEnding, 0, len(indexMagic))) == indexMagic
}

// isMegatron reports whether the last sequence of the index beside a file of ids ends where it does.
func isMegatron(name string) bool {
	index := name + indexEnding
	n := int64(le.Uint64(peek(index, int64(len(indexMagic))+1, 8)))
	length := int64(le.Uint32(peek(index, indexHeaderSize+4*n-4, 4)))
	place := int64(le.Uint64(peek(index, indexHeaderSize+12*n-8, 8)))
	last := sizeOf(name+binEnding) - place
	return hasIndex(name) && (last == 2*length || last == 4*length)
}
