// Package pretok holds the pre-tokenizers: the steps that cut text into the pieces that
// a model encodes one by one.
package pretok

import (
	"slices"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

// A Matcher divides a piece into stretches: its matches, and the gaps between them. The
// steps in this file differ in what they make of the stretches.

// matchState is what a step with a Matcher keeps in its Buffer.
type matchState struct {
	bounds []uint32
	buf    stage.Buffer
}

// findMatches returns the start and end of each match in text, until its next call.
func findMatches(m stage.Matcher, text string, buf *stage.Buffer) []uint32 {
	s := stage.Scratch[matchState](buf)
	s.bounds = m.AppendMatches(s.bounds[:0], text, &s.buf)
	return s.bounds
}

// extend lengthens s by n elements and also returns them.
func extend(s []uint32, n int) (all, added []uint32) {
	all = slices.Grow(s, n)[:len(s)+n]
	return all, all[len(s):]
}

// startCuts returns a list of cuts in buf's memory, with the one at zero.
func startCuts(buf *stage.Buffer) []uint32 { return append(buf.Starts[:0], 0) }

// setCuts makes p's pieces the stretches between cuts, which begin with zero.
func setCuts(p *stage.Pieces, buf *stage.Buffer, cuts []uint32) {
	buf.Starts = cuts
	p.Starts, p.Ends = cuts[:len(cuts)-1], cuts[1:]
}

// setPieces gives p the pieces that a step has collected in buf.
func setPieces(p *stage.Pieces, buf *stage.Buffer, starts, ends []uint32) {
	buf.Starts, buf.Ends = starts, ends
	p.Starts, p.Ends = starts, ends
}

// KeepMatches makes each match a piece and drops the gaps.
type KeepMatches struct {
	Matcher stage.Matcher
	Tiles   bool // the matches cover every text, and none is empty
}

// Split implements stage.PreTokenizer.
func (k *KeepMatches) Split(p *stage.Pieces, buf *stage.Buffer, _ bool) {
	if k.Tiles && p.Tiled {
		k.tile(p, buf)
		return
	}
	starts, ends := buf.Starts[:0], buf.Ends[:0]
	for i, base := range p.Starts {
		bounds := findMatches(k.Matcher, p.S[base:p.Ends[i]], buf)
		var from, to []uint32
		starts, from = extend(starts, len(bounds)/2)
		ends, to = extend(ends, len(from))
		n := 0
		for ; len(bounds) >= 2; bounds = bounds[2:] {
			from[n], to[n] = base+bounds[0], base+bounds[1]
			if bounds[0] < bounds[1] {
				n++
			}
		}
		kept := len(starts) - len(from) + n
		starts, ends = starts[:kept], ends[:kept]
	}
	setPieces(p, buf, starts, ends)
	p.Tiled = false
}

func (k *KeepMatches) tile(p *stage.Pieces, buf *stage.Buffer) {
	cuts := startCuts(buf)
	for i, base := range p.Starts {
		bounds := findMatches(k.Matcher, p.S[base:p.Ends[i]], buf)
		var to []uint32
		cuts, to = extend(cuts, len(bounds)/2)
		for j := range to {
			to[j] = base + bounds[2*j+1]
		}
	}
	setCuts(p, buf, cuts)
}

// The two kinds of stretch, as indexes.
const (
	gap = iota
	match
)

// SplitStretches makes each stretch a piece, but for those that it drops or joins.
type SplitStretches struct {
	Matcher stage.Matcher
	// Drop and Join are indexed by 0 for a gap and 1 for a match. Join[a][b] tells that a
	// stretch of kind b continues the piece of an a before it. Only one of them is used.
	Drop [2]bool
	Join [2][2]bool
}

// Split implements stage.PreTokenizer.
func (s *SplitStretches) Split(p *stage.Pieces, buf *stage.Buffer, _ bool) {
	c := collector{rule: s, starts: buf.Starts[:0], ends: buf.Ends[:0]}
	for i, base := range p.Starts {
		c.at = base
		c.open = false
		bounds := findMatches(s.Matcher, p.S[base:p.Ends[i]], buf)
		for ; len(bounds) >= 2; bounds = bounds[2:] {
			if start := base + bounds[0]; start > c.at {
				c.add(gap, start)
			}
			c.add(match, base+bounds[1])
		}
		if p.Ends[i] > c.at {
			c.add(gap, p.Ends[i])
		}
	}
	setPieces(p, buf, c.starts, c.ends)
	p.Tiled = p.Tiled && !c.dropped
}

// collector turns stretches into pieces.
type collector struct {
	rule         *SplitStretches
	starts, ends []uint32
	at           uint32 // the end of the last stretch
	last         int    // its kind
	open         bool   // it belongs to the last piece; an empty match may belong to none
	dropped      bool
}

func (c *collector) add(kind int, end uint32) {
	switch {
	case c.rule.Drop[kind]:
		c.dropped = true
	case c.open && c.rule.Join[c.last][kind]:
		c.ends[len(c.ends)-1] = end
	default:
		if c.open = end > c.at; c.open {
			c.starts, c.ends = append(c.starts, c.at), append(c.ends, end)
		}
	}
	c.at = end
	c.last = kind
}
