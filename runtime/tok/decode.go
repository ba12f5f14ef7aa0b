package tok

import (
	"cmp"
	"strconv"
)

// An UnknownIDError names the first id that decoding skipped because no token has it.
type UnknownIDError struct{ ID ID }

func (e *UnknownIDError) Error() string {
	return "tok: unknown token id " + strconv.FormatUint(uint64(e.ID), 10)
}

// Decode returns the text of ids, as the reference gives it: where the tokens' bytes are
// not valid UTF-8, it has U+FFFD. An unknown id is skipped, and the text then comes with
// an [*UnknownIDError].
func (t *Tokenizer) Decode(ids []ID) (string, error) {
	text, known := t.Impl.Engine().Decoder.Text(ids, t.opts.SkipSpecial)
	if !known {
		return text, t.firstUnknown(ids)
	}
	return text, nil
}

// AppendDecode is like [Tokenizer.Decode], but appends to dst, and gives the tokens' exact
// bytes whether or not they are valid UTF-8.
func (t *Tokenizer) AppendDecode(dst []byte, ids []ID) ([]byte, error) {
	dst, known := t.Impl.Engine().Decoder.Append(dst, ids, t.opts.SkipSpecial)
	if !known {
		return dst, t.firstUnknown(ids)
	}
	return dst, nil
}

// DecodeBatch returns the text of every row of ids, using all cores, and the first error that
// [Tokenizer.Decode] gave for one, with the number of that row.
func (t *Tokenizer) DecodeBatch(ids [][]ID) ([]string, error) {
	texts := make([]string, len(ids))
	bounds := divide(nil, len(ids), func(row int) int { return len(ids[row]) })
	errs := make([]error, len(bounds))
	inParallel(len(bounds)-1, func(job int, _ *scratch) {
		for row := bounds[job]; row < bounds[job+1]; row++ {
			var err error
			if texts[row], err = t.Decode(ids[row]); err != nil && errs[job] == nil {
				errs[job] = &rowError{row, err}
			}
		}
	})
	return texts, cmp.Or(errs...)
}

func (t *Tokenizer) firstUnknown(ids []ID) error {
	for _, id := range ids {
		if !t.Impl.Engine().Decoder.Knows(id) {
			return &UnknownIDError{id}
		}
	}
	return nil
}

// rowError is an error in one row of a batch.
type rowError struct {
	row int
	err error
}

func (e *rowError) Error() string { return e.err.Error() + " (row " + strconv.Itoa(e.row) + ")" }
func (e *rowError) Unwrap() error { return e.err }

// AppendTokenBytes appends the bytes that id stands for in the middle of a text: " Paris" for
// "▁Paris", and one byte for "<0xE4>". It reports false for an unknown id.
func (t *Tokenizer) AppendTokenBytes(dst []byte, id ID) ([]byte, bool) {
	if d := &t.Impl.Engine().Decoder; d.Knows(id) {
		return d.AppendMiddle(dst, id), true
	}
	return dst, false
}
