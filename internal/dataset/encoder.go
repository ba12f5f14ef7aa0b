package dataset

import (
	"encoding/binary"
	"slices"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

// encoder is one of a dataset's workers.
type encoder struct {
	*Job
	before, after []tok.ID // around each document
	width         int      // of a stored id, in bytes

	parser corpus.Parser
	tokens []tok.ID
}

func (e *encoder) work(blocks <-chan *block) {
	for b := range blocks {
		e.tokens, b.ends = e.tokens[:0], b.ends[:0]
		b.err = e.parser.Parse(&b.Block, func(part corpus.Part) { e.add(b, part) })
		b.packed = pack(b.packed[:0], e.tokens, e.width)
		if len(b.Data) > maxKept {
			e.parser = corpus.Parser{}
			e.tokens = nil
		}
		b.encoded <- struct{}{}
	}
}

func (e *encoder) add(b *block, part corpus.Part) {
	if part.First {
		e.tokens = append(e.tokens, e.before...)
	}
	o := e.Options
	mode := engine.Mode{ParseSpecial: o.ParseSpecial && !o.Untrusted, Template: o.AddSpecial, Continued: !part.First}
	e.tokens = e.Tokenizer.Impl.Engine().Append(e.tokens, part.Text, mode)
	if part.Last {
		e.tokens = append(e.tokens, e.after...)
		b.ends = append(b.ends, len(e.tokens))
	}
}

func pack(dst []byte, ids []tok.ID, width int) []byte {
	if width == 4 {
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
