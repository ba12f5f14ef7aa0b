package dataset

import "github.com/tokgen/tokgen/runtime/tok"

// LargestID depends on the tokenizer alone, so that all shards of a corpus agree in width.
func LargestID(t *tok.Tokenizer) (largest tok.ID) {
	for _, slot := range t.Impl.Engine().Post.Single {
		largest = max(largest, slot.ID)
	}
	for id := tok.ID(t.VocabSize()); id > largest; id-- {
		if _, ok := t.Token(id); ok {
			return id
		}
	}
	return largest
}
