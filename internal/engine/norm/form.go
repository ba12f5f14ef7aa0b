package norm

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
)

// UnicodeForm is NFC, NFD, NFKC or NFKD.
type UnicodeForm struct {
	Sieve Sieve
	Chars chars.Table
	Parts format.Table // a uint32 for each character of each full decomposition
	Pairs format.Table // sorted uint64s; empty if the form does not compose
}

// A part is a character of a cluster under normalization.
type part struct {
	r      rune
	class  uint8
	second bool
	uses   uint8 // see cursor
}

// formScratch is a UnicodeForm's working memory.
type formScratch struct{ parts, sorted []part }

// Normalize implements stage.Normalizer.
func (f *UnicodeForm) Normalize(in stage.Text, buf *stage.Buffer, _ bool) stage.Text {
	start, end := f.nextSuspect(in.S, 0)
	if start == end {
		return in
	}
	scratch := stage.Scratch[formScratch](buf)
	buf.Bytes, buf.Align = buf.Bytes[:0], buf.Align[:0]
	done := 0
	for ; start < end; start, end = f.nextSuspect(in.S, end) {
		parts := f.cluster(scratch, in.S[start:end])
		if spells(parts, in.S[start:end]) {
			continue
		}
		appendText(buf, in.Slice(done, start))
		appendParts(buf, parts, in.Slice(start, end))
		done = end
	}
	if done == 0 {
		return in
	}
	appendText(buf, in.Slice(done, len(in.S)))
	return buf.Text(in.Align != nil)
}

// nextSuspect returns the first cluster from s[i] on that fails Unicode's quick check, or
// an empty one. A cluster is a character and the Attached ones after it.
func (f *UnicodeForm) nextSuspect(s string, i int) (start, end int) {
	from := i
	ahead := 0
	class := uint8(0)
	for i < len(s) {
		n := skip(s[i:], f.Sieve)
		if n > 0 {
			class = 0
		}
		if i += n; i+lookahead >= len(s) && skipASCII(s[i:]) == len(s)-i {
			break
		}
		table := &f.Chars
		ahead = stretch(ahead, n)
		for until := min(i+ahead, len(s)); i < until; {
			entry, size := table.At(s, i)
			if entry&normfmt.Unstable != 0 || uint8(entry) != 0 && uint8(entry) < class {
				return clusterAround(table, s, from, i)
			}
			class = uint8(entry)
			i += size
		}
	}
	return 0, 0
}

// clusterAround returns the cluster of the character at s[i]. It starts at from at the
// earliest, and holds no bad byte.
func clusterAround(table *chars.Table, s string, from, i int) (start, end int) {
	entry, size := table.At(s, i)
	start, end = i, i+size
	for entry&normfmt.Attached != 0 && start > from {
		if entry, size = table.Before(s[:start]); size == 1 && s[start-1] >= utf8.RuneSelf {
			break
		}
		start -= size
	}
	for ; end < len(s); end += size {
		if entry, size = table.At(s, end); entry&normfmt.Attached == 0 {
			break
		}
	}
	return start, end
}

// cluster returns the normal form of s.
func (f *UnicodeForm) cluster(scratch *formScratch, s string) []part {
	parts := f.decompose(scratch.parts[:0], s)
	scratch.parts = parts
	for i := 0; i < len(parts); i++ {
		start := i
		for i < len(parts) && parts[i].class != 0 {
			i++
		}
		scratch.sortMarks(parts[start:i])
	}
	if len(f.Pairs) == 0 {
		return parts
	}
	return f.compose(parts)
}

