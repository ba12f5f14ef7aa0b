package post

import (
	"slices"

	"github.com/tokgen/tokgen/internal/engine/stage"
)

// inner is the part of Single between Before and After.
func (p *Processor) inner() []Slot { return p.Single[len(p.Before) : len(p.Single)-len(p.After)] }

// Copies returns how often the single template has the text.
func (p *Processor) Copies() (n int) {
	if !p.Irregular {
		return 1
	}
	for _, s := range p.inner() {
		n += int(s.Sequence)
	}
	return n
}

// Added returns how many tokens the single template adds.
func (p *Processor) Added() int {
	if p.Irregular {
		return len(p.Single) - p.Copies()
	}
	return len(p.Before) + len(p.After)
}

// Repeat replaces s[first:], which stands for a text's tokens, as an Irregular template asks. With
// tokens it also puts in what fixed makes of those that lie between the copies.
func Repeat[T any](p *Processor, s []T, first int, tokens bool, fixed func(id uint32) T) []T {
	text := slices.Clone(s[first:])
	s = s[:first]
	for _, slot := range p.inner() {
		if slot.Sequence != 0 {
			s = append(s, text...)
		} else if tokens {
			s = append(s, fixed(slot.ID))
		}
	}
	return s
}

// RepeatIDs is Repeat for ids.
func (p *Processor) RepeatIDs(ids []uint32, first int, tokens bool) []uint32 {
	return Repeat(p, ids, first, tokens, func(id uint32) uint32 { return id })
}

// RepeatWords is Repeat for the indexes of words.
func (p *Processor) RepeatWords(words []int, first int, tokens bool) []int {
	return Repeat(p, words, first, tokens, func(uint32) int { return -1 })
}

// RepeatLast is Repeat for the last n tokens of e.
func (p *Processor) RepeatLast(e *Encoding, n int, tokens bool) {
	e.IDs = p.RepeatIDs(e.IDs, len(e.IDs)-n, tokens)
	e.Spans = Repeat(p, e.Spans, len(e.Spans)-n, tokens, func(uint32) stage.Span { return stage.Span{} })
	if p.Trims() {
		e.Blanks = Repeat(p, e.Blanks, len(e.Blanks)-n, tokens, func(uint32) Blank { return Blank{} })
	}
	if e.WithWords {
		e.Words = p.RepeatWords(e.Words, len(e.Words)-n, tokens)
	}
}
