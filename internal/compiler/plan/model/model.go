// Package model plans the algorithm that turns pieces into ids, and proves the shortcuts
// that its vocabulary allows.
package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tokgen/tokgen/internal/compiler/plan/unit"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/engine/junction"
	"github.com/tokgen/tokgen/internal/engine/spread"
	"github.com/tokgen/tokgen/internal/engine/stage"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/engine/wordpiece"
	"github.com/tokgen/tokgen/internal/format"
	"github.com/tokgen/tokgen/tables"
)

// Input describes the pieces that the model will get.
type Input struct {
	Spelling     vocab.Spelling
	ByteAlphabet bool // they are made by ByteLevel, folded or not
	ManyWords    bool // they are not cut at spaces
	Controls     map[uint32]bool
}

// Model is a planned algorithm.
type Model struct {
	Stage     stage.Model
	Junctions *junction.Junctions
	Words     []tables.Word    // the word table's contents
	Unmerged  *vocab.WordTable // see engine.Model
	Longest   int              // bytes in the longest stored token
	Lossless  bool             // a piece's stored tokens add up to the piece
	// SpellsControls is set unless it is proven that no text yields a control id but the unknown token.
	SpellsControls bool

	fragmentsStandAlone bool // a fragment always has the ids that it would have as a piece
}

// builder holds what all models are planned from.
type builder struct {
	*spec.Model
	Input
	u     *unit.Unit
	words []tables.Word     // the tokens that text can spell, as stored, each text once
	ids   map[string]uint32 // the same by text
	size  int               // one more than the largest id
}

// Build plans m.
func Build(u *unit.Unit, m *spec.Model, in Input) (*Model, error) {
	b := newBuilder(u, m, in)
	if err := b.checkUnknown(); err != nil {
		return nil, err
	}
	out := &Model{SpellsControls: b.spellsControls()}
	for _, w := range b.words {
		out.Longest = max(out.Longest, len(w.Text))
	}
	var err error
	switch m.Type {
	case "BPE":
		err = b.bpe(out)
	case "WordPiece":
		trie, continuation := tables.Trie(b.words, m.Prefix)
		out.Stage = &wordpiece.WordPiece{Trie: trie, Continuation: continuation, Prefix: m.Prefix, MaxChars: m.MaxWordChars, Unknown: m.UnkID}
		out.Words = b.wordTable(b.yieldsItself(out.Stage), 0)
	case "WordLevel":
		out.Stage = &wordpiece.WordLevel{Unknown: m.UnkID}
		out.Words = b.wordTable(make([]bool, len(b.words)), format.WordDirect)
	default:
		err = b.unigram(out)
	}
	return out, err
}

func newBuilder(u *unit.Unit, m *spec.Model, in Input) *builder {
	b := &builder{Model: m, Input: in, u: u, ids: make(map[string]uint32, len(m.Vocab)), words: make([]tables.Word, 0, len(m.Vocab))}
	for _, token := range m.Vocab {
		b.size = max(b.size, int(token.ID)+1)
		if stored, ok := in.Spelling.Store(token.Text); ok && stored != "" && !token.Hidden {
			b.ids[stored] = token.ID // a repeated text takes its last id
			b.words = append(b.words, tables.Word{Text: stored, Entry: token.ID})
		}
	}
	if len(b.ids) < len(b.words) {
		b.words = slices.DeleteFunc(b.words, func(w tables.Word) bool { return b.ids[w.Text] != w.Entry })
	}
	return b
}

// yieldsItself runs the algorithm on each word, and reports which ones come out whole.
func (b *builder) yieldsItself(algorithm stage.Model) []bool {
	whole := make([]bool, len(b.words))
	spread.Ranges(len(b.words), 1<<11, func(from, to int) {
		var buf stage.Buffer
		var ids []uint32
		var spans []stage.Span
		for i, w := range b.words[from:to] {
			ids, spans = algorithm.AppendTokens(ids[:0], spans[:0], w.Text, &buf)
			whole[from+i] = len(ids) == 1 && ids[0] == w.Entry && spans[0] == stage.Span{End: len(w.Text)}
		}
	})
	return whole
}

// yieldsItselfInBatches is yieldsItself, several times as fast, for an algorithm that loses no text.
func (b *builder) yieldsItselfInBatches(algorithm stage.Model) []bool {
	whole := make([]bool, len(b.words))
	spread.Ranges(len(b.words), 1<<11, func(from, to int) {
		var text strings.Builder
		batch := stage.Words{List: make([]stage.Word, to-from)}
		for i, w := range b.words[from:to] {
			batch.List[i] = stage.Word{Start: uint32(text.Len()), End: uint32(text.Len() + len(w.Text))}
			text.WriteString(w.Text)
		}
		text.WriteString(strings.Repeat(" ", cache.Padding))
		batch.Text = text.String()[:text.Len()-cache.Padding]
		algorithm.Encode(&batch, new(stage.Buffer))
		for i, w := range batch.List {
			whole[from+i] = w.To == w.From+1 && batch.IDs[w.From] == b.words[from+i].Entry
		}
	})
	return whole
}

// wordTable flags the words that yield themselves as direct, and the rest with otherwise.
// The small profile leaves the former to the algorithm.
func (b *builder) wordTable(yields []bool, otherwise uint32) []tables.Word {
	words := make([]tables.Word, 0, len(b.words))
	direct := 0
	for i, w := range b.words {
		flag := otherwise
		if yields[i] {
			flag = format.WordDirect
		}
		if flag != 0 {
			direct++
		}
		if !yields[i] || !b.u.Small {
			words = append(words, tables.Word{Text: w.Text, Entry: w.Entry | flag})
		}
	}
	b.u.Note("shortcut", fmt.Sprintf("%d of %d tokens are proven to be the encoding of their own text", direct, len(b.Vocab)))
	return words
}

// unknown returns the unknown token's id, or format.NoID.
func (b *builder) unknown() uint32 {
	if b.HasUnk {
		return b.UnkID
	}
	return format.NoID
}

// addFallback stores the id of each byte's <0xNN> token, if the model falls back to them.
func (b *builder) addFallback() format.Table {
	if !b.ByteFallback {
		return nil
	}
	return tables.Numbers(fallbackIDs(b.Model))
}
