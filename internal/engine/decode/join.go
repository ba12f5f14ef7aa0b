package decode

import (
	"encoding/binary"
	"math"
	"slices"
)

// join appends the stored texts of ids, and reports whether all ids were known. Unless
// ownsSpare, it leaves the capacity of dst after them untouched.
func (d *Decoder) join(dst []byte, ids []uint32, skipSpecial, ownsSpare bool) ([]byte, bool) {
	j := joiner{d: d, skipSpecial: skipSpecial, known: true}
	var head string
	if d.First != nil {
		head, ids = j.cutFirst(ids)
	}
	if d.Last != nil {
		j.tail, ids = j.cutLast(ids)
	}
	if cap(dst)-len(dst) < len(head)+len(ids) {
		dst = slices.Grow(dst, len(head)+j.size(ids))
	}
	dst = append(dst, head...)

	if ownsSpare {
		dst = j.appendWide(dst, ids, len(ids))
	} else {
		dst = j.appendExact(dst, ids)
	}
	return append(dst, j.tail...), j.known
}

// A joiner is the state of one call of join.
type joiner struct {
	d           *Decoder
	skipSpecial bool
	known       bool   // no unknown id was met
	tail        string // what the last token adds, if it is set apart
}

func (j *joiner) keeps(id uint32) bool {
	if j.d.keeps(id, j.skipSpecial) {
		return true
	}
	j.known = j.known && j.d.Knows(id)
	return false
}

func (j *joiner) text(id uint32) string {
	if !j.keeps(id) {
		return ""
	}
	return j.d.Tokens.At(id)
}

func (j *joiner) cutFirst(ids []uint32) (text string, rest []uint32) {
	for i, id := range ids {
		if !j.keeps(id) {
			continue
		}
		if text := j.d.firstText(id); text != "" || !j.d.FirstAgain {
			return text, ids[i+1:]
		}
	}
	return "", nil
}

func (j *joiner) cutLast(ids []uint32) (text string, rest []uint32) {
	for i, id := range slices.Backward(ids) {
		if j.keeps(id) {
			return j.d.lastText(id), ids[:i]
		}
	}
	return "", nil
}

// plain returns a range of ids that are within the table and are not to be skipped.
func (j *joiner) plain() (from, count uint32) {
	if j.skipSpecial {
		return j.d.PlainFrom, j.d.PlainTo - j.d.PlainFrom
	}
	return 0, uint32(j.d.Tokens.Len())
}

// measure adds up the lengths of ids from the last one back, and stops before the sum
// would reach limit. It returns the sum and how many ids are left.
func (j *joiner) measure(ids []uint32, limit int) (size, left int) {
	offsets := j.d.Tokens.Offsets
	from, count := j.plain()
	for i, id := range slices.Backward(ids) {
		var n int
		if id-from < count {
			bounds := binary.LittleEndian.Uint64(offsets[4*id:])
			n = int(uint32(bounds>>32) - uint32(bounds))
		} else {
			n = len(j.text(id))
		}
		if n >= limit-size {
			return size, i + 1
		}
		size += n
	}
	return size, 0
}

// size returns how many bytes ids and the tail take.
func (j *joiner) size(ids []uint32) int {
	size, _ := j.measure(ids, math.MaxInt)
	return size + len(j.tail)
}

// appendExact appends ids and writes nothing past them. The last tokens overwrite what
// the wide copies before them wrote too much: one is appended as it is, and those after
// it, which are few bytes, are first joined aside.
func (j *joiner) appendExact(dst []byte, ids []uint32) []byte {
	_, n := j.measure(ids, overrun)
	if n > 0 {
		dst = append(j.appendWide(dst, ids, n-1), j.text(ids[n-1])...)
	}
	var aside [overrun + wide]byte
	return append(dst, j.appendWide(aside[:0], ids[n:], len(ids)-n)...)
}

// appendWide appends the first n of ids. If dst has to grow, it makes room for all.
func (j *joiner) appendWide(dst []byte, ids []uint32, n int) []byte {
	from, count := j.plain()
	for i := 0; i < n; i++ {
		size, done := j.d.copyTokens(dst, ids[i:n], from, count)
		dst = dst[:size]
		i += done
		if i == n {
			break
		}
		text := j.text(ids[i])
		if cap(dst)-len(dst) < len(text)+wide {
			dst = slices.Grow(dst, j.size(ids[i:])+wide)
		}
		dst = append(dst, text...)
	}
	return dst
}
