package tok

import "errors"

// EncodeWords returns the ids of a text that is already split into words, and the index of each
// one's word, which is -1 for the template's tokens. It equals the reference's is_pretokenized.
func (t *Tokenizer) EncodeWords(words []string) (ids []ID, index []int) {
	before, after := t.template()
	ids, index = t.appendWords(append(ids, before...), fill(nil, len(before), -1), words)
	if p := &t.Impl.Engine().Post; p.Irregular {
		ids = p.RepeatIDs(ids, len(before), t.opts.AddSpecial)
		index = p.RepeatWords(index, len(before), t.opts.AddSpecial)
	}
	return append(ids, after...), fill(index, len(ids)+len(after), -1)
}

func (t *Tokenizer) appendWords(ids []ID, index []int, words []string) ([]ID, []int) {
	s := borrowScratch()
	ids, s.ends = t.Impl.Engine().AppendEach(ids, s.ends[:0], words, t.bareModeAt(false), nil, nil)
	for word, end := range s.ends {
		index = fill(index, end, word)
	}
	s.release()
	return ids, index
}

// fill lengthens s to n with copies of v.
func fill(s []int, n, v int) []int {
	for len(s) < n {
		s = append(s, v)
	}
	return s
}

// EncodeWordTensors is [Tokenizer.EncodeTensors] for texts that are already split into words. It
// always fills Tensors.Words, and takes no Layout.Spans.
func (t *Tokenizer) EncodeWordTensors(dst *Tensors, first, second [][]string, l Layout) error {
	l.Words = true
	if l.Spans {
		return errors.New("tok: EncodeWordTensors gives words, not spans")
	}
	return t.encodeTensors(dst, tensorBatch{Layout: l, words: [2][][]string{first, second}, counts: [2]int{len(first), len(second)}, pair: second != nil})
}
