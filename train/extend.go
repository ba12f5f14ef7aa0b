package train

import (
	"fmt"
	"iter"

	"github.com/tokgen/tokgen/internal/compiler/plan"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/train/internal/words"
)

// prepareExtension returns what continues the base's merges on the counts. The new ones rank after
// all the old, so a text can only lose tokens by them.
func (j *job) prepareExtension() (learn func() error, err error) {
	if j.Model.Type != "BPE" {
		return nil, fmt.Errorf("%s: -extend needs a BPE model, and this is %s", j.Like, j.Model.Type)
	}
	base, err := plan.Compile(j.Tokenizer, false)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", j.Like, err)
	}
	v := &vocabulary{tokens: j.Model.Vocab, ids: map[string]uint32{}, next: uint32(base.Model.Vocabulary.Text.Len())}
	for _, a := range j.Added {
		v.ids[a.Content] = a.ID
	}
	for _, t := range v.tokens {
		v.ids[t.Text] = t.ID
	}
	if int(v.next)+j.Extend > spec.MaxID+1 {
		return nil, fmt.Errorf("-extend %d would pass the limit of %d tokens", j.Extend, spec.MaxID+1)
	}
	return func() error {
		old := len(v.tokens)
		l := words.Lay(j.encoded(base.Model, v))
		j.forget()
		err := j.merge(l, v, j.Extend)
		j.Model.Vocab = v.tokens
		if err == nil && len(v.tokens)-old < j.Extend {
			j.warnf("the corpus fills only %d of the %d tokens of -extend", len(v.tokens)-old, j.Extend)
		}
		return err
	}, nil
}

// encoded yields the words as the base's tokens. One that stands in for other text is a wall.
func (j *job) encoded(m *engine.Model, v *vocabulary) iter.Seq2[[]uint32, int64] {
	standIn := make([]bool, v.next)
	if j.Model.HasUnk {
		standIn[j.Model.UnkID] = true
	}
	for b := 0; j.Model.ByteFallback && b < 256; b++ {
		if id, ok := v.ids[fmt.Sprintf("<0x%02X>", b)]; ok {
			standIn[id] = true
		}
	}
	return func(yield func([]uint32, int64) bool) {
		var (
			ids   []uint32
			spans []stage.Span
			buf   stage.Buffer
		)
		for word, count := range j.counts.All() {
			word = j.spelling.Restore(word)
			if _, whole := v.ids[word]; whole && j.Model.IgnoreMerges {
				continue
			}
			word, _ = m.Vocabulary.Spelling.Store(word)
			ids, spans = m.Algorithm.AppendTokens(ids[:0], spans[:0], word, &buf)
			for i, id := range ids {
				if standIn[id] {
					ids[i] = words.Wall
				}
			}
			if len(ids) > 1 && !yield(ids, count) {
				return
			}
		}
	}
}
