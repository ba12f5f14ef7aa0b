// Package compare measures how well tokenizers fit a text.
package compare

import (
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
	"unicode"

	"github.com/tokgen/tokgen/internal/engine"
	"github.com/tokgen/tokgen/internal/host/corpus"
	"github.com/tokgen/tokgen/internal/host/terminal"
	"github.com/tokgen/tokgen/runtime/tok"
)

// A Result is one tokenizer on one text. Shares run from 0 to 1.
type Result struct {
	Text   string `json:"text"`
	Source string `json:"source"`
	Bytes  int64  `json:"bytes"`
	Words  int64  `json:"words"` // runs of characters other than white space
	Tokens int64  `json:"tokens"`

	BytesPerToken   float64 `json:"bytes_per_token"`
	TokensPerWord   float64 `json:"tokens_per_word"`
	VocabSize       int     `json:"vocab_size"`
	VocabUsed       float64 `json:"vocab_used"`
	UnknownShare    float64 `json:"unknown_share"`
	SingleByteShare float64 `json:"single_byte_share"`
}

// Measure fills r from the documents of files, which it encodes with zero options.
func (r *Result) Measure(t *tok.Tokenizer, o *corpus.Opener, files []string, l corpus.Layout) error {
	var (
		parser corpus.Parser
		ids    []tok.ID
		inWord bool
	)
	m := t.Impl.Engine()
	uses := make([]int64, t.VocabSize())
	add := func(part corpus.Part) {
		r.Bytes += int64(len(part.Text))
		inWord = inWord && !part.First
		for _, c := range part.Text {
			was := inWord
			inWord = !unicode.IsSpace(c)
			if inWord && !was {
				r.Words++
			}
		}
		ids = m.Append(ids[:0], part.Text, engine.Mode{Continued: !part.First})
		for _, id := range ids {
			uses[id]++
		}
		r.Tokens += int64(len(ids))
	}
	err := o.Blocks(files, l, m.PrevBoundary, func(b corpus.Block) (corpus.Block, error) { return b, parser.Parse(&b, add) })
	if err == nil && r.Words == 0 {
		err = errors.New(r.Text + " has no words to compare on")
	}
	if err == nil {
		r.summarize(t, uses)
	}
	return err
}

func (r *Result) summarize(t *tok.Tokenizer, uses []int64) {
	var used, unknown, single int64
	for id := range t.Vocabulary() {
		r.VocabSize++
		used += min(uses[id], 1)
		if id == t.Impl.Engine().Algorithm.Letters().Unknown {
			unknown = uses[id]
		} else if text, _ := t.AppendTokenBytes(nil, id); len(text) == 1 {
			single += uses[id]
		}
	}
	ratio := func(a, b int64) float64 { return float64(min(b, 1)*a) / float64(max(b, 1)) }
	r.BytesPerToken = ratio(r.Bytes, r.Tokens)
	r.TokensPerWord = ratio(r.Tokens, r.Words)
	r.VocabUsed = ratio(used, int64(r.VocabSize))
	r.UnknownShare = ratio(unknown, r.Tokens)
	r.SingleByteShare = ratio(single, r.Tokens)
}

// Table prints a line for each result.
func Table(out io.Writer, results []Result) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "Text\tSource\tTokens\tBytes/token\tTokens/word\tVocabulary\tUsed\tUnknown\tSingle-byte")
	for _, r := range results {
		fmt.Fprintf(w, "%s\t%s\t%d\t%.2f\t%.2f\t%d\t%.1f%%\t%.1f%%\t%.1f%%\n", terminal.Printable(r.Text, ""), terminal.Printable(r.Source, ""),
			r.Tokens, r.BytesPerToken, r.TokensPerWord, r.VocabSize, 100*r.VocabUsed, 100*r.UnknownShare, 100*r.SingleByteShare)
	}
	return w.Flush()
}
