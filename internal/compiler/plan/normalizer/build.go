// Package normalizer plans a tokenizer's normalizers.
//
// Each normalizer is lowered to operations. Neighbouring operations that look at one
// character at a time are fused into one table.
package normalizer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/norm"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// MaxSteps is the most normalizers that one tokenizer may have.
const MaxSteps = 256

// Chain is a planned sequence of normalizers.
type Chain struct {
	Stages []stage.Normalizer

	links []link
}

// A link is a stage and what is proven about it.
type link struct {
	name  string
	stage stage.Normalizer
	// cut is Chain.Cut for this stage alone.
	cut func(dst []unit.Seam, s unit.Seam) ([]unit.Seam, bool)
	// writes reports whether a character can be in a text that the stage substitutes or inserts.
	writes func(rune) bool
	// deleted has the characters that shift the alignment when they start the input.
	deleted []rune
	// inserts says that the stage may put text before everything, with an empty span.
	inserts bool
}

// Build plans steps.
func Build(u *unit.Unit, steps []spec.Normalizer) (*Chain, error) {
	if len(steps) > MaxSteps {
		return nil, fmt.Errorf("%s: more than %d normalizers", steps[MaxSteps].Path, MaxSteps)
	}
	var ops []operation
	for _, step := range steps {
		lowered, err := lower(u, step)
		if err != nil {
			return nil, fmt.Errorf("%s%w", step.Path, err)
		}
		ops = append(ops, lowered...)
	}
	c := &Chain{links: fuse(absorbForms(ops))}
	c.Stages = stages(c.links)
	var names []string
	for i := range c.links {
		l := &c.links[i]
		earlier := c.links[:i]
		names = append(names, l.name)
		// If the first character expands to a deleted one and more, the shift could align
		// the right of a seam with offset zero.
		if slices.ContainsFunc(earlier, func(e link) bool { return slices.ContainsFunc(l.deleted, e.writes) }) {
			l.cut = cutNowhere
		}
		if l.inserts && i > 0 {
			c.Stages = []stage.Normalizer{&norm.NormSequence{Steps: stages(c.links)}}
		}
	}
	if len(names) > 0 {
		u.Note("normalizer passes", strings.Join(names, ", then "))
	}
	return c, nil
}

func stages(links []link) []stage.Normalizer {
	var out []stage.Normalizer
	for _, l := range links {
		out = append(out, l.stage)
	}
	return out
}

// Cut reports whether, for all x and y, normalizing x+Left and then, as a continuation,
// Right+y gives the text of the whole, with something on the left, and nothing on the right
// aligned with offset zero. If so, it appends every seam that s can become.
func (c *Chain) Cut(dst []unit.Seam, s unit.Seam) ([]unit.Seam, bool) {
	base := len(dst)
	dst = append(dst, s)
	for i := range c.links {
		end := len(dst)
		for j := base; j < end; j++ {
			var ok bool
			if dst, ok = c.links[i].cut(dst, dst[j]); !ok {
				return dst[:base], false
			}
		}
		results := dst[end:]
		dst = dst[:base]
		for _, r := range results {
			if !slices.Contains(dst[base:], r) {
				dst = append(dst, r)
			}
		}
	}
	return dst, true
}

func cutNowhere(dst []unit.Seam, _ unit.Seam) ([]unit.Seam, bool) { return dst, false }

// none stands for the first or last character of an empty text.
const none rune = -1

// edges returns the first and last character of s.
func edges(s string) (first, last rune) {
	first, last = none, none
	for i, r := range s {
		last = r
		if i == 0 {
			first = r
		}
	}
	return first, last
}

// appendSeams appends every combination. A side that can vanish proves nothing, because
// any character could take its place.
func appendSeams(dst []unit.Seam, lefts, rights []rune) ([]unit.Seam, bool) {
	for _, l := range lefts {
		for _, r := range rights {
			if l == none || r == none {
				return dst, false
			}
			dst = append(dst, unit.Seam{Left: l, Right: r})
		}
	}
	return dst, true
}
