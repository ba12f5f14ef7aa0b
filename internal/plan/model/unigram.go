package model

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/tokgen/tokgen/runtime/tokimpl"
)

const (
	// unknownPenalty is how far below the least score an unknown character scores.
	unknownPenalty = 10
	// maxScore keeps the sum of any path finite.
	maxScore = 1e290
)

func (b *builder) unigram(out *Model) error {
	scores, least, largest := make([]byte, 8*(1+b.size)), math.Inf(1), 0.0
	binary.LittleEndian.PutUint64(scores, math.Float64bits(math.Inf(-1)))
	for _, t := range b.Vocab {
		if math.Abs(t.Score) > maxScore {
			return fmt.Errorf("model.vocab[%d]: the score %g is past the limit of ±%g", t.ID, t.Score, maxScore)
		}
		binary.LittleEndian.PutUint64(scores[8*(1+t.ID):], math.Float64bits(t.Score))
		least, largest = min(least, t.Score), max(largest, math.Abs(t.Score))
	}
	trie, _ := b.u.Blob.AddTrie("token trie", b.words, "")
	out.Stage = &tokimpl.Unigram{
		Trie: trie, Scores: b.u.Blob.Add("scores", scores), Fallback: b.addFallback(),
		Unknown: b.unknown(), UnknownScore: math.Float64bits(min(least, maxScore) - unknownPenalty),
	}
	yields := b.yieldsItself(out.Stage)
	if largest+unknownPenalty <= tokimpl.UnigramMaxCutScore {
		out.Junctions = b.unigramJunctions()
		b.dropFragile(out.Stage, yields)
	}
	out.Words = b.wordTable(yields, 0)
	return nil
}

// unigramJunctions joins what tokens span, and any two characters that might be unknown, as
// those fuse. It counts all but ASCII among them, so the cuts are around punctuation.
func (b *builder) unigramJunctions() *tokimpl.Junctions {
	joints := newJoints()
	var known [256]bool
	for _, w := range b.words {
		joints.joinAll(w.Text)
		known[w.Text[0]] = known[w.Text[0]] || len(w.Text) == 1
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
	j.Lead, j.ASCII, j.MaxPiece = 0xFF, true, tokimpl.UnigramMaxCutPiece
	return j
}

// dropFragile clears yields for the words that come out whole only by a near tie.
func (b *builder) dropFragile(algorithm tokimpl.Algorithm, yields []bool) {
	var buf tokimpl.Buffer
	batch := tokimpl.Words{List: make([]tokimpl.Word, 1)}
	for i, w := range b.words {
		batch.Text, batch.List[0], batch.IDs = w.Text, tokimpl.Word{End: uint32(len(w.Text))}, batch.IDs[:0]
		algorithm.Encode(&batch, &buf)
		yields[i] = yields[i] && !batch.List[0].Fragile
	}
}
