// Package train makes a tokenizer from text: BPE, WordPiece, Unigram or WordLevel, new or as an
// extension of a model. The result is a tokenizer.json or a whole folder, and is the same on any
// number of cores.
//
// No generated package links it.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/tokgen/tokgen/internal/compiler/formats/transformers"
	"github.com/tokgen/tokgen/internal/compiler/spec"
	"github.com/tokgen/tokgen/internal/engine/vocab"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/corpus/codecs"
	"github.com/tokgen/tokgen/internal/host/terminal"
	"github.com/tokgen/tokgen/train/internal/words"
)

// Options say what to train. One of Vocab and Extend must be set.
type Options struct {
	// Vocab is the size of a new vocabulary, special tokens included.
	Vocab int
	// Extend is how many tokens to append to Like, which must be BPE. All of its ids stay.
	Extend int
	// Like is any source that the tokgen command takes. It gives the pipeline, the kind of model and
	// the control tokens. Without it the result is a byte-level BPE with the o200k pattern.
	Like string
	// Special are further special tokens of a new vocabulary.
	Special []string
	// MinFrequency is how often a token must occur, unless it is one character.
	MinFrequency int
	// SplitSpaces keeps tokens within words where the pipeline does not, as Llama 2's does not.
	// Extend implies it.
	SplitSpaces bool
	// MaxWords bounds memory. Past so many distinct words, or 64 bytes of long ones for each, the
	// rarest are dropped. Zero is DefaultMaxWords.
	MaxWords int
	// Log receives warnings and progress.
	Log io.Writer
}

// DefaultMaxWords takes about 2 GB.
const DefaultMaxWords = 10_000_000

// mostWords keeps the symbols of all words below 2³².
const mostWords = 30_000_000

// Validate reports options that cannot work with any text.
func (o Options) Validate() error {
	switch {
	case min(o.Vocab, o.Extend, o.MinFrequency, o.MaxWords) < 0:
		return errors.New("-vocab, -extend, -min-frequency and -max-words cannot be negative")
	case (o.Vocab == 0) == (o.Extend == 0):
		return errors.New("give one of -vocab N and -extend N")
	case max(o.Vocab, o.Extend) > spec.MaxID:
		return fmt.Errorf("a vocabulary may have at most %d tokens", spec.MaxID)
	case o.MaxWords > mostWords:
		return fmt.Errorf("-max-words may be at most %d", mostWords)
	case o.Extend > 0 && o.Like == "":
		return errors.New("-extend needs -like SOURCE, the model to extend")
	case o.Extend > 0 && len(o.Special) > 0:
		return errors.New("-special is for a new vocabulary, not for -extend")
	case slices.ContainsFunc(o.Special, func(s string) bool { return s == "" || len(s) > maxToken || !utf8.ValidString(s) }):
		return fmt.Errorf("a special token must be 1 to %d bytes of UTF-8", maxToken)
	}
	return nil
}

// Texts trains on documents, which must be UTF-8, and returns a tokenizer.json. It stops at the
// first error of texts.
func Texts(ctx context.Context, texts iter.Seq2[string, error], o Options) ([]byte, error) {
	m, err := ModelFromTexts(ctx, texts, o)
	return m[tokenizerFile], err
}

// Input names files of documents, as the dataset verb reads them: text, JSON Lines, CSV or Parquet,
// plain or compressed.
type Input struct {
	Paths  []string  // a folder stands for the files under it, and "-" for Stdin
	Format string    // jsonl, parquet, csv, tsv, text, lines or, if empty, auto
	Field  string    // the JSON key or column; "text" if empty
	Stdin  io.Reader // os.Stdin if nil

	// Include picks the files of a folder, if it has patterns. One without a slash, such as "*.txt",
	// is for a file's name. Any other is for its path below the folder, where ** is any folders.
	Include []string
}

// Files is [Texts] for files, which it parses on all cores.
func Files(ctx context.Context, in Input, o Options) ([]byte, error) {
	m, err := ModelFromFiles(ctx, in, o)
	return m[tokenizerFile], err
}

func (in Input) reader() (func(*counting) error, error) {
	layout := corpus.Layout{Field: cmp.Or(in.Field, "text")}
	if err := layout.Format.Set(cmp.Or(in.Format, string(corpus.Auto))); err != nil {
		return nil, fmt.Errorf("format %q: %w", in.Format, err)
	}
	files, err := corpus.Expand(in.Paths, in.Include...)
	if err != nil {
		return nil, err
	}
	if in.Stdin == nil {
		in.Stdin = os.Stdin
	}
	return func(c *counting) error {
		return c.files(&corpus.Opener{Stdin: in.Stdin, Codecs: codecs.All{}}, files, layout)
	}, nil
}

// A job is one training.
type job struct {
	Options
	*spec.Tokenizer                 // the base, which becomes the result
	ctx             context.Context //nolint:containedctx // a job is one call
	bar             terminal.Bar
	counts          *words.Counts
	spelling        vocab.Spelling // of the counted words
	seen            alphabet       // has the letters of dropped words too

	beside   map[string][]byte        // the settings files of Like
	renumber transformers.Renumbering // nil if the ids of Like stay
}

func run(ctx context.Context, o Options, read func(*counting) error) (Model, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	j := &job{Options: o, ctx: ctx, bar: terminal.Bar{Out: o.Log, Terminal: terminal.Is(o.Log)}}
	defer j.bar.Erase()
	if err := j.setBase(); err != nil {
		return nil, err
	}
	prepare := j.prepareNew
	if o.Extend > 0 {
		prepare = j.prepareExtension
	}
	// All that can fail without the text does so before that is read.
	learn, err := prepare()
	if err == nil {
		err = j.count(read)
	}
	if err == nil {
		err = learn()
	}
	if err != nil {
		return nil, err
	}
	return j.model()
}

func (j *job) warnf(format string, args ...any) {
	j.bar.Erase()
	terminal.Warn(j.Log, []string{fmt.Sprintf(format, args...)})
}

// progress shows that done of total is done, and returns an error if the job is to end.
func (j *job) progress(done, total int64, status func() string) error {
	j.bar.Total = total
	j.bar.Update(done, status)
	return j.ctx.Err()
}
