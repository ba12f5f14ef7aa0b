package normalizer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format/normfmt"
	"github.com/tokgen/tokgen/internal/plan/unit"
	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// maxFusedPool is the size of replacement texts beyond which two tables beat one.
const maxFusedPool = 64 << 10

// fuse builds the links for ops, with one table for each run of rules.
func fuse(u *unit.Unit, ops []operation) []link {
	var links []link
	var run []*rule
	for _, op := range ops {
		if op.rule != nil {
			run = append(run, op.rule)
			continue
		}
		links, run = append(links, fuseRules(u, run)...), nil
		if op.form != nil {
			op.link = op.form.link(u)
		}
		links = append(links, op.link)
	}
	return append(links, fuseRules(u, run)...)
}

func fuseRules(u *unit.Unit, rules []*rule) []link {
	switch {
	case len(rules) == 0:
		return nil
	case len(rules) == 1 && rules[0].alone != nil:
		return []link{*rules[0].alone}
	}
	table, fits := tabulate(rules)
	if !fits {
		half := len(rules) / 2
		return append(fuseRules(u, rules[:half]), fuseRules(u, rules[half:])...)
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
	m := table.build(u)
	if table.contextual {
		m.Unfused = &tokimpl.NormSequence{Steps: stages(fuse(u, unfused))}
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
			seen[r], text = true, append(text[:0], r)
			settled := true
			for _, rule := range rules {
				var ok bool
				next, ok = rule.applyAll(next[:0], text)
				text, next, settled = next, text, settled && ok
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
func image(m *tokimpl.CharMap, r rune) (first, last rune, settled bool) {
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

func (t *charTable) build(u *unit.Unit) *tokimpl.CharMap {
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
	return &tokimpl.CharMap{
		Sieve:   buildSieve(u, &ascii, boxes),
		Chars:   buildTrie(u, "character map", t.entries),
		Pool:    u.Blob.Add("character map texts", t.pool),
		Narrow:  u.Blob.AddUint32("character map narrow", t.narrow()),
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
