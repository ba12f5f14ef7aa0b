package normalizer

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/engine/norm"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
	"github.com/tokgen/tokgen/tables"
	"github.com/tokgen/tokgen/tables/normdata"
	"github.com/tokgen/tokgen/tables/ucd"
)

// A form is NFC, NFD, NFKC or NFKD.
type form struct {
	name                  string
	composes              bool
	canonical, compatible map[rune][]rune
	pairs                 map[rune][]rune
	classes               map[rune]uint8
}

func newForm(name string) *form {
	f := &form{name: name, composes: strings.HasSuffix(name, "C"), canonical: normdata.Canonical(), classes: normdata.Classes()}
	if strings.Contains(name, "K") {
		f.compatible = normdata.Compatible()
	}
	if f.composes {
		f.pairs = normdata.Pairs()
	}
	return f
}

func jamo(syllable rune) []rune {
	l, v, t := normfmt.SplitSyllable(syllable)
	if t == 0 {
		return []rune{l, v}
	}
	return []rune{l, v, t}
}

func (f *form) decompose(r rune) []rune {
	if normfmt.IsSyllable(r) {
		return jamo(r)
	}
	if parts, ok := f.compatible[r]; ok {
		return parts
	}
	if parts, ok := f.canonical[r]; ok {
		return parts
	}
	return []rune{r}
}

// notable yields, in order, what decomposes or is not a starter.
func (f *form) notable() iter.Seq[rune] {
	syllables := ucd.Range(normfmt.FirstSyllable, normfmt.LastSyllable)
	all := concat(maps.Keys(f.canonical), maps.Keys(f.compatible), maps.Keys(f.classes), syllables.All())
	return slices.Values(slices.Compact(slices.Sorted(all)))
}

// entries returns the entry of each character and the parts that they refer to.
func (f *form) entries() (entries, parts []uint32) {
	entries = newEntries()
	for r, class := range f.classes {
		entries[r] = uint32(class) | normfmt.Attached
	}
	const second = normfmt.Second | normfmt.Attached | normfmt.Unstable
	for _, pair := range f.pairs {
		entries[pair[1]] |= second
	}
	if f.composes {
		for r := range ucd.Range(normfmt.FirstVowel, normfmt.LastVowel).Extend(normfmt.FirstTrail, normfmt.LastTrail).All() {
			entries[r] |= second
		}
	}
	for r := range f.notable() {
		text := f.decompose(r)
		if text[0] == r {
			continue
		}
		entries[r] |= normfmt.Decomposes | entries[text[0]]&normfmt.Attached
		if recomposes := f.composes && normfmt.IsSyllable(r) || f.pairs[r] != nil && f.compatible[r] == nil; !recomposes {
			entries[r] |= normfmt.Unstable
		}
		if !normfmt.IsSyllable(r) {
			entries[r] |= uint32(len(parts)) << normfmt.PartsShift
			for _, p := range text {
				parts = append(parts, uint32(p))
			}
			parts[len(parts)-1] |= normfmt.LastPart
		}
	}
	return entries, parts
}

func (f *form) pairTable() format.Table {
	var records []uint64
	for r, pair := range f.pairs {
		records = append(records, (uint64(pair[0])<<normfmt.PairShift|uint64(pair[1]))<<normfmt.PairShift|uint64(r))
	}
	slices.Sort(records)
	return tables.Numbers(records)
}

func (f *form) link() link {
	var unchanged [utf8.RuneSelf]byte
	for b := range unchanged {
		unchanged[b] = byte(b)
	}
	entries, parts := f.entries()
	step := &norm.UnicodeForm{
		Sieve: buildSieve(&unchanged, cover(entries, normfmt.Notable)),
		Chars: tables.Chars(entries, 0),
		Parts: tables.Numbers(parts),
		Pairs: f.pairTable(),
	}
	seams := &formSeams{form: f, stage: step, grown: map[rune][]rune{}}
	for _, r := range slices.Sorted(maps.Keys(f.pairs)) {
		if f.compatible[r] == nil { // else the form never leaves it
			base := f.decompose(r)[0]
			seams.grown[base] = append(seams.grown[base], r)
		}
	}
	return link{name: f.name, stage: step, cut: seams.cut, writes: func(r rune) bool {
		isJamo := r >= normfmt.FirstLead && r <= normfmt.LastTrail
		return isJamo || step.Chars.Get(r) != 0 || slices.ContainsFunc(parts, func(p uint32) bool { return rune(p&^normfmt.LastPart) == r })
	}}
}

type formSeams struct {
	*form
	stage *norm.UnicodeForm
	grown map[rune][]rune // the composites that start with a character
}

// cut needs both characters to start a cluster. The left one is then a cluster by itself.
func (f *formSeams) cut(dst []unit.Seam, s unit.Seam) ([]unit.Seam, bool) {
	left, right := f.stage.Chars.Get(s.Left), f.stage.Chars.Get(s.Right)
	if (left|right)&normfmt.Attached != 0 {
		return dst, false
	}
	switch {
	case left&normfmt.Unstable == 0:
	case f.composes:
		_, s.Left = edges(f.stage.Normalize(stage.Text{S: string(s.Left)}, new(stage.Buffer), false).S)
	default:
		parts := f.decompose(s.Left)
		s.Left = parts[len(parts)-1]
	}
	if right&normfmt.Decomposes != 0 {
		s.Right = f.decompose(s.Right)[0]
	}
	if f.composes && s.Right >= normfmt.FirstLead && s.Right < normfmt.FirstVowel {
		return dst, false // hundreds of syllables could follow
	}
	return appendSeams(append(dst, s), []rune{s.Left}, f.grown[s.Right])
}
