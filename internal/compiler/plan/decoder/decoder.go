// Package decoder plans a file's chain of decoders. It runs as much of the chain as it
// can on each token ahead of time, and leaves the rest to run-time steps.
package decoder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/decode"
)

// Token is what the reference knows about one id.
type Token struct {
	Text    string
	Known   bool // false for a gap among the ids
	Special bool // skip_special_tokens drops it
}

// planner moves actions from the front of a chain into the tokens' texts.
type planner struct {
	tokens []Token
	rest   []action // what the texts do not include yet
	// Each token's text in the middle of a sequence and, where that can differ, at its
	// first or its last place.
	middle, first, last []string
	isByte              []bool
}

// Build plans t's decoders for tokens, which are indexed by id.
func Build(u *unit.Unit, t *spec.Tokenizer, tokens []Token) (decode.Decoder, error) {
	if len(t.Decoders) == 1 && t.Decoders[0].Type == "SentencePiece" {
		return buildPieces(u, t.Decoders[0].Pieces, tokens)
	}
	actions, err := lower(t)
	if err != nil {
		return decode.Decoder{}, err
	}
	p := planner{tokens: tokens, rest: actions}
	if err := p.precompute(); err != nil {
		return decode.Decoder{}, err
	}
	p.foldFallback()
	var d decode.Decoder
	d.Apart = len(p.rest) > 0 && !take[*decode.FuseTokens](&p)
	if !d.Apart {
		d.Lossy = take[*decode.MendText](&p)
		p.foldStrip()
	}
	if d.Steps, err = chain(u, p.rest); err != nil {
		return decode.Decoder{}, err
	}
	p.store(&d)
	if len(d.Steps) == 0 {
		u.Note("decoder", "every token's text is precomputed")
	} else {
		u.Note("decoder", fmt.Sprintf("%d of %d steps are left to run time", len(d.Steps), len(actions)))
	}
	return d, nil
}

// peek returns action i's step, if there is one and it is a T.
func peek[T decode.DecodeStep](p *planner, i int) (step T, ok bool) {
	if i < len(p.rest) {
		step, ok = p.rest[i].step.(T)
	}
	return step, ok
}

// take removes the next action if it is a T.
func take[T decode.DecodeStep](p *planner) bool {
	_, ok := peek[T](p, 0)
	if ok {
		p.rest = p.rest[1:]
	}
	return ok
}

// maxStoredGrowth keeps replacements that lengthen tokens a lot out of the tables.
const maxStoredGrowth = 16

// precompute runs the leading actions that look at one token, and at whether it stands at
// one end of the sequence.
func (p *planner) precompute() error {
	n := 0
	sees := token
	for _, a := range p.rest {
		both := sees | a.sees
		if both > isLast || sees&a.sees == isLast || a.growth > maxStoredGrowth {
			break
		}
		n++
		sees = both
	}
	// These steps are not stored, so their facts go to a unit of their own.
	steps, err := chain(new(unit.Unit), p.rest[:n])
	if err != nil {
		return err
	}
	p.rest = p.rest[n:]
	texts := make([]string, len(p.tokens))
	for id, t := range p.tokens {
		texts[id] = t.Text
	}
	p.middle = steps.Apply(texts, false, false)
	switch sees {
	case isFirst:
		p.first = steps.Apply(texts, true, false)
	case isLast:
		p.last = steps.Apply(texts, false, true)
	}
	return nil
}

// someEmpty reports whether a token has no text in the middle of a sequence.
func (p *planner) someEmpty() bool {
	for id, t := range p.tokens {
		if t.Known && p.middle[id] == "" {
			return true
		}
	}
	return false
}

// foldFallback stores byte tokens as their bytes, if the tokens are joined next. The
// whole is then valid UTF-8 only if each run is, unless an empty token can hide a run's end.
func (p *planner) foldFallback() {
	fallback, ok := peek[*decode.FallbackBytes](p, 0)
	_, fused := peek[*decode.FuseTokens](p, 1)
	if !ok || !fused && len(p.rest) > 1 || p.last != nil || p.someEmpty() {
		return
	}
	isByte := make([]bool, len(p.tokens))
	for id, text := range p.middle {
		_, isByte[id] = fallback.Byte(text)
		if p.first != nil {
			if _, ok := fallback.Byte(p.first[id]); ok != isByte[id] {
				return
			}
		}
	}
	for _, texts := range [][]string{p.middle, p.first} {
		for id, text := range texts {
			if b, ok := fallback.Byte(text); ok {
				texts[id] = string([]byte{b})
			}
		}
	}
	p.isByte = isByte
	p.rest = p.rest[1:]
}

// foldStrip turns stripping one ASCII character from the start of the whole text into a
// property of the first token.
func (p *planner) foldStrip() {
	s, ok := peek[*decode.StripEnds](p, 0)
	if !ok || s.Start != 1 || s.Stop != 0 || len(s.Char) != 1 || p.first != nil || p.last != nil || p.someEmpty() {
		return
	}
	p.first = slices.Clone(p.middle)
	p.rest = p.rest[1:]
	for id, text := range p.first {
		p.first[id] = strings.TrimPrefix(text, s.Char)
	}
}
