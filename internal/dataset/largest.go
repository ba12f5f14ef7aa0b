package dataset

import "github.com/tokgen/tokgen/runtime/tok"

// LargestID depends on the tokenizer alone, so that all shards of a corpus agree in width. A
// template may hold an id that the vocabulary lacks.
func LargestID(t *tok.Tokenizer) tok.ID {
	largest := tok.ID(max(t.VocabSize(), 1) - 1)
	for _, slot := range t.Impl.Engine().Post.Single {
		largest = max(largest, slot.ID)
	}
	return largest
}