func (f *UnicodeForm) decompose(parts []part, s string) []part {
	table := &f.Chars
	add := func(r rune, uses uint8) {
		entry := table.Get(r)
		parts = append(parts, part{r: r, class: uint8(entry), second: entry&normfmt.Second != 0, uses: uses})
	}
	for _, r := range s {
		switch entry := table.Get(r); {
		case entry&normfmt.Decomposes == 0:
			add(r, 1)
		case normfmt.IsSyllable(r):
			l, v, t := normfmt.SplitSyllable(r)
			add(l, 1)
			add(v, 0)
			if t != 0 {
				add(t, 0)
			}
		default:
			rest := f.Parts[4*(entry>>normfmt.PartsShift):]
			uses := uint8(1)
			for p := uint32(0); p&normfmt.LastPart == 0; rest = rest[4:] {
				p = binary.LittleEndian.Uint32(rest)
				add(rune(p&^normfmt.LastPart), uses)
				uses = 0
			}
		}
	}
	return parts
}

// sortMarks sorts by class, stably and in linear time.
func (sc *formScratch) sortMarks(marks []part) {
	const short = 32
	if len(marks) <= short {
		for i := 1; i < len(marks); i++ {
			for j := i; j > 0 && marks[j-1].class > marks[j].class; j-- {
				marks[j-1], marks[j] = marks[j], marks[j-1]
			}
		}
		return
	}
	var next [257]uint32
	for _, m := range marks {
		next[int(m.class)+1]++
	}
	for class := 1; class < len(next); class++ {
		next[class] += next[class-1]
	}
	sc.sorted = slices.Grow(sc.sorted[:0], len(marks))[:len(marks)]
	for _, m := range marks {
		sc.sorted[next[m.class]] = m
		next[m.class]++
	}
	copy(marks, sc.sorted)
}

// compose joins each starter with the later parts that nothing blocks from it, in place.
func (f *UnicodeForm) compose(parts []part) []part {
	out := parts[:0]
	starter := -1
	for _, p := range parts {
		if last := len(out) - 1; p.second && starter >= 0 && (starter == last || out[last].class < p.class) {
			if r := f.composite(out[starter].r, p.r); r != 0 {
				out[starter].r = r
				out[starter].uses += p.uses
				continue
			}
		}
		if p.class == 0 {
			starter = len(out)
		}
		out = append(out, p)
	}
	return out
}

// composite returns the character that a and b compose to, or zero.
func (f *UnicodeForm) composite(a, b rune) rune {
	if b >= normfmt.FirstVowel && b <= normfmt.LastTrail {
		return normfmt.JoinJamo(a, b)
	}
	const mask = 1<<normfmt.PairShift - 1
	pair := uint64(a)<<normfmt.PairShift | uint64(b)
	if record := floor(f.Pairs, 8, pair<<normfmt.PairShift|mask); record != nil {
		if found := binary.LittleEndian.Uint64(record); found>>normfmt.PairShift == pair {
			return rune(found & mask)
		}
	}
	return 0
}

// spells reports whether parts are the characters of s, each aligned with itself.
func spells(parts []part, s string) bool {
	for _, r := range s {
		if len(parts) == 0 || parts[0].r != r || parts[0].uses != 1 {
			return false
		}
		parts = parts[1:]
	}
	return len(parts) == 0
}

// appendParts appends the normal form of cluster.
func appendParts(buf *stage.Buffer, parts []part, cluster stage.Text) {
	for _, p := range parts {
		buf.Bytes = utf8.AppendRune(buf.Bytes, p.r)
	}
	if cluster.Align != nil {
		c := cursor{in: cluster, out: buf.Align}
		for _, p := range parts {
			c.put(utf8.RuneLen(p.r), int(p.uses))
		}
		buf.Align = c.out
	}
}

// floor returns the greatest of a table's sorted records whose leading uint64 is at most
// key, or nil.
func floor(table []byte, recordSize int, key uint64) []byte {
	lo, hi := 0, len(table)/recordSize
	for lo < hi {
		if mid := int(uint(lo+hi) / 2); binary.LittleEndian.Uint64(table[mid*recordSize:]) <= key {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	if lo == 0 {
		return nil
	}
	return table[(lo-1)*recordSize:]
}
