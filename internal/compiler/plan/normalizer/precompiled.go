package normalizer

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/engine/norm"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
	"github.com/tokgen/tokgen/tables"
	"github.com/tokgen/tokgen/tables/normdata"
)

func graphemeEntries() []uint32 {
	entries := newEntries()
	for name, value := range map[normdata.Name]uint32{
		normdata.Control:        normfmt.Control,
		normdata.Extend:         normfmt.Extend,
		normdata.SpacingMark:    normfmt.SpacingMark,
		normdata.Prepend:        normfmt.Prefix,
		normdata.JamoL:          normfmt.JamoL,
		normdata.JamoV:          normfmt.JamoV,
		normdata.JamoT:          normfmt.JamoT,
		normdata.Pictographic:   normfmt.Pictographic,
		normdata.Consonant:      normfmt.Consonant,
		normdata.ConjunctExtend: normfmt.ConjunctExtend,
		normdata.Linker:         normfmt.Linker,
	} {
		for r := range name.Set().All() {
			entries[r] |= value
		}
	}
	for r := rune(normfmt.FirstSyllable); r <= normfmt.LastSyllable; r++ {
		entries[r] = normfmt.SyllableLVT
		if _, _, trail := normfmt.SplitSyllable(r); trail == 0 {
			entries[r] = normfmt.SyllableLV
		}
	}
	entries['\r'] = normfmt.Control | normfmt.CR
	entries['\n'] = normfmt.Control | normfmt.LF
	entries['\u200D'] |= normfmt.Extend | normfmt.ZWJ
	return entries
}

// binds reports whether a character can make a short cluster with another, or carry one on.
func binds(grapheme uint32) bool {
	class := grapheme & normfmt.ClassMask
	return class == normfmt.Extend || class == normfmt.SpacingMark || class == normfmt.Prefix ||
		grapheme&(normfmt.CR|normfmt.ConjunctExtend|normfmt.Linker) != 0
}

func precompiledLink(rules []charsmapRule) link {
	table := newCharTable()
	graphemes := graphemeEntries()
	seams := &precompiledSeams{starts: map[rune][]rune{}}
	var longer []byte
	var deleted []rune
	for _, rule := range rules {
		r, size := utf8.DecodeRuneInString(rule.key)
		first, last := edges(rule.text)
		if size == len(rule.key) {
			table.entries[r] = table.literal(rule.text)
		} else {
			longer = binary.LittleEndian.AppendUint64(longer, normfmt.Key(rule.key))
			longer = binary.LittleEndian.AppendUint32(longer, table.literal(rule.text))
			seams.starts[r] = append(seams.starts[r], first)
		}
		for _, c := range rule.text {
			table.written[c] = true
		}
		if rule.text == "" {
			deleted = append(deleted, r)
		}
		if graphemes[r]&normfmt.ClassMask == normfmt.Prefix && !slices.Contains(seams.prefixed, last) {
			seams.prefixed = append(seams.prefixed, last)
		}
	}
	for r, grapheme := range graphemes {
		if grapheme != 0 && binds(grapheme) {
			table.markContextual(rune(r))
		}
	}
	seams.stage = &norm.Precompiled{
		Map:       *table.build(),
		Graphemes: tables.Chars(graphemes, 0),
		Rules:     format.NewTable(longer),
	}
	_, seams.afterCRLF = edges(seams.stage.Normalize(stage.Text{S: "\r\n"}, new(stage.Buffer), false).S)
	return link{name: "Precompiled", stage: seams.stage, cut: seams.cut, writes: table.writes, deleted: deleted}
}

type precompiledSeams struct {
	stage     *norm.Precompiled
	starts    map[rune][]rune // how the longer rules for a character can make its cluster start
	prefixed  []rune          // how the rules for Prefix characters can make a cluster end
	afterCRLF rune
}

// cut needs a cluster boundary whatever precedes, and a left character that can only be
// in a short cluster with a Prefix or a CR.
func (p *precompiledSeams) cut(dst []unit.Seam, s unit.Seam) ([]unit.Seam, bool) {
	left, right := p.stage.Graphemes.Get(s.Left), p.stage.Graphemes.Get(s.Right)
	if normfmt.Joins(left, right) || binds(left) && left&normfmt.CR == 0 {
		return dst, false
	}
	_, last, _ := image(&p.stage.Map, s.Left)
	first, _, _ := image(&p.stage.Map, s.Right)
	lefts := append(append(make([]rune, 0, 4), last), p.prefixed...)
	if s.Left == '\n' {
		lefts = append(lefts, p.afterCRLF)
	}
	return appendSeams(dst, lefts, append(append(make([]rune, 0, 4), first), p.starts[s.Right]...))
}
