package model

import (
	"encoding/binary"
	"math"

	"github.com/tokgen/tokgen/runtime/tokimpl"
)

// unknownPenalty is how far below the least score an unknown character scores.
const unknownPenalty = 10

func (b *builder) unigram() *tokimpl.Unigram {
	scores, least := make([]byte, 8*b.size), math.Inf(1)
	for _, t := range b.Vocab {
		binary.LittleEndian.PutUint64(scores[8*t.ID:], math.Float64bits(t.Score))
		least = min(least, t.Score)
	}
	trie, _ := b.u.Blob.AddTrie("token trie", b.words, "")
	return &tokimpl.Unigram{
		Trie: trie, Scores: b.u.Blob.Add("scores", scores), Fallback: b.addFallback(),
		Unknown: b.unknown(), UnknownScore: math.Float64bits(least - unknownPenalty),
	}
}
