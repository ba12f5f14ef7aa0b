package store

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/tokgen/tokgen/internal/host/atomicfile"
)

// A Parquet dataset has a column of ids, a list of int32s, with a row for each document. Nothing is
// compressed, so a page's size follows from its counts, and its place is known before it is made.
const (
	parquetEnding = ".parquet"
	parquetMagic  = "PAR1"

	pageLevels  = 1 << 18 // a page has at most so many ids, and so many documents
	groupLevels = 1 << 22 // a row group, which readers hold whole, ends with the page that fills it
)

func parquetFormat() format {
	return format{
		files:  []file{{parquetEnding, "a dataset of the kind parquet", isParquet}},
		narrow: int32IDs,
		wide:   int32IDs,
		// Arrow counts the ids of a row group in an int32, and the group may be nearly full.
		most:  limits{length: 2_000_000_000},
		masks: maskWithin,
		start: func(files atomicfile.Set, _ int, masked bool) layout {
			return &parquet{file: files[0], masked: masked, open: rowGroup{at: int64(len(parquetMagic))}}
		},
	}
}

type parquet struct {
	file   io.WriterAt
	masked bool
	groups []rowGroup
	open   rowGroup
}

// A rowGroup has the pages of the ids, and then those of any mask.
type rowGroup struct {
	at, rows, levels int64
	size, maskSize   int64
	masks            []byte // until they are written
}

func (g rowGroup) end() int64 { return g.at + g.size }

// A page is a part of a run. It stops at a document's end, unless no document ends in it.
//
// It has a pair of levels for each id and for each empty document. The repetition level is 0 where
// a document starts, the definition level is 0 for an empty one, and all others are 1.
type page struct {
	at        int64
	from, to  int   // in the run's ids
	ends      []int // likewise
	continued bool  // whether it starts within a document
	empties   int
}

func (p *page) levels() int { return p.to - p.from + p.empties }

// starts yields the level at which each document starts, and whether the document is empty.
func (p *page) starts(yield func(level int, empty bool) bool) {
	if len(p.ends) == 0 && !p.continued {
		yield(0, false)
		return
	}
	start, level := p.from, 0
	for i, end := range p.ends {
		length := end - start
		start = end
		if i == 0 && p.continued {
			level += length
			continue
		}
		if !yield(level, length == 0) {
			return
		}
		level += max(length, 1)
	}
}

func (f *parquet) plan(r *Run) {
	from, ends := 0, r.ends
	continued := r.before.unended > 0
	for from < len(r.ids) || len(ends) > 0 {
		p := page{at: f.open.end(), from: from, to: min(len(r.ids), from+pageLevels), continued: continued}
		rows, _ := slices.BinarySearch(ends[:min(len(ends), pageLevels)], p.to+1)
		p.ends, ends = ends[:rows], ends[rows:]
		if rows > 0 {
			p.to = p.ends[rows-1]
		}
		for _, empty := range p.starts {
			if empty {
				p.empties++
			}
		}
		if p.levels() > 0 {
			r.pages = append(r.pages, p)
			f.open.size += int64(len(p.header(nil, encodingPlain, p.size())) + p.size())
			f.open.levels += int64(p.levels())
			if f.masked {
				f.open.masks = appendMaskPage(f.open.masks, &p, r.mask)
			}
		}
		f.open.rows += int64(rows)
		if rows > 0 && f.open.levels >= groupLevels {
			r.groups = append(r.groups, f.closeGroup())
		}
		from = p.to
		continued = rows == 0
	}
}

// closeGroup returns the group, whose masks are still to be written.
func (f *parquet) closeGroup() rowGroup {
	g := f.open
	listed := g
	listed.maskSize = int64(len(g.masks))
	listed.masks = nil
	f.groups = append(f.groups, listed)
	f.open = rowGroup{at: g.end() + listed.maskSize}
	return g
}

func (f *parquet) writeMasks(g rowGroup) error {
	_, err := f.file.WriteAt(g.masks, g.end())
	return err
}

// size is that of the page of ids without its header.
func (p *page) size() int { return p.levelsSize() + 4*(p.to-p.from) }

func (p *page) levelsSize() int {
	return onesSize(p.levels(), true) + onesSize(p.levels(), p.empties > 0)
}

func (p *page) appendLevels(dst []byte) []byte {
	dst, repetitions := appendOnes(dst, p.levels(), true)
	dst, definitions := appendOnes(dst, p.levels(), p.empties > 0)
	for level, empty := range p.starts {
		dst[repetitions+level/8] &^= 1 << (level % 8)
		if empty {
			dst[definitions+level/8] &^= 1 << (level % 8)
		}
	}
	return dst
}

// onesRun returns the start of a run of n levels, and how many bytes follow. A run has a bit for
// each level, or else one byte for them all.
func onesRun(n int, bitwise bool) (head []byte, size int) {
	if !bitwise {
		return binary.AppendUvarint(nil, uint64(n)<<1), 1
	}
	size = (n + 7) / 8
	return binary.AppendUvarint(nil, uint64(size)<<1|1), size
}

func onesSize(n int, bitwise bool) int {
	head, size := onesRun(n, bitwise)
	return 4 + len(head) + size
}

// appendOnes appends n levels of 1, and returns where their bits start.
func appendOnes(dst []byte, n int, bitwise bool) (_ []byte, bits int) {
	head, size := onesRun(n, bitwise)
	dst = le.AppendUint32(dst, uint32(len(head)+size))
	dst = append(dst, head...)
	bits = len(dst)
	if !bitwise {
		return append(dst, 1), bits
	}
	for range size - 1 {
		dst = append(dst, 0xFF)
	}
	return append(dst, 0xFF>>(8*size-n)), bits
}

func (f *parquet) write(r *Run, scratch *[]byte) error {
	for _, p := range r.pages {
		head := p.header((*scratch)[:0], encodingPlain, p.size())
		head = p.appendLevels(head)
		*scratch = head
		if _, err := f.file.WriteAt(head, p.at); err != nil {
			return err
		}
		values := idArray{f.file, p.at + int64(len(head)), 4}
		if err := values.put(r.ids[p.from:p.to], 0, scratch); err != nil {
			return err
		}
	}
	for _, g := range r.groups {
		if err := f.writeMasks(g); err != nil {
			return err
		}
	}
	return nil
}

func (f *parquet) finish(total counts) error {
	if f.open.rows > 0 {
		if err := f.writeMasks(f.closeGroup()); err != nil {
			return err
		}
	}
	if _, err := f.file.WriteAt([]byte(parquetMagic), 0); err != nil {
		return err
	}
	footer := fileMetaData(f.groups, total.documents, f.masked)
	footer = le.AppendUint32(footer, uint32(len(footer)))
	_, err := f.file.WriteAt(append(footer, parquetMagic...), f.open.at)
	return err
}

// isParquet tells a dataset from a corpus in Parquet by the writer's name, which ends the footer.
func isParquet(name string) bool {
	const mark = createdBy + "\x00"
	tail := peek(name+parquetEnding, -int64(len(mark)+4+len(parquetMagic)), len(mark))
	return string(tail) == mark
}
