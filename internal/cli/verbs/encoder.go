package verbs

import (
	"encoding/binary"
	"slices"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

// encoder is one of a dataset's workers.
type encoder struct {
	*dataset
	parser corpus.Parser
	tokens []tok.ID
}

func (e *encoder) work(blocks <-chan *block) {
	for b := range blocks {
		e.tokens, b.ends = e.tokens[:0], b.ends[:0]
		b.err = e.parser.Parse(&b.Block, func(part corpus.Part) { e.add(b, part) })
		b.packed = pack(b.packed[:0], e.tokens, e.wide)
		if len(b.Data) > maxKept {
			*e = encoder{dataset: e.dataset}
		}
		b.encoded <- struct{}{}
	}
}

func (e *encoder) add(b *block, part corpus.Part) {
	if part.First {
		e.tokens = append(e.tokens, e.before...)
	}
	o := e.options
	mode := engine.Mode{ParseSpecial: o.ParseSpecial, Untrusted: o.Untrusted, Template: o.AddSpecial, Continued: !part.First}
	if e.tokens = e.Tokenizer.Impl.Engine().Append(e.tokens, part.Text, mode); part.Last {
		e.tokens = append(e.tokens, e.after...)
		b.ends = append(b.ends, len(e.tokens))
	}
}

func pack(dst []byte, ids []tok.ID, wide bool) []byte {
	if wide {
		dst = slices.Grow(dst, 4*len(ids))[:4*len(ids)]
		for i, id := range ids {
			binary.LittleEndian.PutUint32(dst[4*i:], id)
		}
		return dst
	}
	dst = slices.Grow(dst, 2*len(ids))[:2*len(ids)]
	for i, id := range ids {
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(id))
	}
	return dst
}
