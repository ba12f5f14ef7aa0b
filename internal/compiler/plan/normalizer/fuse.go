package normalizer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/engine/norm"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/internal/format/normfmt"
	"github.com/tokgen/tokgen/tables"
)

// maxFusedPool is the size of replacement texts beyond which two tables beat one.
const maxFusedPool = 64 << 10

// fuse builds the links for ops, with one table for each run of rules.
func fuse(ops []operation) []link {
	var links []link
	var run []*rule
	for _, op := range ops {
		if op.rule != nil {
			run = append(run, op.rule)
			continue
		}
		links = append(links, fuseRules(run)...)
		run = nil
		if op.form != nil {
			op.link = op.form.link()
		}
		links = append(links, op.link)
	}
	return append(links, fuseRules(run)...)
}

func fuseRules(rules []*rule) []link {
	switch {
	case len(rules) == 0:
		return nil
	case len(rules) == 1 && rules[0].alone != nil:
		return []link{*rules[0].alone}
	}
	table, fits := tabulate(rules)
	if !fits {
		half := len(rules) / 2
		return append(fuseRules(rules[:half]), fuseRules(rules[half:])...)
	}
	var names []string
	var unfused []operation
	for _, r := range rules {
		names = append(names, r.name)
		table.dropBad = table.dropBad || r.dropBad
		if unfused = append(unfused, r.unfused...); r.unfused == nil {
			unfused = append(unfused, operation{rule: r})
		}
	}
	m := table.build()
	if table.contextual {
		m.Unfused = &norm.NormSequence{Steps: stages(fuse(unfused))}
	}
	return []link{{
		name:   "one table (" + strings.Join(names, " + ") + ")",
		stage:  m,
		writes: table.writes,
		cut: func(dst []unit.Seam, s unit.Seam) ([]unit.Seam, bool) {
			_, left, leftSettled := image(m, s.Left)
			right, _, rightSettled := image(m, s.Right)
			if !leftSettled || !rightSettled {
				return dst, false
			}
			return appendSeams(dst, []rune{left}, []rune{right})
		},
	}}
}

// tabulate runs every character that some rule changes through all of them. It gives up
// if the results are large, which those of a single rule never are.
func tabulate(rules []*rule) (*charTable, bool) {
	table := newCharTable()
	seen := make([]bool, utf8.MaxRune+1)
	var text, next []rune
	for _, source := range rules {
		for r := range source.changes {
			if seen[r] {
				continue
			}
			seen[r] = true
			text = append(text[:0], r)
			settled := true
			for _, rule := range rules {
				var ok bool
				next, ok = rule.applyAll(next[:0], text)
				text, next = next, text
				settled = settled && ok
				if len(text) > maxText/utf8.UTFMax || len(table.pool) > maxFusedPool {
					return nil, false
				}
			}
			table.set(r, text)
			if !settled {
				table.markContextual(r)
			}
		}
	}
	return table, true
}

func (r *rule) applyAll(dst, text []rune) ([]rune, bool) {
	settled := true
	for _, c := range text {
		var ok bool
		dst, ok = r.apply(dst, c)
		settled = settled && ok
	}
	return dst, settled
}

// image returns the edges of what r becomes on its own, and whether it does so anywhere.
func image(m *norm.CharMap, r rune) (first, last rune, settled bool) {
	if m.Chars.Get(r) == normfmt.Keep {
		return r, r, true
	}
	text, settled := m.AppendChar(make([]byte, 0, 16), r)
	first, last = edges(string(text))
	return first, last, settled
}

// maxText is the longest replacement in a table, in bytes.
const maxText = 255

// A charTable is a CharMap under construction.
type charTable struct {
	entries             []uint32
	pool                []byte
	pooled              map[string]uint32
	written             []bool
	dropBad, contextual bool
}

func newCharTable() *charTable {
	return &charTable{entries: newEntries(), pooled: map[string]uint32{}, written: make([]bool, utf8.MaxRune+1)}
}

func (t *charTable) writes(r rune) bool { return t.written[r] }

func (t *charTable) set(r rune, text []rune) {
	switch {
	case len(text) == 1 && text[0] == r:
		return
	case slices.Equal(text, []rune{' ', r, ' '}):
		t.entries[r] = normfmt.Padded
	case normfmt.IsSyllable(r) && slices.Equal(text, jamo(r)):
		t.entries[r] = normfmt.Jamo
	default:
		t.entries[r] = t.literal(string(text))
	}
	for _, c := range text {
		t.written[c] = true
	}
}

func (t *charTable) markContextual(r rune) {
	t.entries[r] |= normfmt.Contextual
	t.contextual = true
}

// literal returns an entry that gives text whatever it replaces.
func (t *charTable) literal(text string) uint32 {
	if len(text) <= normfmt.MaxInline {
		entry := normfmt.Inline + uint32(len(text))
		for i := range len(text) {
			entry |= uint32(text[i]) << (8 + 8*i)
		}
		return entry
	}
	if _, ok := t.pooled[text]; !ok {
		t.pooled[text] = normfmt.Pooled | uint32(len(t.pool))<<8
		t.pool = append(append(t.pool, byte(len(text))), text...)
	}
	return t.pooled[text]
}

func (t *charTable) build() *norm.CharMap {
	var ascii [utf8.RuneSelf]byte
	for b := range ascii {
		switch entry := t.entries[b]; {
		case entry == normfmt.Keep:
			ascii[b] = byte(b)
		case byte(entry) == normfmt.Inline+1:
			ascii[b] = byte(entry >> 8)
		default:
			ascii[b] = normfmt.Stop
		}
	}
	boxes := []box{anyNonASCII()}
	if !t.dropBad {
		boxes = cover(t.entries, ^uint32(0))
	}
	return &norm.CharMap{
		Sieve:   buildSieve(&ascii, boxes),
		Chars:   tables.Chars(t.entries, 0),
		Pool:    format.NewTable(t.pool),
		Narrow:  tables.Numbers(t.narrow()),
		DropBad: t.dropBad,
	}
}

func (t *charTable) narrow() []uint32 {
	table := make([]uint32, normfmt.NarrowEntries)
	for r, entry := range t.entries[:1<<11] {
		if entry == normfmt.Keep {
			entry = t.literal(string(rune(r)))
		}
		if r >= utf8.RuneSelf {
			r += utf8.RuneSelf
		}
		if byte(entry) <= normfmt.Inline+normfmt.MaxInline {
			table[r] = entry
		}
	}
	return table
}

// newEntries returns a zero for every code point.
func newEntries() []uint32 { return make([]uint32, utf8.MaxRune+1) }
