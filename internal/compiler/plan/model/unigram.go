package model

import (
	"fmt"
	"math"

	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/unigram"
	"github.com/tokgen/tokgen/tables"
)

const (
	// unknownPenalty is how far below the least score an unknown character scores.
	unknownPenalty = 10
	// maxScore keeps the sum of any path finite.
	maxScore = 1e290
)

func (b *builder) unigram(out *Model) error {
	scores := make([]float64, 1+b.size)
	least := math.Inf(1)
	largest := 0.0
	scores[0] = math.Inf(-1)
	for _, t := range b.Vocab {
		if t.Hidden {
			continue
		}
		if math.Abs(t.Score) > maxScore {
			return fmt.Errorf("model.vocab[%d]: the score %g is past the limit of ±%g", t.ID, t.Score, maxScore)
		}
		scores[1+t.ID] = t.Score
		least = min(least, t.Score)
		largest = max(largest, math.Abs(t.Score))
	}
	trie, _ := tables.Trie(b.words, "")
	out.Stage = &unigram.Unigram{
		Trie: trie, Scores: tables.Numbers(scores), Fallback: b.addFallback(),
		Unknown: b.unknown(), UnknownScore: math.Float64bits(min(least, maxScore) - unknownPenalty), Narrow: b.Narrow,
	}
	yields := b.yieldsItself(out.Stage)
	if largest+unknownPenalty <= unigram.MaxCutScore && !b.Narrow {
		out.Junctions = b.unigramJunctions()
		b.dropFragile(out.Stage, yields)
	}
	out.Words = b.wordTable(yields, 0)
	return nil
}

// unigramJunctions joins what tokens span, and any two characters that might be unknown, as
// those fuse. It counts all but ASCII among them, so the cuts are around punctuation.
func (b *builder) unigramJunctions() *junction.Junctions {
	joints := newJoints()
	var known [256]bool
	for _, w := range b.words {
		joints.joinAll(w.Text)
		known[w.Text[0]] = known[w.Text[0]] || len(w.Text) == 1 && !b.Controls[w.Entry]
	}
	if b.HasUnk { // the unknown token's own spelling fuses too
		if text, _ := b.Spelling.Store(b.Vocab[b.UnkID].Text); text != "" {
			known[text[0]], known[text[len(text)-1]] = false, false
		}
	}
	for pair := range 1 << 16 {
		if before, after := byte(pair), byte(pair>>8); !known[before] && !known[after] {
			joints.joinBytes(before, after)
		}
	}
	j := joints.add(b.u)
	j.Lead = 0xFF
	j.ASCII = true
	j.Contextual = true
	j.MaxPiece = unigram.MaxCutPiece
	return j
}

// dropFragile clears yields for the words that come out whole only by a near tie.
func (b *builder) dropFragile(algorithm stage.Model, yields []bool) {
	var buf stage.Buffer
	batch := stage.Words{List: make([]stage.Word, 1)}
	for i, w := range b.words {
		batch.Text = w.Text
		batch.List[0] = stage.Word{End: uint32(len(w.Text))}
		batch.IDs = batch.IDs[:0]
		algorithm.Encode(&batch, &buf)
		yields[i] = yields[i] && !batch.List[0].Fragile
	}
}
