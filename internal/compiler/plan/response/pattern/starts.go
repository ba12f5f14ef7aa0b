package pattern

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/format/responsefmt"
)

// findStarts returns the first two bytes with which a match can go on from a step. They may hold
// too much, but never too little.
func findStarts(p *responsefmt.Pattern, step uint32) (first, second responsefmt.Bytes) {
	first, after := nextBytes(p, []uint32{step})
	if after == nil || first.Has(responsefmt.Spacer[0]) {
		return first, allBytes()
	}
	second, _ = nextBytes(p, after)
	if first[2]|first[3] != 0 { // the rest of a character follows
		second[2] = math.MaxUint64
	}
	return first, second
}

// Hasten lets a group that is OpenEnded pass over text without trying to end at each character.
func (c *Compiled) Hasten(name string) {
	bound := uint32(2*slices.Index(c.Groups, name) + 1)
	end := slices.Index(c.Steps, responsefmt.Step{Op: responsefmt.OpSave, X: bound})
	if end < 1 || c.Steps[end-1].Op != responsefmt.OpJump {
		return
	}
	c.Ends, c.EndsSecond = findStarts(c.Pattern, uint32(end))
	c.Steps[end-1].Op = responsefmt.OpSkip
	c.Steps[end-1].Y = bound
}

func allBytes() responsefmt.Bytes {
	return responsefmt.Bytes{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
}

// nextBytes returns the bytes with which a match can go on from the given steps, and the steps
// that follow those. There are none if it can go on with anything.
func nextBytes(p *responsefmt.Pattern, from []uint32) (set responsefmt.Bytes, after []uint32) {
	seen := map[uint32]bool{}
	for len(from) > 0 {
		at := from[0]
		from = from[1:]
		if seen[at] {
			continue
		}
		seen[at] = true
		switch s := p.Steps[at]; s.Op {
		case responsefmt.OpChar:
			addRange(&set, s.X, s.X+1)
			after = append(after, at+1)
		case responsefmt.OpSet:
			for i := 0; i < len(p.Sets[s.X]); i += 2 {
				addRange(&set, p.Sets[s.X][i], p.Sets[s.X][i+1])
			}
			after = append(after, at+1)
		case responsefmt.OpFork:
			from = append(from, s.X, s.Y)
		case responsefmt.OpJump, responsefmt.OpNotAhead:
			from = append(from, s.X)
		case responsefmt.OpSave, responsefmt.OpEdge, responsefmt.OpStart, responsefmt.OpBegun, responsefmt.OpAhead, responsefmt.OpAtomic:
			from = append(from, at+1)
		case responsefmt.OpEnd: // no byte follows
		default:
			return allBytes(), nil
		}
	}
	return set, after
}

// addRange adds the first bytes of the characters from low up to high.
func addRange(set *responsefmt.Bytes, low, high uint32) {
	for r := low; r < min(high, utf8.RuneSelf); r++ {
		set.Add(byte(r))
	}
	if high > utf8.RuneSelf {
		for b := leadByte(max(low, utf8.RuneSelf)); b <= leadByte(high-1); b++ {
			set.Add(b)
		}
	}
	if low <= responsefmt.SpacerChar && responsefmt.SpacerChar < high {
		set.Add(responsefmt.Spacer[0])
	}
}

// leadByte is that of a code point beyond ASCII, even of a surrogate.
func leadByte(r uint32) byte {
	switch {
	case r < 1<<11:
		return 0xC0 | byte(r>>6)
	case r < 1<<16:
		return 0xE0 | byte(r>>12)
	}
	return 0xF0 | byte(r>>18)
}
