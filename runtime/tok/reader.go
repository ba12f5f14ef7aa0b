package tok

import (
	"io"
	"iter"

	"github.com/tokgen/tokgen/internal/engine/stream"
)

// MaxStretch is the most text, in bytes, that EncodeReader and CountReader hold while
// they wait for a proven boundary. Ordinary text has one every few words, but some
// pipelines have none at all; `tokgen inspect` tells.
const MaxStretch = stream.MaxUncut

// ErrNoBoundary reports more than MaxStretch bytes without a proven boundary.
var ErrNoBoundary error = stream.ErrTooLong

// EncodeReader yields the ids of all that r holds, in non-empty batches, each as soon as
// no later text can change it. Together they equal Encode of the whole text. A batch is
// valid until the next. An error, which is r's or ErrNoBoundary, comes last and alone.
func (t *Tokenizer) EncodeReader(r io.Reader) iter.Seq2[[]ID, error] {
	return func(yield func([]ID, error) bool) {
		before, after := t.template()
		ids := append([]ID(nil), before...)
		err := t.readBlocks(r, func(text string, continued, last bool) bool {
			ids = t.Impl.Engine().Append(ids, text, t.modeAt(continued))
			if last {
				ids = append(ids, after...)
			}
			batch := ids
			ids = ids[:0]
			return len(batch) == 0 || yield(batch, nil)
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// CountReader returns Count of all that r holds. It fails as EncodeReader does.
func (t *Tokenizer) CountReader(r io.Reader) (int64, error) {
	n := int64(t.templateSize())
	err := t.readBlocks(r, func(text string, continued, _ bool) bool {
		n += int64(t.Impl.Engine().Count(text, t.modeAt(continued)))
		return true
	})
	if err != nil {
		return 0, err
	}
	return n, nil
}

// readBlocks passes r's text to use, cut at proven boundaries, until use returns false.
func (t *Tokenizer) readBlocks(r io.Reader, use func(text string, continued, last bool) bool) error {
	blocks := stream.Cutter{From: r, Cut: stream.AtBoundaries(t.Impl.Engine().PrevBoundary)}
	var buf []byte
	for continued := false; ; continued = true {
		block, last, err := blocks.Next(buf)
		if err != nil || !use(stream.String(block), continued, last) || last {
			return err
		}
		buf = block
	}
}
