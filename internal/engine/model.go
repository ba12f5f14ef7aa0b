// Package engine runs a tokenizer's steps over text.
//
// A long text is cut at proven boundaries into blocks that fit the processor's cache. A
// block loses its added tokens, and each segment between them is normalized and split
// (walk.go). The pieces queue up (queue.go) and are looked up together: first in the
// model's cache, then in the word table, and only then does the model run (lookup.go).
// What a call makes of the pieces is its output (output.go).
package engine

import (
	"slices"
	"sync/atomic"

	"github.com/tokgen/tokgen/internal/engine/added"
	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/engine/chars"
	"github.com/tokgen/tokgen/internal/engine/decode"
	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/format"
)

// Model is a whole tokenizer. Its exported fields, and those of all that it points to, are the
// schema of a blob: to change one is to change format.Name.
type Model struct {
	Added           added.AddedTokens // matched in the original text
	Normalizers     []stage.Normalizer
	NormalizedAdded added.AddedTokens // matched after the normalizers
	PreTokenizers   []stage.PreTokenizer
	Junctions       *junction.Junctions // nil unless pieces may be cut further
	Algorithm       stage.Model
	Post            post.Processor
	Decoder         decode.Decoder
	Vocabulary      vocab.Vocabulary
	// Unmerged has the words that are a token, though BPE does not make it of them. It is nil unless
	// the algorithm is BPE. Most new words in a warm cache are no token, so for those the rest of the
	// word table is not worth its two waits for memory.
	Unmerged *vocab.WordTable

	// Boundaries has, for each character, a bit for each of format.SeamRights that makes a
	// proven boundary by following it.
	Boundaries chars.Table
	// AlignFirst is set if ids depend on which pieces start at offset zero of the original
	// text, and earlier steps may hide that.
	AlignFirst bool
	// Lossless is set if the stored texts of a piece's tokens add up to the piece, and
	// spans are the same whether or not a text is cut at its boundaries.
	Lossless bool
	// Inert is set if a segment goes to the algorithm as it is, unless the normalizers would
	// change any text that holds it.
	Inert bool
	// Small trades speed for memory. The word table then leaves out every token that the
	// algorithm makes from its own text.
	Small bool

	// Controls has a bit for each control id. It stops after the last.
	Controls format.Table
	// SpellsControls is set unless the algorithm is proven to yield none of them but the unknown token.
	SpellsControls bool

	// Roles has one more than the id of each role that the source's settings name, or zero.
	Roles [format.Roles]uint32
	// Stops are the further ids that end a completion.
	Stops []uint32
	// Chat is a packed chatfmt.Chat, if there is a template.
	Chat format.Table

	// Blob holds the tables, if they lie in one.
	Blob string `blob:"-"`

	cache      atomic.Pointer[cache.Cache]
	preloaded  atomic.Bool
	shares     atomic.Pointer[[256]float64] // count.go
	restricted atomic.Pointer[stage.Model]  // control.go
	plainSpans bool                         // for tests: spans take no shortcut
}

// Engine returns m, so that it can be a tok.Tokenizer's Impl.
func (m *Model) Engine() *Model { return m }

// Mode says how to read a text.
type Mode struct {
	ParseSpecial bool // the text may yield control ids
	Continued    bool // the text follows a proven boundary
	// A template that omits or repeats the text does so unless Bare is set. Template adds its
	// tokens between the copies, though counts leave those out.
	Bare, Template bool
	// UntrustedRanges limits ParseSpecial. It has the start and end of each range, in order, that no
	// control token may overlap.
	UntrustedRanges []int
}

// Append appends the ids of text, without the template.
func (m *Model) Append(dst []uint32, text string, mode Mode) []uint32 {
	first := len(dst)
	m.borrow(&mode, func(w *worker) {
		ids, ok := w.shortIDs(text, mode.Continued)
		if !ok {
			w.out = idOutput{w}
			dst = w.append(dst, text, mode.Continued)
			return
		}
		if cap(dst)-len(dst) < len(ids) {
			dst = grow(dst, len(ids)+len(m.Post.After))
		}
		dst = append(dst, ids...)
	})
	if m.repeats(mode) {
		return m.Post.RepeatIDs(dst, first, mode.Template)
	}
	return dst
}

func (m *Model) repeats(mode Mode) bool { return m.Post.Irregular && !mode.Bare }

func (w *worker) append(dst []uint32, text string, continued bool) []uint32 {
	own := w.ids
	w.ids = dst
	w.first = len(dst)
	w.size = len(text)
	for ; text != ""; continued = true {
		w.unwalked = len(text)
		text = text[w.walkSome(text, continued):]
		w.unwalked = len(text)
		w.flush()
	}
	w.settle()
	w.size = 0
	dst, w.ids = w.ids, own
	return dst
}

// grow is slices.Grow, except that a first allocation is no larger than asked.
func grow[T any](s []T, n int) []T {
	if cap(s) == 0 {
		return make([]T, 0, n)
	}
	return slices.Grow(s, n)
}

// ID returns the id of a token, spelled as in the source file.
func (m *Model) ID(token string) (uint32, bool) {
	v := &m.Vocabulary
	if id, ok := v.ID(token); ok || !m.Small {
		return id, ok
	}
	stored, ok := v.Spelling.Store(token)
	if !ok || stored == "" || len(stored) > v.Words.Longest {
		return 0, false
	}
	var id uint32
	m.borrow(&Mode{}, func(w *worker) {
		w.ids, w.within = m.Algorithm.AppendTokens(w.ids[:0], w.within[:0], stored, &w.model)
		ok = len(w.ids) == 1 && v.Text.At(w.ids[0]) == stored && !v.IsVerbatim(w.ids[0])
		if ok {
			id = w.ids[0]
		}
	})
	return id, ok
}
