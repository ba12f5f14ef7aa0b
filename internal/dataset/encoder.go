package dataset

import (
	"encoding/binary"
	"slices"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/runtime/tok"
)

// An Encoder turns the parts of documents into the ids that a Job stores for them.
type Encoder struct {
	*Job
	before, after []tok.ID // around each document
}

// Encoder needs only the job's Tokenizer, Options and Separator.
func (j *Job) Encoder() *Encoder {
	before, after := j.frame()
	return &Encoder{j, before, after}
}

func (e *Encoder) mode() engine.Mode {
	o := e.Options
	return engine.Mode{ParseSpecial: o.ParseSpecial && !o.Untrusted, Template: o.AddSpecial}
}

// Append appends the ids of a part.
func (e *Encoder) Append(ids []tok.ID, part corpus.Part) []tok.ID {
	if part.First {
		ids = append(ids, e.before...)
	}
	mode := e.mode()
	mode.Continued = !part.First
	ids = e.Tokenizer.Impl.Engine().Append(ids, part.Text, mode)
	corpus.Reclaim(len(part.Text))
	if part.Last {
		ids = append(ids, e.after...)
	}
	return ids
}

// work is one of a dataset's workers. A stored id takes width bytes.
func (e *Encoder) work(blocks <-chan *block, width int) {
	var parser corpus.Parser
	var ids []tok.ID
	var texts []string
	for b := range blocks {
		ids, b.ends = ids[:0], b.ends[:0]
		texts = texts[:0]
		b.err = parser.Parse(&b.Block, func(part corpus.Part) {
			if b.Format != corpus.Text {
				texts = append(texts, part.Text)
				return
			}
			ids = e.Append(ids, part)
			if part.Last {
				b.ends = append(b.ends, len(ids))
			}
		})
		// The documents of a block are encoded together, so that their misses wait for each other.
		ids, b.ends = e.Tokenizer.Impl.Engine().AppendEach(ids, b.ends, texts, e.mode(), e.before, e.after)
		clear(texts)
		b.packed = pack(b.packed[:0], ids, width)
		if len(b.Data) > corpus.LongBlock {
			ids = nil
		}
		b.encoded <- struct{}{}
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
