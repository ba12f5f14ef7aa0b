// Package tok is the API of every tokenizer that tokgen generates.
//
// A generated package exports a *[Tokenizer]:
//
//	ids := gpt2.Tokenizer.Encode("Hello, world")
//
// With zero [Options], text never yields a control id other than the unknown token: a spelling
// such as <|endoftext|> is ordinary text. No BOS or [CLS] is added. Hugging Face's default is
// ParseSpecial with AddSpecial.
//
// Invalid UTF-8 is accepted. Each bad byte is a character of its own that splits like
// U+FFFD. A byte-level or byte-fallback model encodes the byte; any other treats it as an
// unknown character.
package tok

import (
	"iter"
	"slices"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/engine/cache"
	"github.com/tokgen/tokgen/internal/engine/post"
	"github.com/tokgen/tokgen/internal/engine/stage"
)

// ID is a token's number in the vocabulary.
type ID = uint32

// Span is a range of bytes in the original text, from Start up to End.
type Span = stage.Span

// Options change how a Tokenizer reads and writes special tokens.
type Options struct {
	ParseSpecial bool // control tokens' spellings become their ids; see [Tokenizer.IsControl]
	AddSpecial   bool // apply the post-processor's template: BOS, [CLS], [SEP]
	SkipSpecial  bool // decoding leaves special tokens out
	// Untrusted overrides ParseSpecial, in this view and in every one that is made from it. It is
	// for handing a tokenizer to other code.
	Untrusted bool
}

// A Tokenizer is a model and a set of Options. It is safe for concurrent use, and no text
// or id makes it panic.
type Tokenizer struct {
	// Impl is for generated code to set. Programs have no use for it.
	Impl interface{ Engine() *engine.Model }
	opts Options
}

// With returns a cheap view of t that has o in place of t's options, except that Untrusted stays.
func (t *Tokenizer) With(o Options) *Tokenizer {
	o.Untrusted = o.Untrusted || t.opts.Untrusted
	o.ParseSpecial = o.ParseSpecial && !o.Untrusted
	return &Tokenizer{Impl: t.Impl, opts: o}
}

// Encode returns the ids of text.
func (t *Tokenizer) Encode(text string) []ID { return t.AppendEncode(nil, text) }

// AppendEncode appends the ids of text to dst. Once warm, it allocates only if dst is full.
func (t *Tokenizer) AppendEncode(dst []ID, text string) []ID {
	m := t.Impl.Engine()
	mode := t.modeAt(false)
	if !t.opts.AddSpecial {
		return m.Append(dst, text, mode)
	}
	return append(m.Append(append(dst, m.Post.Before...), text, mode), m.Post.After...)
}

// AppendEncodeEach appends the ids of all texts to ids and, for each text, the length of ids
// after it to ends. It uses one goroutine, and is much faster on short texts than a call each.
func (t *Tokenizer) AppendEncodeEach(ids []ID, ends []int, texts []string) ([]ID, []int) {
	before, after := t.template()
	return t.Impl.Engine().AppendEach(ids, ends, texts, t.modeAt(false), before, after)
}

// Count returns len(t.Encode(text)) without allocating.
func (t *Tokenizer) Count(text string) int {
	return t.Impl.Engine().Count(text, t.modeAt(false)) + t.templateSize()
}

// EncodeSpans returns the ids of text and the bytes of text that each came from. A token
// that holds part of a character covers all of it. The template's tokens have a zero Span.
func (t *Tokenizer) EncodeSpans(text string) ([]ID, []Span) {
	var e post.Encoding
	template := &t.Impl.Engine().Post
	if t.opts.AddSpecial {
		e.IDs = slices.Clone(template.Before)
		e.Spans = make([]Span, len(template.Before))
	}
	first := len(e.IDs)
	t.Impl.Engine().AppendSpans(&e, text, t.modeAt(false))
	if template.Trims() {
		var slot post.Slot
		if t.opts.AddSpecial {
			slot = template.TextSlot()
		}
		template.Trim(text, slot, e.Spans[first:], e.Blanks)
	}
	if t.opts.AddSpecial {
		e.IDs = append(e.IDs, template.After...)
		e.Spans = append(e.Spans, make([]Span, len(template.After))...)
	}
	return e.IDs, e.Spans
}

// ID returns the id of a token, spelled as in tokenizer.json: "Ġworld", not " world".
func (t *Tokenizer) ID(token string) (ID, bool) { return t.Impl.Engine().ID(token) }

// Token returns the token with this id, spelled as in tokenizer.json. For the bytes that it
// stands for, use [Tokenizer.AppendTokenBytes].
func (t *Tokenizer) Token(id ID) (string, bool) { return t.Impl.Engine().Vocabulary.Token(id) }

// VocabSize returns one more than the largest id. Some ids below it may be unused.
func (t *Tokenizer) VocabSize() int { return t.Impl.Engine().Vocabulary.Text.Len() }

// Vocabulary yields every id in order, with its [Tokenizer.Token].
func (t *Tokenizer) Vocabulary() iter.Seq2[ID, string] {
	return func(yield func(ID, string) bool) {
		for id := range ID(t.VocabSize()) {
			if token, ok := t.Token(id); ok && !yield(id, token) {
				return
			}
		}
	}
}

// SetCacheLimit sets the most memory that the word caches of all tokenizers in the process
// hold together, and returns the limit before. It starts at 64 MiB. Ids never depend on it,
// and 0 turns caching off. A [PrefixCache] has a limit of its own.
func SetCacheLimit(bytes int) int { return cache.SetLimit(bytes) }
