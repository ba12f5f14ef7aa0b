package plan

import (
	"fmt"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/pairs"
	"github.com/tokgen/tokgen/internal/compiler/plan/model"
	"github.com/tokgen/tokgen/internal/compiler/plan/normalizer"
	"github.com/tokgen/tokgen/internal/compiler/plan/pretokenizer"
	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/tables"
	"github.com/tokgen/tokgen/tables/ucd"
)

// proveAll tries every character of the Basic Multilingual Plane before each of
// format.SeamRights, and returns a bit for each pair that is proven.
func (p *prover) proveAll() map[rune]uint32 {
	rights := []rune(format.SeamRights)
	table := map[rune]uint32{}
	for left := range rune(utf8.RuneError) {
		if unicode.Is(unicode.Cs, left) || left >= 0xE000 && left < 0xF900 { // surrogates, private use
			continue
		}
		var proven uint32
		for i, right := range rights {
			if p.proves(unit.Seam{Left: left, Right: right}) {
				proven |= 1 << i
			}
		}
		if proven != 0 {
			table[left] = proven
		}
	}
	return table
}

func addBoundaries(u *unit.Unit, table map[rune]uint32) chars.Table {
	count := 0
	for _, proven := range table {
		count += bits.OnesCount32(proven)
	}
	if count == 0 {
		u.Note("shortcut", "no boundary is proven, so a text is always encoded whole")
	} else {
		u.Note("shortcut", fmt.Sprintf("%d pairs of characters are proven boundaries, for threads, readers, budgets and the prefix cache", count))
	}
	return tables.SparseChars(table, 0)
}

// A prover follows a seam through the pipeline.
type prover struct {
	raw, normalized *addedSeams
	normalizers     *normalizer.Chain
	steps           []pretokenizer.Step
	model           *model.Model
	seams           []unit.Seam
	none            bool // the template needs the whole text
}

func newProver(t *spec.Tokenizer, added []addedToken, chain *normalizer.Chain, steps []pretokenizer.Step, m *model.Model) *prover {
	// After a token of the first pass a new segment starts, which a continuation does not.
	marksStart := slices.ContainsFunc(t.Normalizers, func(n spec.Normalizer) bool {
		return n.Type == "Prepend" || n.Type == "Strip" && n.Left
	})
	return &prover{
		raw: newAddedSeams(added, false, marksStart), normalized: newAddedSeams(added, true, false),
		normalizers: chain, steps: steps, model: m,
	}
}

func (p *prover) proves(s unit.Seam) bool {
	if p.none || p.raw.touches(s) {
		return false
	}
	var ok bool
	if p.seams, ok = p.normalizers.Cut(p.seams[:0], s); !ok {
		return false
	}
	for _, s := range p.seams {
		if p.normalized.touches(s) {
			return false
		}
		s, verdict := pretokenizer.Cut(p.steps, s)
		if verdict == unit.Unproven || verdict == unit.Joined && !p.model.Separates(s) {
			return false
		}
	}
	return true
}

// addedSeams are the seams at which one pass of added tokens may match differently in the
// whole text and in its two sides.
type addedSeams struct {
	inside      *pairs.Map[bool]
	last, first map[rune]bool // the ends of tokens that look, or have an effect, past them
	// mayBeLeft has the left characters of inside and last, by their low bits. It spares
	// most of a million seams both look-ups.
	mayBeLeft [1 << 12]bool
}

func newAddedSeams(added []addedToken, normalized, marksStart bool) *addedSeams {
	s := &addedSeams{inside: pairs.New[bool](0), last: map[rune]bool{}, first: map[rune]bool{}}
	strips := false
	for _, a := range added {
		if a.Normalized != normalized {
			continue
		}
		text := []rune(a.pattern)
		for i, r := range text[1:] {
			*s.inside.Put(pairs.Of(uint32(text[i]), uint32(r))) = true
			*s.left(text[i]) = true
		}
		if marksStart || a.RStrip || a.SingleWord {
			s.last[text[len(text)-1]] = true
		}
		if a.SingleWord {
			s.first[text[0]] = true
		}
		strips = strips || a.LStrip || a.RStrip
	}
	if strips {
		for r := range ucd.MustLookup("White_Space").All() {
			s.last[r] = true
		}
	}
	for r := range s.last {
		*s.left(r) = true
	}
	return s
}

func (a *addedSeams) left(r rune) *bool { return &a.mayBeLeft[uint32(r)%uint32(len(a.mayBeLeft))] }

func (a *addedSeams) touches(s unit.Seam) bool {
	if len(a.first) > 0 && a.first[s.Right] {
		return true
	}
	return *a.left(s.Left) && (a.last[s.Left] || a.inside.Get(pairs.Of(uint32(s.Left), uint32(s.Right))))
}
