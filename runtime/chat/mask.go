package chat

import (
	"errors"
	"sync"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/internal/jinja"
	"github.com/tokgen/tokgen/runtime/tok"
)

// AppendEncodeMasked is AppendEncode, and appends to mask for each id whether the assistant wrote
// it. The two slices need not be equally long: both grow by the same number. After an error they
// are as they were.
func (c *Template) AppendEncodeMasked(ids []tok.ID, mask []bool, r *Request) ([]tok.ID, []bool, error) {
	k, ok := maskers.Get().(*masker)
	if !ok {
		k = new(masker)
	}
	defer maskers.Put(k)
	var fault error
	err := c.renderTraced(r, &k.trace, func(t *jinja.Text) {
		if _, ways := c.pick(r); !ways.Turns.Marked {
			fault = errors.New("chat: the template has no generation block")
			return
		}
		ids, mask = k.encode(c.Tokenizer.Impl.Engine(), ids, mask, t, k.trace.Generated)
	})
	if err == nil {
		err = fault
	}
	return ids, mask, err
}

// A masker is the memory of one call.
type masker struct {
	trace  jinja.Trace
	tokens post.Encoding
}

var maskers sync.Pool

func (k *masker) encode(m *engine.Model, ids []tok.ID, mask []bool, t *jinja.Text, ranges []int) ([]tok.ID, []bool) {
	e := &k.tokens
	e.Reset()
	m.AppendSpans(e, t.String(), engine.Mode{ParseSpecial: true, UntrustedRanges: t.Untrusted})
	m.Post.Trim(t.String(), post.Slot{}, e.Spans, e.Blanks)
	for _, span := range e.Spans {
		for len(ranges) > 0 && span.Start >= ranges[1] {
			ranges = ranges[2:]
		}
		mask = append(mask, len(ranges) > 0 && span.End > ranges[0])
	}
	return append(ids, e.IDs...), mask
}
